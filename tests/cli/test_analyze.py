"""tilelab analyze and compare, and the reading of traces."""

import gzip
import itertools
import json
import random
from pathlib import Path
from typing import Callable

import pytest

from harness import Tilelab
from traces import (TRACE, Event, allocate, copy, drop, made_up, message, read_lines, task, totals,
                    write_lines)


def test_a_format_1_trace_is_still_read(tilelab: Tilelab) -> None:
    found = tilelab.json("analyze", TRACE)
    assert set(found["checks"].values()) == {"ok"} and found["graph_checked"]
    assert found["events"] == len(read_lines(TRACE)) - 2
    assert "waiting for PCIe" in tilelab("analyze", TRACE).stdout


@pytest.mark.parametrize("command", [
    *(f"sim cholesky -n 11000 --nodes 3 --gpus 2 --device-mem 72MiB --strategy {strategy}"
      for strategy in "sync fifo byij panel dmdas darts blocked".split()),
    "sim cholesky -n 12000 --nodes 4 --recv-mem 16MiB --device-mem 48MiB --strategy greedy",
    "sim cholesky -n 9000 --gpus 2 --cpus 3 --strategy dmdas --platform summit",
    "sim hpl -n 12000 --nodes 4 --device-mem 200MiB --strategy fifo",
    "sim gmres --matrix laplace2d:60 --nodes 3 --iterations 20",
    "sim cholesky -n 5 --tile 8 --nodes 4 --gpus 0",
    "run cholesky -n 700 --tile 64 --nodes 2 --gpus 2 --cpus 1 --device emulated "
    "--device-mem 256KiB --strategy dmdas",
])
def test_the_engines_traces_are_sound_and_add_up(tilelab: Tilelab, command: str) -> None:
    summary = tilelab.json(command + " --trace t.jsonl.gz")
    found = tilelab.json("analyze t.jsonl.gz")
    assert set(found["checks"].values()) == {"ok"}
    loads = found["first_load_bytes"] + found["reload_bytes"] + found["refresh_bytes"]
    assert loads == summary["h2d_bytes"] + summary["p2p_bytes"]
    assert found["write_back_bytes"] == summary["d2h_bytes"]
    for kind in filter(None, (found["gpu"], found["cpu"])):
        spent = sum(value for key, value in kind.items() if key.endswith("seconds"))
        assert spent == pytest.approx(kind["workers"] * summary["seconds"], rel=0.05)
    if found["gpu"]:
        assert found["least_load_bytes"] <= min(loads, found["belady_load_bytes"])


def test_order_spelling_and_unknown_keys_do_not_matter(tilelab: Tilelab, tmp_path: Path) -> None:
    header, *events, summary = read_lines(TRACE)
    events = [{"note": {"type": ['"]}', 1]}, **dict(reversed(each.items()))} for each in events]
    events.append({"type": "of-a-later-version", "rank": "any"})
    random.Random(1).shuffle(events)
    text = "\r\n\r\n".join(json.dumps(line) for line in [header, *events, summary])
    (tmp_path / "t.gz").write_bytes(gzip.compress(text.encode("utf-8-sig")))
    assert tilelab.json("analyze t.gz") == {**tilelab.json("analyze", TRACE), "trace": "t.gz"}


def find(lines: list[Event], **wanted: object) -> Event:
    return next(line for line in lines if wanted.items() <= line.items())


def leave_out(**wanted: object) -> Callable[[list[Event]], None]:
    return lambda lines: lines.remove(find(lines, **wanted))


def change(changes: Event, **wanted: object) -> Callable[[list[Event]], None]:
    return lambda lines: find(lines, **wanted).update(changes)


def repeat(**wanted: object) -> Callable[[list[Event]], None]:
    return lambda lines: lines.insert(1, find(lines, **wanted))


def start_early(lines: list[Event]) -> None:
    find(lines, kernel="trsm")["start"] = find(lines, kernel="potrf")["end"] - 1e-6


