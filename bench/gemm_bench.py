"""Our own GEMM kernels on one core, beside the plain loops and OpenBLAS."""

import tempfile
from functools import partial

from harness import BUILD, TILELAB, Targets, best_in_turns, output_of

ORDER = 1024
ROUNDS = 5
KERNELS = ("plain", "hpinner", "houter", "blas")


def gflops(cache: str, kernel: str, precision: str, form: str) -> float:
    return float(output_of([BUILD / "bench" / "gemm_rate", kernel, precision, ORDER, form],
                           {"XDG_CACHE_HOME": cache, "OPENBLAS_NUM_THREADS": "1"}))


def main() -> None:
    targets = Targets()
    with tempfile.TemporaryDirectory() as cache:  # leaves the user's own tuning alone
        output_of([TILELAB, "tune"], {"XDG_CACHE_HOME": cache})
        for precision, form in (("double", "nn"), ("double", "nt"), ("single", "nn")):
            plain, hpinner, houter, blas = best_in_turns(ROUNDS, *(
                partial(gflops, cache, kernel, precision, form) for kernel in KERNELS))
            what = f"GEMM {precision} {form} at {ORDER}: houter over"
            targets.at_least(f"{what} plain", houter / plain, 2,
                             f"{houter:.1f} and {plain:.1f} Gflop/s; hpinner {hpinner:.1f}")
            targets.at_least(f"{what} OpenBLAS", houter / blas, 0.85,
                             f"{houter:.1f} and {blas:.1f} Gflop/s")
    targets.finish()


if __name__ == "__main__":
    main()
