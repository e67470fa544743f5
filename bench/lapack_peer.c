/* lapack_peer dpotrf|dgemm N THREADS: the rate of one such call to OpenBLAS. */
#include "bench/peer.h"

#include <cblas.h>
#include <lapacke.h>
#include <string.h>

static double *filled_matrix(int n)
{
    double *const matrix = peer_matrix(n, n);
    for (int64_t column = 0; column < n; column++)
        for (int64_t row = 0; row < n; row++)
            matrix[row + column * n] = peer_entry(n, row, column);
    return matrix;
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    const int n = peer_integer(argv[2]);
    const int is_gemm = strcmp(argv[1], "dgemm") == 0;
    openblas_set_num_threads(peer_integer(argv[3]));
    double *const a = filled_matrix(n);
    double *const c = is_gemm ? filled_matrix(n) : NULL;

    int info = 0;
    const double began = tl_monotonic_seconds();
    if (is_gemm)
        cblas_dgemm(CblasColMajor, CblasNoTrans, CblasTrans, n, n, n, -1, a, n, a, n, 1, c, n);
    else
        info = LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', n, a, n);
    const double seconds = tl_monotonic_seconds() - began;

    printf("%.3f\n", (is_gemm ? 2.0 * n * n * n : peer_cholesky_flops(n)) / seconds * 1e-9);
    free(a);
    free(c);
    return info != 0;
}