def shrink_the_device(lines: list[Event]) -> None:
    lines[0]["config"]["device_mem"] = lines[-1]["peak_device_bytes"] - 1


def shrink_the_platform(lines: list[Event]) -> None:
    lines[0]["config"]["device_mem"] = None
    lines[0]["platform"]["gpu"]["memory"] = lines[-1]["peak_device_bytes"]


def leave_out_the_last_tile(lines: list[Event]) -> None:
    lines[:] = [line for line in lines if "A[3,3]" not in json.dumps(line)]


@pytest.mark.parametrize("plant, check, said", [
    (start_early, "dependencies", "reads A[0,0]"),
    (leave_out(type="message"), "dependencies", "before that rank has received it"),
    (change({"end": 9}, type="message"), "dependencies", "before the task or message"),
    (leave_out(kernel="gemm"), "dependencies", "whose next task is the gemm of step 0"),
    (change({"reads": ["A[0,0]"]}, kernel="syrk"), "dependencies", "A["),
    (repeat(kernel="potrf"), "dependencies", "A[0,0]"),
    (leave_out_the_last_tile, "dependencies", "9 of the 10 tiles"),
    (leave_out(type="copy", to="gpu0"), "residency", "which has no copy of it"),
    (change({"end": 1e-2}, type="copy", data="A[0,0]"), "residency", "before the copy has arrived"),
    (leave_out(to="host", data="A[1,0]"), "residency", "stale"),
    (leave_out(to="host", data="A[3,3]"), "residency", "A[3,3]"),
    (change({"time": 2e-3}, type="drop", data="A[0,0]"), "residency", "while it is in use"),
    (repeat(type="drop"), "residency", "which has no copy of it"),
    (shrink_the_device, "capacity", "has room for"),
    (shrink_the_platform, "capacity", "has room for"),
    (start_early, "timing", "while gpu0 runs another task"),
    (change({"end": 0}, kernel="gemm"), "timing", "ends before it starts"),
    (change({"seconds": 1e-3}, type="summary"), "timing", "ends after the run"),
    (change({"bound_pcie_bytes": 1e12}, type="summary"), "totals", "below its lower bound"),
    (change({"peak_device_bytes": 1}, type="summary"), "totals", "peak_device_bytes"),
    (change({"flops": 1}, kernel="gemm"), "totals", "flops"),
])
def test_a_planted_fault_is_found(tilelab: Tilelab, tmp_path: Path, check: str, said: str,
                                  plant: Callable[[list[Event]], None]) -> None:
    lines = read_lines(TRACE)
    plant(lines)
    lines[-1].update(totals(lines))
    found = tilelab.json("analyze", write_lines(tmp_path / "t", lines), status=1)
    assert found["status"] == "check-failed" and said in found["faults"][check]


@pytest.mark.parametrize("key", totals([]))
def test_a_wrong_total_is_found(tilelab: Tilelab, tmp_path: Path, key: str) -> None:
    lines = read_lines(TRACE)
    lines[-1][key] += 1
    assert f"has {key} " in tilelab("analyze", write_lines(tmp_path / "t", lines), status=1).stderr


def scratch_run() -> list[Event]:
    """Rank 0 makes a scratch block twice, in two sizes; rank 1 uses the first; both reduce."""
    return [
        allocate(0, "W[0,0]"), task(0, 1, overwrites="W[0,0]"),
        copy(1, 2, "W[0,0]", "gpu0", "host"), drop(2, "W[0,0]"), message(2, 4, "W[0,0]", 0, 1),
        copy(4, 7, "W[0,0]", rank=1), task(8, 9, reads="W[0,0]", rank=1),
        allocate(9, "W[0,0]", size=24), task(9, 10, overwrites="W[0,0]"), drop(10, "W[0,0]"),
        *({"type": "reduce", "rank": rank, "data": "H[0,0]", "bytes": 8, "messages": 1,
           "start": 9, "end": 10} for rank in (0, 1)),
    ]


