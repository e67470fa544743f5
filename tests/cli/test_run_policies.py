"""Every strategy and policy that tilelab lists gives the right factor in a real run."""

from itertools import cycle, product
from pathlib import Path

import pytest

from harness import SANITIZED, Tilelab
from real_runs import events_of, listed

STRATEGIES = [words[0] for words in listed("strategies")]
POLICIES = [(words[0], words[1]) for words in listed("policies")
            if "[only" not in words or "cholesky" in " ".join(words[words.index("[only"):])]

# 13 tiles a side, the last one short, on devices that hold 8.
SCARCE = "run cholesky -n 200 --tile 16 --device emulated --device-mem 16KiB"


def covering_combinations() -> list[str]:
    """Few runs, in which every policy has a part. The cpu split, which leaves the devices idle and
    so tests no eviction, gets a run of its own."""
    axes: dict[str, list[str]] = {}
    for axis, name in POLICIES:
        if (axis, name) != ("split", "cpu"):
            axes.setdefault(axis, []).append(f"--{axis} {name}")
    return ["--split cpu"] + [" ".join(flags[i % len(flags)] for flags in axes.values())
                              for i in range(max(map(len, axes.values())))]


def on_each(choices: list[str], rank_counts: list[int]) -> list[tuple[str, int]]:
    """Every pair; under a sanitizer, where ranks start slowly, the counts take turns."""
    pairs = zip(choices, cycle(rank_counts)) if SANITIZED else product(choices, rank_counts)
    return list(pairs)


@pytest.fixture(scope="module")
def logdet(tmp_path_factory: pytest.TempPathFactory) -> float:
    """From one call to LAPACK."""
    tilelab = Tilelab(tmp_path_factory.mktemp("reference"))
    return float(tilelab.json("run cholesky -n 200 --tile 200 --gpus 0")["logdet"])


@pytest.mark.parametrize("strategy, ranks", on_each(STRATEGIES, [1, 2, 3, 4, 5, 6]))
def test_each_strategy(tilelab: Tilelab, logdet: float, strategy: str, ranks: int) -> None:
    summary = tilelab.json(f"{SCARCE} --strategy {strategy} --nodes {ranks} --trace t.jsonl")
    assert summary["status"] == "ok" and summary["logdet"] == pytest.approx(logdet, rel=1e-12)
    tilelab("analyze t.jsonl")


@pytest.mark.parametrize("policies, ranks", on_each(covering_combinations(), [1, 3, 6]))
def test_each_policy_on_two_devices(tilelab: Tilelab, logdet: float, policies: str,
                                    ranks: int) -> None:
    summary = tilelab.json(f"{SCARCE} --gpus 2 --cpus 1 --nodes {ranks} {policies} --trace t.jsonl")
    assert summary["status"] == "ok" and summary["logdet"] == pytest.approx(logdet, rel=1e-12)
    tilelab("analyze t.jsonl")


@pytest.mark.parametrize("strategy", [name for name in STRATEGIES if name != "sync"])
def test_a_device_that_holds_the_matrix_moves_it_once(tilelab: Tilelab, strategy: str) -> None:
    summary = tilelab.json(f"run cholesky -n 200 --tile 48 --device emulated --strategy {strategy}")
    orders = [48, 48, 48, 48, 8]
    triangle = 8 * sum(orders[row] * width for row in range(5) for width in orders[:row + 1])
    assert summary["h2d_bytes"] == summary["d2h_bytes"] == triangle


def test_no_task_starts_before_a_remote_tile_was_made_and_arrived(tilelab: Tilelab,
                                                                  tmp_path: Path) -> None:
    tilelab("run cholesky -n 200 --tile 16 --gpus 0 --nodes 4 --trace t.jsonl")
    tasks = events_of(tmp_path / "t.jsonl", "task")
    made = {task["writes"][0]: task for task in sorted(tasks, key=lambda task: task["end"])}
    messages = {(each["data"], each["to_rank"]): each
                for each in events_of(tmp_path / "t.jsonl", "message")}
    remote_reads = [(task, tile) for task in tasks for tile in task["reads"]
                    if made[tile]["rank"] != task["rank"]]
    assert remote_reads
    for task, tile in remote_reads:
        message = messages[tile, task["rank"]]
        assert made[tile]["end"] <= message["start"] <= message["end"] <= task["start"]
