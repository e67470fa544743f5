"""GMRES on two cores beside PETSc's, and the cost of simulating the paper's largest cases."""

import os
import time
from functools import partial

from harness import BUILD, Targets, best_in_turns, mpirun, output_of, summary

SIDE = 1000
ITERATIONS = 96
ROUNDS = 5
PETSC_ORTHOGONALISATIONS = ["cgs", "mgs"]  # its cgs2 does the work of its cgs twice

# Table 1 of Bahi et al., with their iteration counts: nonzeros, bandwidth, iterations.
PAPER_CASES = {
    "ecology2": (449729174, 1002, 22), "finan512": (915824547, 106017, 52),
    "G3_circuit": (443429071, 525429, 25), "shallow_water2": (360751026, 23212, 33),
    "thermal2": (643458527, 1928223, 31), "cage14": (1674718790, 1266626, 21),
    "language": (276894366, 398626, 112), "stomach": (1277498438, 22868, 125),
    "swang2": (600518274, 5801, 45), "torso3": (1561856844, 327737, 134),
}
PAPER_LAYOUTS = ["--ranks-per-node 2", "--ranks-per-node 4 --gpus 0"]


def tilelab(ranks: int, residuals: list[float]) -> float:
    """Iterations a second."""
    result = summary("run", "gmres", "--matrix", f"laplace2d:{SIDE}", "--iterations", ITERATIONS,
                     "--ortho", "cgs2", "--ranks-per-node", ranks, "--gpus", 0, "--cpus", 1)
    residuals.append(result["residual"])
    return ITERATIONS / float(result["seconds"])


def petsc(ranks: int, ortho: str, residuals: list[float]) -> float:
    command = [*mpirun(ranks), BUILD / "bench" / "petsc_peer", SIDE, ITERATIONS, ortho]
    seconds, residual = map(float, output_of(command, {"OPENBLAS_NUM_THREADS": "1"}).split())
    residuals.append(residual)
    return ITERATIONS / seconds


def against_petsc(targets: Targets, ranks: int) -> None:
    residuals: list[float] = []
    ours, *peers = best_in_turns(
        ROUNDS, partial(tilelab, ranks, residuals),
        *[partial(petsc, ranks, ortho, residuals) for ortho in PETSC_ORTHOGONALISATIONS])
    theirs, ortho = max(zip(peers, PETSC_ORTHOGONALISATIONS))
    targets.at_least(f"{ranks} rank(s): iterations a second / PETSc's best", ours / theirs, 1.3,
                     f"{1e3 / ours:.2f} ms against {1e3 / theirs:.2f} ms ({ortho})")
    targets.at_most(f"{ranks} rank(s): relative spread of all the residuals",
                    max(residuals) / min(residuals) - 1, 1e-8, f"{residuals[0]:.10g}")


def simulation_seconds(case: str, layout: str) -> float:
    nonzeros, bandwidth, iterations = PAPER_CASES[case]
    began = time.monotonic()
    summary("sim", "gmres", "--platform", "lifc", "--nodes", 6, *layout.split(), "-n", 90000000,
            "--nonzeros", nonzeros, "--bandwidth", bandwidth, "--iterations", iterations,
            "--exchange", "full", "--overlap", "off")
    return time.monotonic() - began


def main() -> None:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    print(f"GMRES(16) with Jacobi on laplace2d:{SIDE}, {ITERATIONS} iterations; "
          f"the best of {ROUNDS} runs each")
    targets = Targets()
    for ranks in (1, 2):
        against_petsc(targets, ranks)
    seconds, case = max((simulation_seconds(case, layout), case)
                        for case in PAPER_CASES for layout in PAPER_LAYOUTS)
    targets.at_most("seconds to simulate the slowest case of 90 million rows", seconds, 1, case)
    targets.finish()


if __name__ == "__main__":
    main()
