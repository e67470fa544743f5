/* PETSc's GMRES(16) with Jacobi on the five-point Laplacian, from b = 1 and x = 0.
 *
 *   petsc_peer SIDE ITERATIONS mgs|cgs|cgs2
 *
 * Prints the seconds of a solve, after one that warms up, and the preconditioned residual's norm.
 */
#include "bench/peer.h"

#include <petscksp.h>
#include <string.h>

static void check(PetscErrorCode code)
{
    if (code != 0)
        MPI_Abort(PETSC_COMM_WORLD, 1);
}

static Mat laplacian(PetscInt side)
{
    const PetscInt n = side * side;
    Mat matrix;
    PetscInt begin, end;
    check(MatCreateAIJ(PETSC_COMM_WORLD, PETSC_DECIDE, PETSC_DECIDE, n, n, 5, NULL, 2, NULL,
                       &matrix));
    check(MatGetOwnershipRange(matrix, &begin, &end));
    for (PetscInt row = begin; row < end; row++) {
        /* PETSc skips negative columns. */
        const PetscInt columns[] = {row - side, row % side > 0 ? row - 1 : -1, row,
                                    row % side < side - 1 ? row + 1 : -1,
                                    row + side < n ? row + side : -1};
        const PetscScalar values[] = {-1, -1, 4, -1, -1};
        check(MatSetValues(matrix, 1, &row, 5, columns, values, INSERT_VALUES));
    }
    check(MatAssemblyBegin(matrix, MAT_FINAL_ASSEMBLY));
    check(MatAssemblyEnd(matrix, MAT_FINAL_ASSEMBLY));
    return matrix;
}

static KSP solver_for(Mat matrix, PetscInt iterations, const char *ortho)
{
    KSP solver;
    PC preconditioner;
    check(KSPCreate(PETSC_COMM_WORLD, &solver));
    check(KSPSetOperators(solver, matrix, matrix));
    check(KSPSetType(solver, KSPGMRES));
    check(KSPGMRESSetRestart(solver, 16));
    check(KSPGetPC(solver, &preconditioner));
    check(PCSetType(preconditioner, PCJACOBI));
    check(KSPSetTolerances(solver, 0, 0, PETSC_DEFAULT, iterations));
    if (strcmp(ortho, "mgs") == 0)
        check(KSPGMRESSetOrthogonalization(solver, KSPGMRESModifiedGramSchmidtOrthogonalization));
    check(KSPGMRESSetCGSRefinementType(solver, strcmp(ortho, "cgs2") == 0
                                                   ? KSP_GMRES_CGS_REFINE_ALWAYS
                                                   : KSP_GMRES_CGS_REFINE_NEVER));
    return solver;
}

int main(int count, char **arguments)
{
    if (count != 4)
        return 2;
    check(PetscInitializeNoArguments());
    Mat matrix = laplacian(peer_integer(arguments[1]));
    KSP solver = solver_for(matrix, peer_integer(arguments[2]), arguments[3]);
    Vec x, b, residual;
    check(MatCreateVecs(matrix, &x, &b));
    check(VecDuplicate(b, &residual));
    check(VecSet(b, 1));
    check(KSPSolve(solver, b, x));

    MPI_Barrier(PETSC_COMM_WORLD);
    const double began = tl_monotonic_seconds();
    check(KSPSolve(solver, b, x));
    const double seconds = tl_monotonic_seconds() - began;

    PetscReal norm;
    check(MatMult(matrix, x, residual));
    check(VecAXPY(residual, -1, b));
    check(VecNorm(residual, NORM_2, &norm));
    check(PetscPrintf(PETSC_COMM_WORLD, "%.9g %.17g\n", seconds, norm / 4));
    check(KSPDestroy(&solver));
    check(MatDestroy(&matrix));
    check(VecDestroy(&x));
    check(VecDestroy(&b));
    check(VecDestroy(&residual));
    return PetscFinalize();
}
