"""Real Cholesky runs on two cores, beside OpenBLAS's dpotrf, ScaLAPACK's pdpotrf and DGEMM."""

import os

from harness import BUILD, Targets, best_in_turns, mpirun, output_of, summary

N = 8192
ROUNDS = 3
MATRIX_BYTES = N * (N + 1) // 2 * 8  # the lower triangle, which is all that is stored
GRIDS = [(1, 2), (2, 1)]
BLOCKS = [64, 128, 192, 256, 384, 512]
GEMM_ORDERS = [1024, 2048, 4096]


def tilelab(*options: object) -> float:
    return float(summary("run", "cholesky", "-n", N, *options)["gflops"])


def lapack(routine: str, n: int, threads: int) -> float:
    return float(output_of([BUILD / "bench" / "lapack_peer", routine, n, threads]))


def scalapack(grid: tuple[int, int], block: int) -> float:
    command = [*mpirun(2), BUILD / "bench" / "scalapack_peer", N, block, *grid]
    return float(output_of(command, {"OPENBLAS_NUM_THREADS": "1"}))


def against_lapack(targets: Targets) -> None:
    ours, theirs = best_in_turns(
        ROUNDS, lambda: tilelab("--gpus", 0, "--cpus", 2), lambda: lapack("dpotrf", N, 2)
    )
    targets.at_least("2 CPU workers / dpotrf on 2 threads", ours / theirs, 1.0,
                     f"{ours:.1f} / {theirs:.1f} Gflop/s")


def against_scalapack(targets: Targets) -> None:
    first_rate, grid, block = max(
        (scalapack(grid, block), grid, block) for grid in GRIDS for block in BLOCKS
    )
    ours, theirs = best_in_turns(
        ROUNDS, lambda: tilelab("--nodes", 2, "--gpus", 0, "--cpus", 1),
        lambda: scalapack(grid, block),
    )
    theirs = max(theirs, first_rate)
    targets.at_least("2 ranks / pdpotrf at its best", ours / theirs, 1.05,
                     f"{ours:.1f} / {theirs:.1f} Gflop/s ({grid[0]}x{grid[1]}, block {block})")


def against_dgemm(targets: Targets) -> None:
    ours, theirs = best_in_turns(
        ROUNDS, lambda: tilelab("--device", "emulated", "--device-mem", f"{MATRIX_BYTES // 4}B"),
        lambda: max(lapack("dgemm", order, 1) for order in GEMM_ORDERS),
    )
    targets.at_least("emulated device with 1/4 of the matrix / one core's DGEMM", ours / theirs,
                     0.85, f"{ours:.1f} / {theirs:.1f} Gflop/s")


def main() -> None:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    print(f"Cholesky for real, n = {N}, on 2 cores; the best of {ROUNDS} runs each")
    targets = Targets()
    against_lapack(targets)
    against_scalapack(targets)
    against_dgemm(targets)
    targets.finish()


if __name__ == "__main__":
    main()
