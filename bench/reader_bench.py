"""The speed of the Matrix Market reader, beside a bare fscanf loop over the same file."""

import random
import tempfile
from functools import partial
from pathlib import Path

from harness import BUILD, Targets, best_in_turns, children_cpu_seconds, output_of

ORDER = 200_000
DIAGONALS = (0, 1, 7, 100, 999)
ENTRIES = ORDER * len(DIAGONALS)


def write_matrix(path: Path, digits: int) -> None:
    values = random.Random(0)
    with path.open("w") as file:
        file.write(f"%%MatrixMarket matrix coordinate real general\n{ORDER} {ORDER} {ENTRIES}\n")
        for column in range(ORDER):
            for offset in DIAGONALS:
                row = (column + offset) % ORDER
                file.write(f"{row + 1} {column + 1} {values.gauss(0, 1):.{digits}g}\n")


def megabytes_per_second(way: str, path: Path) -> float:
    before = children_cpu_seconds()
    assert int(output_of([BUILD / "bench" / "read_matrix", way, path])) == ENTRIES
    return path.stat().st_size / 1e6 / (children_cpu_seconds() - before)


def main() -> None:
    targets = Targets()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "banded.mtx"
        for digits in (17, 6):
            write_matrix(path, digits)
            matrix, lines, peer = best_in_turns(5, *(
                partial(megabytes_per_second, way, path) for way in ("matrix", "lines", "fscanf")))
            targets.at_least(f"Matrix Market with {digits} digits, over fscanf", matrix / peer, 1,
                             f"{matrix:.0f} and {peer:.0f} MB/s; lines alone {lines:.0f} MB/s")
    targets.finish()


if __name__ == "__main__":
    main()