def test_idle_time_is_split_by_what_the_next_task_lacked(tilelab: Tilelab, tmp_path: Path) -> None:
    found = tilelab.json("analyze", made_up(tmp_path / "t", scratch_run()))
    assert found["gpu"] == {"workers": 2, "busy_seconds": 3, "dependency_wait_seconds": 2,
                            "network_wait_seconds": 2, "pcie_wait_seconds": 3,
                            "other_wait_seconds": 8 + 1, "finished_seconds": 1}
    assert (found["belady_load_bytes"], found["belady_write_back_bytes"]) == (8, 8)


@pytest.mark.parametrize("events, said", [
    (scratch_run()[1:], "which has no room for it"),
    ([allocate(0, "W[0,0]"), task(0, 1, reads="W[0,0]")], "stale"),
    ([copy(0, 2, "W[0,0]"), task(1, 3, writes="W[0,0]", on="cpu0")], "while it is being read"),
    ([copy(0, 1, "W[0,0]"), task(1, 2, writes="W[0,0]", on="cpu0"), task(2, 3, reads="W[0,0]")],
     "stale"),
    ([copy(0, 1, "W[0,0]"), copy(1, 2, "W[0,0]")], "second copy"),
])
def test_faults_are_found_in_any_workload(tilelab: Tilelab, tmp_path: Path, events: list[Event],
                                          said: str) -> None:
    assert said in tilelab("analyze", made_up(tmp_path / "t", events), status=1).stderr


def test_bytes_are_split_by_cause(tilelab: Tilelab, tmp_path: Path) -> None:
    tile = "A[0,0]"
    found = tilelab.json("analyze", made_up(tmp_path / "t", [
        copy(0, 1, tile), task(1, 2, writes=tile), copy(2, 3, tile, "gpu0", "host"), drop(3, tile),
        copy(3, 4, tile), task(4, 5, writes=tile), copy(5, 6, tile, "gpu0", "gpu1"), drop(6, tile),
        task(6, 7, writes=tile, on="gpu1"), copy(7, 8, tile, "gpu1", "host"),
        copy(8, 9, tile), task(9, 10, reads=tile),
    ]))
    assert [found[f"{cause}_bytes"] for cause in (
        "first_load", "reload", "refresh", "write_back", "repeated_write_back", "belady_load")
    ] == [16, 8, 8, 16, 8, 24]


def fewest_loads(steps: list[set[str]], sizes: dict[str, int], capacity: int) -> int:
    """Tries every choice of what to keep before every task."""
    best = {frozenset[str](): 0}
    for needed in steps:
        after: dict[frozenset[str], int] = {}
        for held, cost in best.items():
            cost += sum(sizes[name] for name in needed - held)
            for count in range(len(held - needed) + 1):
                for kept in itertools.combinations(held - needed, count):
                    now = frozenset(needed.union(kept))
                    if sum(sizes[name] for name in now) <= capacity:
                        after[now] = min(cost, after.get(now, cost))
        best = after
    return min(best.values())


@pytest.mark.parametrize("one_size", [True, False])
def test_belady_against_brute_force(tilelab: Tilelab, tmp_path: Path, one_size: bool) -> None:
    dice = random.Random(7)
    for _ in range(25):
        sizes = {f"B[{i},0]": 8 if one_size else dice.randint(3, 8) for i in range(7)}
        steps = [set(dice.sample(sorted(sizes), dice.randint(1, 3))) for _ in range(16)]
        capacity = dice.randint(24, 42)
        events = []
        for i, needed in enumerate(steps):
            events += [copy(2 * i, 2 * i + 1, name, size=sizes[name]) for name in needed]
            events += [task(2 * i + 1, 2 * i + 2, reads=" ".join(sorted(needed)))]
            events += [drop(2 * i + 2, name) for name in needed]
        found = tilelab.json("analyze", made_up(tmp_path / "t", events, device_mem=capacity))
        optimum = fewest_loads(steps, sizes, capacity)
        assert found["least_load_bytes"] <= optimum <= found["belady_load_bytes"]
        assert not one_size or found["least_load_bytes"] == found["belady_load_bytes"]


