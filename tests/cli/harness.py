"""Runs the built tilelab as a user would."""

import json
import os
import pty
import shlex
import signal
import subprocess
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TILELAB_BUILD", ROOT / "build")).resolve()
PROGRAM = BUILD / "bin" / "tilelab"
SANITIZED = bool(os.environ.get("TILELAB_SANITIZE"))


def preloading(library: str) -> dict[str, str]:
    """The environment that puts tests/executor/LIBRARY.c in front of the system's libraries."""
    return {"LD_PRELOAD": str(BUILD / f"tests/executor/{library}.so"),
            "ASAN_OPTIONS": "verify_asan_link_order=0"}


class Tilelab:
    """Each call takes a command line, split as a shell would, then arguments kept whole:

    tilelab.json("sim cholesky -n 4096 --platform", path)
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def start(self, line: str, *more: object, env: dict[str, str] | None = None,
              **options: Any) -> subprocess.Popen[str]:
        """Starts it in its own process group; `env` adds to the environment."""
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE,
                   "stderr": subprocess.PIPE, "cwd": self.folder, **options}
        return subprocess.Popen([str(PROGRAM), *shlex.split(line), *map(str, more)],
                                env={**os.environ, **(env or {})}, encoding="utf-8",
                                errors="replace", start_new_session=True, **options)

    def __call__(self, line: str, *more: object, status: int | None = 0, timeout: float = 120,
                 **options: Any) -> subprocess.CompletedProcess[str]:
        """Runs it to its end, and checks the exit status unless that is None."""
        with self.start(line, *more, **options) as process:
            try:
                out, err = process.communicate(timeout=timeout)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                raise
        assert status in (None, process.returncode), (
            f"tilelab {line} ended with {process.returncode}, not {status}:\n{err}")
        return subprocess.CompletedProcess(process.args, process.returncode, out, err)

    def on_a_terminal(self, line: str) -> str:
        """What it writes to standard error, when that is a terminal."""
        screen, terminal = pty.openpty()
        self(line, stderr=terminal)
        os.write(terminal, b"\n")  # so that there is something to read
        shown = os.read(screen, 4096).decode()
        os.close(screen)
        os.close(terminal)
        return shown.strip("\r\n")

    def json_lines(self, line: str, *more: object, **options: Any) -> list[Any]:
        """The objects that it prints with --json."""
        out = self(line, *more, "--json", **options).stdout
        return [json.loads(each) for each in out.splitlines()]

    def json(self, line: str, *more: object, **options: Any) -> Any:
        """The one summary that it prints with --json."""
        (summary,) = self.json_lines(line, *more, **options)
        return summary

    def refusal(self, line: str, *more: object, status: int = 2, **options: Any) -> str:
        """The message with which it turns the command down."""
        result = self(line, *more, status=status, **options)
        assert "tilelab: " in result.stderr and not result.stdout
        return result.stderr
