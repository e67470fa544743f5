"""HPL's update alone: DPEM, and the three splits of Gan et al."""

import pytest

from harness import Tilelab
from real_runs import STANDIN, STANDIN_ENVIRONMENT, events_of, read_entries

SPLITS = ["sds", "dsd", "oamm"]
LARGE = "sim hpl-update --platform gpdsp --gpus 4 --cpus 48 -n 69120 -k 1152"
RAGGED = "run hpl-update -m 77 -n 131 -k 45"

# Table 2 of the paper: rows, and whether the accelerator takes part without DPEM and with it.
TABLE_2 = [(3455, False, False), (3456, True, True), (4032, True, True), (4000, False, True)]


@pytest.mark.parametrize("engine", ["sim", "run --device emulated"])
@pytest.mark.parametrize("rows, without, with_dpem", TABLE_2)
def test_table_2(tilelab: Tilelab, engine: str, rows: int, without: bool, with_dpem: bool) -> None:
    command, *device = engine.split()
    line = f"{command} hpl-update --platform gpdsp -m {rows} -n 24 -k 8 {' '.join(device)}"
    row_flops = 2 * 24 * 8
    assert tilelab.json(f"{line} --no-dpem")["cpu_flops"] == row_flops * (0 if without else rows)
    assert tilelab.json(line)["cpu_flops"] == row_flops * (rows % 576 if with_dpem else rows)


@pytest.mark.parametrize("split", SPLITS)
def test_table_2_with_both_kinds_at_work(tilelab: Tilelab, split: str) -> None:
    for rows, *accelerated in TABLE_2:
        for flag, expected in zip(("--no-dpem", ""), accelerated):
            summary = tilelab.json(f"sim hpl-update --platform gpdsp --cpus 12 --split {split} "
                                   f"-m {rows} -n 8192 -k 576 {flag}")
            share = summary["cpu_flops"] / summary["flops"]
            assert 0 < share < 0.5 if expected else share == 1


@pytest.fixture(scope="module")
def product(tmp_path_factory: pytest.TempPathFactory) -> dict[tuple[int, int], float]:
    """From one call to BLAS."""
    tilelab = Tilelab(tmp_path_factory.mktemp("reference"))
    assert tilelab.json(f"{RAGGED} --gpus 0 --cpus 1 --output c.mtx")["tasks"] == 1
    return read_entries(tilelab.folder / "c.mtx")


@pytest.mark.parametrize("options", [
    *(f"--device emulated --platform gpdsp --set gpu.gemm_row_multiple=6 --set gpu.speed=0.1 "
      f"--set gpu.gemm_min_rows=18 --cpus 2 --chunk 24 --tile 40 --split {split}"
      for split in SPLITS),
    "--device emulated --device-mem 24KiB --grid 2x2 --strategy sync",
    pytest.param("--device cuda --device-mem 24KiB --gpus 2", marks=pytest.mark.skipif(
        not (STANDIN / "cuda.so").exists(), reason="built without the CUDA toolkit")),
])
def test_ragged_shapes_match_blas(tilelab: Tilelab, product: dict[tuple[int, int], float],
                                  options: str) -> None:
    summary = tilelab.json(f"{RAGGED} --output c.mtx --trace t.jsonl {options}",
                           env=STANDIN_ENVIRONMENT)
    assert summary["residual"] < 16 and summary["tasks"] > 8
    assert summary["cpu_flops"] < summary["flops"]
    assert read_entries(tilelab.folder / "c.mtx") == pytest.approx(product, abs=1e-13)
    tilelab("analyze t.jsonl")


@pytest.mark.parametrize("split", SPLITS)
@pytest.mark.parametrize("line", [LARGE, "sim hpl-update --cpus 9 -n 30000 -k 256",
                                  "sim hpl-update --gpus 2 --cpus 2 -n 40000 --set cpu.speed=50"])
def test_each_split_ends_near_the_bound(tilelab: Tilelab, line: str, split: str) -> None:
    summary = tilelab.json(f"{line} --split {split}")
    assert 1 <= summary["seconds"] / summary["bound_seconds"] <= 1.1
    assert summary["cpu_flops"] > 0.1 * summary["flops"]


@pytest.mark.parametrize("upset", ["--set noise=true --seed 1", "--set noise=true --seed 2",
                                   "--param cpu-estimate=2", "--param cpu-estimate=0.5"])
def test_the_dynamic_splits_beat_the_static_one_when_upset(tilelab: Tilelab, upset: str) -> None:
    static, *dynamic = (tilelab.json(f"{LARGE} --split {split} {upset}")["seconds"]
                        for split in SPLITS)
    assert max(dynamic) < static


def test_as_published_oamm_waits_for_slow_cpus(tilelab: Tilelab) -> None:
    waiting, reclaiming = (
        tilelab.json(f"{LARGE} --split oamm --param cpu-estimate=2 --param reclaim={reclaim}")
        for reclaim in (0, 1))
    assert waiting["seconds"] > 1.5 * reclaiming["seconds"]


def test_a_deeper_queue_lets_the_devices_run_further_ahead(tilelab: Tilelab) -> None:
    def devices_end(depth: int) -> float:
        tilelab(f"{LARGE} --split oamm --param cpu-estimate=2 --param reclaim=0 "
                f"--queue-depth {depth} --trace t.jsonl")
        return max(task["end"] for task in events_of(tilelab.folder / "t.jsonl", "task")
                   if task["on"].startswith("gpu"))

    assert devices_end(4) < 0.8 * devices_end(1)


@pytest.mark.parametrize("split", ["gpu", "cpu", "dmda", "heteroprio", "affinity"])
def test_other_splits_get_a_default_cut(tilelab: Tilelab, split: str) -> None:
    summary = tilelab.json(f"sim hpl-update -n 30000 --cpus 8 --split {split}")
    assert summary["seconds"] >= summary["bound_seconds"]
    assert (summary["cpu_flops"] == summary["flops"]) == (split == "cpu")
    assert split == "cpu" or summary["seconds"] < 1.3 * summary["bound_seconds"]


@pytest.mark.parametrize("line, words", [
    ("hpl-update", "give -n N"),
    ("hpl-update -n 9 --matrix a.mtx", "leave --matrix out"),
    ("hpl-update -n 9 --strategy panel", "give dataflow or sync"),
    ("cholesky -n 9 --split oamm", "suits only hpl hpl-update"),
])
def test_what_makes_no_sense_is_refused(tilelab: Tilelab, line: str, words: str) -> None:
    assert words in tilelab.refusal(f"sim {line}")
