"""Starting and joining MPI ranks, and ending them whatever happens."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from harness import BUILD, PROGRAM, Tilelab
from real_runs import MPIRUN_ENVIRONMENT, errors_in, identity_with, mpirun, write_matrix

SMALL = ["run", "cholesky", "-n", 100, "--tile", 16]
# Its link makes it last for minutes, without using the cores.
ENDLESS = "run cholesky -n 256 --tile 32 --device emulated --set pcie.bandwidth=2kB/s"


def test_it_takes_its_layout_from_the_mpirun_that_it_joins() -> None:
    result = mpirun(3, PROGRAM, *SMALL, "--json")
    summary = json.loads(result.stdout)
    assert (result.returncode, summary["status"]) == (0, "ok")
    assert (summary["config"]["nodes"], summary["config"]["ranks_per_node"]) == (1, 3)
    assert summary["network_bytes"] > 0


def test_one_host_may_stand_in_for_several_nodes() -> None:
    summary = json.loads(mpirun(2, PROGRAM, *SMALL, "--nodes", 2, "--json").stdout)
    assert (summary["config"]["nodes"], summary["config"]["ranks_per_node"]) == (2, 1)


@pytest.mark.parametrize("flags, words", [
    (["--nodes", 3], "MPI started 2 ranks"),
    (["--ranks-per-node", 1], "MPI started 2 ranks"),
    (["--grid", "2x3"], "--grid"),
    (["--launcher", "srun"], "already started"),
    (["--tyle", 8], "--tile"),
])
def test_a_joined_run_reports_a_bad_flag_once(flags: list[object], words: str) -> None:
    result = mpirun(2, PROGRAM, *SMALL, *flags)
    (message,) = [line for line in errors_in(result.stderr) if line.startswith("tilelab: ")]
    assert result.returncode == 2 and words in message


def test_every_joined_rank_ends_with_the_status_of_a_failure(tmp_path: Path) -> None:
    matrix = write_matrix(tmp_path / "a.mtx", 8, identity_with(8, 6, -1))
    result = mpirun(3, "sh", "-c", '"$@" >/dev/null; echo $?', "sh", PROGRAM, "run", "cholesky",
                    "--tile", 2, "--matrix", matrix)
    assert result.stdout.split() == ["1"] * 3


def test_a_launcher_is_given_the_rank_count(tilelab: Tilelab, tmp_path: Path) -> None:
    script = tmp_path / "my launcher"
    script.write_text('#!/bin/sh\necho "$1" >seen\nranks=$2\nshift 2\nexec mpirun -n $ranks "$@"\n')
    script.chmod(0o755)
    summary = tilelab.json("run cholesky -n 64 --tile 16 --nodes 2 --launcher",
                           f"'{script}' --tasks={{ranks}} {{ranks}}", env=MPIRUN_ENVIRONMENT)
    assert summary["status"] == "ok"
    assert (tmp_path / "seen").read_text() == "--tasks=2\n"


@pytest.mark.parametrize("launcher, status, words", [
    ("mpirun -n 3", 2, "3 ranks, not 2"),
    ("no-such-launcher -n {ranks}", 2, "no-such-launcher"),
    ("mpirun | tee", 2, "not a simple command"),
    ("false", 3, "never started"),
    ("true", 3, "never started"),
])
def test_a_launcher_that_fails(tilelab: Tilelab, launcher: str, status: int, words: str) -> None:
    assert words in tilelab.refusal("run cholesky -n 64 --nodes 2 --launcher", launcher,
                                    status=status, env=MPIRUN_ENVIRONMENT)


def test_only_several_ranks_need_mpirun(tilelab: Tilelab) -> None:
    bare = {"PATH": "/nonexistent"}
    assert tilelab.json("run cholesky -n 64", env=bare)["status"] == "ok"
    assert "openmpi-bin" in tilelab.refusal("run cholesky -n 64 --nodes 2", status=3, env=bare)


def test_a_policy_error_on_one_rank_ends_them_all(tilelab: Tilelab, tmp_path: Path) -> None:
    stderr = tilelab.refusal("run cholesky -n 512 --tile 32 --nodes 4 --trace t.jsonl "
                             "--strategy fifo --select breaks-on-rank-1 --plugin",
                             BUILD / "tests" / "executor" / "bad_policy.so")
    (message,) = errors_in(stderr)
    assert "rank 1" in message and "breaks-on-rank-1" in message
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("nodes", [1, 2])
def test_a_summary_that_cannot_be_written_is_a_failure(tilelab: Tilelab, nodes: int) -> None:
    with open("/dev/full", "w") as full:
        result = tilelab(f"run cholesky -n 64 --nodes {nodes}", status=3, stdout=full)
    assert "standard output" in result.stderr


def processes_of(session: int, *criteria: str) -> list[int]:
    """Those that are alive: the ranks of a launcher that was killed may linger as zombies."""
    found = subprocess.run(["pgrep", "-s", str(session), "-r", "R,S,D", *criteria],
                           capture_output=True, text=True, check=False)
    return [int(word) for word in found.stdout.split()]


def start_endless_run(tilelab: Tilelab, nodes: int) -> subprocess.Popen[str]:
    process = tilelab.start(f"{ENDLESS} --nodes {nodes} --trace t.jsonl")
    deadline = time.monotonic() + 60
    while not list(tilelab.folder.iterdir()):  # the unfinished trace
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.01)
    return process


def end_of(process: subprocess.Popen[str]) -> tuple[int, list[str]]:
    """Its status and errors, once no process of the run is left."""
    _, stderr = process.communicate(timeout=30)
    deadline = time.monotonic() + 10
    while processes_of(process.pid):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return process.returncode, errors_in(stderr)


@pytest.mark.parametrize("nodes", [1, 3])
def test_ctrl_c_leaves_no_process_and_no_file(tilelab: Tilelab, nodes: int) -> None:
    process = start_endless_run(tilelab, nodes)
    os.killpg(process.pid, signal.SIGINT)
    assert end_of(process) == (130, ["tilelab: interrupted"])
    assert not list(tilelab.folder.iterdir())


@pytest.mark.parametrize("nodes", [1, 3])
def test_a_killed_rank_ends_the_run(tilelab: Tilelab, nodes: int) -> None:
    process = start_endless_run(tilelab, nodes)
    os.kill(processes_of(process.pid, "-x", "tilelab-run")[-1], signal.SIGKILL)
    status, errors = end_of(process)
    assert status == 3 and "a rank was lost" in errors[-1]
    assert not (tilelab.folder / "t.jsonl").exists()


def test_a_killed_mpirun_ends_the_run(tilelab: Tilelab) -> None:
    process = start_endless_run(tilelab, 2)
    os.kill(processes_of(process.pid, "-x", "mpirun")[0], signal.SIGKILL)
    assert end_of(process)[0] == 3


def test_the_ranks_do_not_outlive_a_killed_tilelab(tilelab: Tilelab) -> None:
    process = start_endless_run(tilelab, 2)
    process.kill()
    assert end_of(process)[0] == -signal.SIGKILL
    assert not list(tilelab.folder.iterdir())
