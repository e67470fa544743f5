"""Fails if an #include goes against the layering in docs/architecture.md."""

import re
import sys
from pathlib import Path
from typing import Iterator

FOUNDATION = {"base", "platforms", "traces", "policies"}
CORE = FOUNDATION | {"engine", "workloads", "model", "config"}
MAY_USE: dict[str, set[str]] = {
    "base": set(),
    "platforms": {"base"},
    "traces": {"base"},
    "policies": {"base"},
    "engine": FOUNDATION,
    "workloads": FOUNDATION | {"engine"},
    "model": FOUNDATION | {"engine", "workloads"},
    "config": CORE,
    "sim": CORE,
    "real": CORE,
    "analysis": CORE,
    "cli": CORE | {"sim", "analysis"},
}
# The one folder that may include each driver's libraries.
DRIVER_HEADERS = {
    "sim": re.compile(r"simgrid|xbt"),
    "real": re.compile(r"mpi\.h|cuda|cublas|cusolver|cusparse|cblas|lapack|pthread|threads\.h"),
}
CLOCKS_AND_IO = re.compile(r"(sys/)?time\.h|unistd\.h|fcntl\.h|base/(output|text_input|json)\.h")
INCLUDE = re.compile(r'\s*#\s*include\s*([<"])([^>"]+)[>"]')


def objection(folder: str, bracket: str, header: str) -> str | None:
    """Why `folder` may not include `header`, or None if it may."""
    if folder == "engine" and CLOCKS_AND_IO.fullmatch(header):
        return "the engine has no clock and does no I/O"
    if bracket == "<":
        for owner, pattern in DRIVER_HEADERS.items():
            if pattern.match(header) and folder != owner:
                return f"only {owner}/ may include it"
        return None
    if header.endswith(".inc"):
        return None
    target = header.split("/")[0]
    if target != folder and target not in MAY_USE[folder]:
        return f"{folder}/ may use only {', '.join(sorted(MAY_USE[folder] | {folder}))}"
    if folder == "engine" and target == "traces" and header != "traces/event.h":
        return "of traces/, the engine may use only event.h"
    return None


def violations(root: Path) -> Iterator[str]:
    for folder in MAY_USE:
        for path in sorted((root / folder).rglob("*")):
            if path.suffix not in {".c", ".h", ".cpp"}:
                continue
            for number, line in enumerate(path.read_text().splitlines(), 1):
                match = INCLUDE.match(line)
                if match and (reason := objection(folder, match[1], match[2])):
                    yield f"{path}:{number}: includes {match[2]}, but {reason}"


if __name__ == "__main__":
    sys.exit("\n".join(violations(Path(sys.argv[1] if len(sys.argv) > 1 else "."))) or None)