@pytest.mark.parametrize("strategy", ["fifo", "lifo", "random"])
def test_belady_of_a_factorisation(tilelab: Tilelab, tmp_path: Path, strategy: str) -> None:
    tilelab(f"sim cholesky -n 5120 --device-mem 40MiB --strategy {strategy} --trace t")
    tasks = sorted((line for line in read_lines(tmp_path / "t") if line["type"] == "task"),
                   key=lambda line: line["start"])
    steps = [{*each["reads"], *each["writes"]} for each in tasks]
    sizes = dict.fromkeys(set().union(*steps), 8 << 20)
    assert tilelab.json("analyze t")["belady_load_bytes"] == fewest_loads(steps, sizes, 40 << 20)


@pytest.mark.parametrize("command", ["analyze t", "export t --to csv -o x", "compare t t",
                                     "plot gantt t -o x.svg", "plot pcie t -o x.svg"])
@pytest.mark.parametrize("extra_bytes, line", [(0, 20), (30, 21)])
def test_a_cut_trace_says_so_with_the_line(tilelab: Tilelab, tmp_path: Path, command: str,
                                           extra_bytes: int, line: int) -> None:
    text = TRACE.read_text()
    (tmp_path / "t").write_text(text[:len("".join(text.splitlines(True)[:20])) + extra_bytes])
    assert f"t:{line}: the trace is cut short" in tilelab.refusal(command)
    assert [path.name for path in tmp_path.iterdir()] == ["t"]


@pytest.mark.parametrize("plant, said", [
    (change({"bytes": -1}, type="copy"), 't:2: "bytes" of this copy is -1'),
    (change({"start": "soon"}, type="task"), '"start" of this task is "soon"'),
    (change({"rank": 1e12}, type="drop"), '"rank"'),
    (change({"on": "tpu0"}, type="task"), '"on"'),
    (change({"reads": ["A[1]"]}, type="task"), '"reads"'),
    (change({"reads": ["A[1,1]"] * 99}, type="task"), '"reads"'),
    (change({"config": {"nodes": 1e15}}, type="header"), "workers"),
    (change({"format": 2}, type="header"), "t:1: format 2 is newer"),
    (leave_out(type="header"), "t:1: not a trace"),
    (lambda lines: lines.extend(lines), "two files joined"),
    (list.clear, "empty"),
])
def test_a_malformed_trace_is_refused(tilelab: Tilelab, tmp_path: Path, said: str,
                                      plant: Callable[[list[Event]], None]) -> None:
    lines = read_lines(TRACE)
    plant(lines)
    assert said in tilelab.refusal("analyze", write_lines(tmp_path / "t", lines))


@pytest.mark.parametrize("override, activity", [
    ("pcie.d2h_bandwidth=0.5GB/s", "device to host"),
    ("network.bandwidth=0.2GB/s", "message"),
    ("gpu.speed=0.3", "gemm on gpu"),
])
def test_compare_names_what_was_changed(tilelab: Tilelab, override: str, activity: str) -> None:
    run = "sim cholesky -n 16384 --nodes 2 --device-mem 256MiB --strategy byij --trace"
    tilelab(run, "a")
    tilelab(run, "b", "--set", override)
    assert f"They differ most in {activity}: B spends" in tilelab("compare a b").stdout
    most = tilelab.json("compare b a")["differences"][0]
    assert most["activity"] == activity and most["seconds"] < 0


def test_compare_of_a_trace_with_itself(tilelab: Tilelab) -> None:
    assert "the same time in both" in tilelab("compare", TRACE, TRACE).stdout
    assert "two traces" in tilelab.refusal("compare", TRACE)
