"""GMRES in the simulator, and what it refuses."""

from pathlib import Path

import pytest

from harness import Tilelab
from real_runs import events_of, write_matrix

SHAPE = "sim gmres -n 1000 --nonzeros 5000 --bandwidth 21"


def test_compression_cuts_the_bytes_of_a_step_a_hundredfold(tilelab: Tilelab, data: Path) -> None:
    full, compressed = (
        tilelab.json(f"sim gmres -n 8000000 --nodes 4 --iterations 45 --exchange {exchange} "
                     "--matrix", data / "matrices" / "swang2.mtx")["iteration_pcie_bytes"]
        for exchange in ("full", "compressed"))
    assert full > 8 * 8000000 and full >= 100 * compressed > 0


def test_the_solve_excludes_the_upload_and_the_download(tilelab: Tilelab) -> None:
    summary = tilelab.json("sim gmres --matrix laplace2d:300 --iterations 20")
    assert (summary["iterations"], summary["cycles"], summary["residual"]) == (20, 2, None)
    once = summary["pcie_bytes"] - 20 * summary["iteration_pcie_bytes"]
    assert once == pytest.approx(summary["bound_pcie_bytes"])
    assert 0 < summary["bound_seconds"] < summary["solve_seconds"] < summary["seconds"]


def test_it_counts_the_steps_by_solving_and_traces_each_residual(tilelab: Tilelab) -> None:
    summary = tilelab.json("sim gmres --matrix laplace2d:12 --nodes 3 --rtol 1e-6 --trace t.jsonl")
    residuals = events_of(tilelab.folder / "t.jsonl", "residual")
    assert [each["iteration"] for each in residuals] == list(range(summary["iterations"] + 1))
    norms = [each["norm"] for each in residuals]
    assert norms == sorted(norms, reverse=True)
    assert norms[-1] <= 1e-6 * norms[0] < norms[-2]


def test_overlap_hides_the_exchange(tilelab: Tilelab) -> None:
    on, off = (tilelab.json("sim gmres --matrix laplace2d:2000 --nodes 4 --iterations 8 "
                            f"--exchange full --overlap {overlap}") for overlap in ("on", "off"))
    assert on["pcie_bytes"] == off["pcie_bytes"]
    assert on["solve_seconds"] < 0.95 * off["solve_seconds"]


def test_metis_shrinks_the_halos(tilelab: Tilelab, data: Path) -> None:
    block, metis = (tilelab.json(f"sim gmres --nodes 4 --iterations 16 --partition {partition} "
                                 "--matrix", data / "matrices" / "swang2.mtx")["network_bytes"]
                    for partition in ("block", "metis"))
    assert metis < block / 4


@pytest.mark.parametrize("options", [
    "--device-mem 200KiB --ortho cgs2", "--device-mem 200KiB --exchange full --overlap off",
    "--gpus 2 --cpus 2 --split dmda", "--gpus 0 --cpus 3", "--strategy sync",
])
def test_traces_keep_their_invariants_and_runs_their_bounds(tilelab: Tilelab, options: str) -> None:
    summary = tilelab.json(f"sim gmres -n 5000 --nodes 2 --iterations 5 --trace t.jsonl {options}")
    assert summary["seconds"] >= summary["bound_seconds"] > 0
    assert summary["pcie_bytes"] >= summary["bound_pcie_bytes"]
    tilelab("analyze t.jsonl")


def test_cpu_workers_take_a_share_of_the_rows(tilelab: Tilelab) -> None:
    line = "sim gmres --matrix laplace2d:3000 --iterations 32 --set gpu.speed=0.2"
    alone, shared = tilelab.json(line), tilelab.json(f"{line} --cpus 4")
    assert alone["cpu_flops"] == 0 < shared["cpu_flops"] < shared["flops"]
    assert shared["seconds"] < alone["seconds"]


def test_a_shape_takes_no_memory_in_proportion_to_n(tilelab: Tilelab) -> None:
    summary = tilelab.json("sim gmres -n 2000000000 --nonzeros 60000000000 --bandwidth 100001 "
                           "--iterations 2 --nodes 4 --gpus 0 --cpus 1 --set cpu.memory=1TB")
    assert summary["flops"] > 4 * 2 * 6e10


@pytest.mark.parametrize("line, words", [
    ("sim gmres", "no matrix"),
    ("sim gmres --matrix laplace2d:0", "side of 1 to"),
    ("sim gmres --matrix laplace2d:3x", "laplace2d:1000"),
    ("sim gmres --matrix laplace2d:4 -n 15", "-n 16 or more"),
    ("sim gmres -n 10 --precision single", "double precision only"),
    ("sim gmres -n 10 --schedule panel", "--schedule dataflow or sync"),
    ("sim gmres -n 10 --iterations 3 --max-iterations 5", "leave --max-iterations out"),
    ("sim gmres -n 10 --rhs absent.mtx", "absent.mtx"),
    ("sim gmres -n 100000 --tile 2", "--tile 98 or more"),
    ("sim gmres -n 100 --device-mem 64B", "--device-mem"),
    ("sim gmres -n 90000000", "give --iterations"),
    ("sim gmres -n 90000000 --nodes 2 --iterations 1 --partition metis", "--partition block"),
    (SHAPE, "give --iterations too"),
    (f"{SHAPE} --iterations 1 --partition metis", "stand in for a matrix"),
    ("sim gmres -n 10 --nonzeros 29 --bandwidth 3 --iterations 1", "give 10 to 28"),
    ("sim gmres -n 10 --nonzeros 29 --bandwidth 20 --iterations 1", "at most 19"),
    ("run gmres -n 10 --nonzeros 28 --bandwidth 3 --iterations 1", "only to `tilelab sim`"),
])
def test_refusals(tilelab: Tilelab, line: str, words: str) -> None:
    assert words in tilelab.refusal(line)


@pytest.mark.parametrize("command", ["sim", "run"])
def test_a_zero_on_the_diagonal_needs_no_preconditioner(tilelab: Tilelab, command: str) -> None:
    write_matrix(tilelab.folder / "a.mtx", 2, {(1, 1): 1.0, (2, 1): 1.0})
    message = tilelab.refusal(f"{command} gmres --matrix a.mtx")
    assert "row 2" in message and "--precond none" in message
    assert tilelab.json(f"{command} gmres --matrix a.mtx --precond none")["status"] == "ok"
