"""Starting and joining MPI ranks."""

import json
from pathlib import Path

import pytest

from harness import BUILD, PROGRAM, Tilelab, preloading
from real_runs import MPIRUN_ENVIRONMENT, errors_in, identity_with, mpirun, write_matrix

SMALL = ["run", "cholesky", "-n", 100, "--tile", 16]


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


def test_an_error_stays_the_last_word_when_mpirun_ends_rank_0() -> None:
    environment = [f"{name}={value}" for name, value in preloading("late_rank").items()]
    result = mpirun(2, "--mca", "odls_base_sigkill_timeout", 1, "env", *environment,
                    PROGRAM, *SMALL, "--tyle", 8)
    (message,) = [line for line in errors_in(result.stderr) if line.startswith("tilelab: ")]
    assert result.returncode == 2 and "--tile" in message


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
