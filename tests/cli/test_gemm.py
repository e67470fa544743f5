"""`--gemm` in real runs, and `tilelab tune`."""

import json
import signal
import time
from pathlib import Path

import pytest

from harness import Tilelab

RUN = "run cholesky -n 203 --tile 70 --device emulated --strategy fifo"
TUNE = "tune -n 64 --repeat 1"


@pytest.fixture(autouse=True)
def cache(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    """Keeps every test away from the user's own tuning."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache" / "tilelab"


@pytest.mark.parametrize("workers, precision", [("--gpus 1", "double"),
                                                ("--gpus 0 --cpus 2", "single")])
def test_every_kernel_gives_the_factor(tilelab: Tilelab, workers: str, precision: str) -> None:
    runs = {gemm: tilelab.json(f"{RUN} {workers} --precision {precision} --gemm {gemm}",
                               "--output", f"{gemm}.mtx")
            for gemm in ("blas", "plain", "hpinner", "houter")}
    for gemm, run in runs.items():
        assert (run["status"], run["config"]["gemm"]) == ("ok", gemm)
        assert run["residual"] < 16
        assert run["logdet"] == pytest.approx(runs["blas"]["logdet"], rel=1e-6)
    # Our three add in different orders, so the last digits show that the option took effect.
    assert len({(tilelab.folder / f"{gemm}.mtx").read_text()
                for gemm in ("plain", "hpinner", "houter")}) == 3


def test_tune_keeps_the_fastest_factors(tilelab: Tilelab, cache: Path) -> None:
    report = tilelab.json(TUNE)
    (file,) = cache.iterdir()
    assert report["file"] == str(file) and file.name.endswith(f"-{report['simd']}.json")
    kept = json.loads(file.read_text())
    for precision in ("double", "single"):
        for gemm, count in (("hpinner", 4), ("houter", 12)):
            trials = [trial for trial in report["trials"]
                      if (trial["precision"], trial["gemm"]) == (precision, gemm)]
            assert len({str(trial["unroll"]) for trial in trials}) == count
            (best,) = (trial for trial in trials if trial["best"])
            assert best["gflops"] == max(trial["gflops"] for trial in trials) > 0
            assert kept[precision][gemm] == best["unroll"]
    assert tilelab.json(f"{RUN} --gemm houter --nodes 2")["status"] == "ok"


def test_tune_prints_a_table_and_falls_back_on_the_home_folder(tilelab: Tilelab) -> None:
    table = tilelab(TUNE, env={"XDG_CACHE_HOME": "relative", "HOME": str(tilelab.folder)}).stdout
    (file,) = (tilelab.folder / ".cache" / "tilelab").iterdir()
    assert table.count("  best\n") == 4 and str(file) in table


@pytest.mark.parametrize("text, cause", [
    ("", "empty"),
    ('{"format": 1, "double": {', "not valid JSON"),
    ("[]", "not a tuning file of format 1"),
    ('{"format": 1}', "double.hpinner is missing"),
    ('{"format": 1, "double": {"hpinner": {"rows": 1, "columns": 1, "depth": 3}}}',
     "double.hpinner names unroll factors that this build lacks"),
])
def test_a_damaged_tuning_is_refused(tilelab: Tilelab, text: str, cause: str) -> None:
    file = Path(tilelab.json(TUNE)["file"])
    file.write_text(text)
    message = tilelab.refusal(f"{RUN} --gemm houter")
    assert str(file) in message and cause in message and "tilelab tune" in message


def test_a_damaged_tuning_spares_blas_and_tune_mends_it(tilelab: Tilelab) -> None:
    Path(tilelab.json(TUNE)["file"]).write_text("{")
    assert tilelab.json(RUN)["status"] == "ok"
    tilelab(TUNE)
    assert tilelab.json(f"{RUN} --gemm hpinner")["status"] == "ok"


def test_a_tuning_damaged_on_one_rank_ends_them_all(tilelab: Tilelab) -> None:
    Path(tilelab.json(TUNE)["file"]).write_text("{")
    only_rank_1 = tilelab.folder / "only-rank-1"
    only_rank_1.write_text('[ "$OMPI_COMM_WORLD_RANK" = 1 ] || XDG_CACHE_HOME=$PWD\nexec "$@"\n')
    message = tilelab.refusal(f"{RUN} --gemm houter --nodes 2 --launcher",
                              f"mpirun -n {{ranks}} sh {only_rank_1.name}", timeout=30)
    assert message.count("not valid JSON") == 1


def test_an_interrupted_tune_leaves_the_old_file(tilelab: Tilelab, cache: Path) -> None:
    file = Path(tilelab.json(TUNE)["file"])
    before = file.read_text()
    with tilelab.start("tune --repeat 1000") as process:
        deadline = time.monotonic() + 30
        while len(list(cache.iterdir())) < 2 and time.monotonic() < deadline:
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 128 + signal.SIGINT
    assert list(cache.iterdir()) == [file] and file.read_text() == before


def test_without_a_cache_folder_tune_says_so_and_runs_go_on(tilelab: Tilelab) -> None:
    (tilelab.folder / "cache").write_text("a file")
    assert "XDG_CACHE_HOME" in tilelab.refusal(TUNE, status=3)
    assert tilelab.json(f"{RUN} --gemm houter")["status"] == "ok"
    assert "no home folder" in tilelab.refusal(TUNE, env={"XDG_CACHE_HOME": "", "HOME": ""})


@pytest.mark.parametrize("line, part", [
    ("tune cholesky", "only options"),
    ("tune -n 0", "-n"),
    ("tune --repaet 2", "--repeat"),
    (f"{RUN} --gemm hooter", "houter"),
])
def test_bad_usage(tilelab: Tilelab, cache: Path, line: str, part: str) -> None:
    assert part in tilelab.refusal(line)
    assert not cache.exists()
