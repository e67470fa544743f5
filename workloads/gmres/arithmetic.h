/* GMRES's passes over a part's rows, on one core. Real runs and the simulator's solve on the host
 * share them, so that both take the same steps. */
#ifndef TL_WORKLOADS_GMRES_ARITHMETIC_H
#define TL_WORKLOADS_GMRES_ARITHMETIC_H

#include "workloads/gmres/blocks.h"

/* target = A source, less b unless that is NULL. */
void tl_gmres_multiply(const tl_gmres_csr *matrix, const double *source, const double *b,
                       double *target);

void tl_gmres_run_sweep(const tl_gmres_sweep *sweep, void *const *operands, int64_t rows);

/* A sweep over some of the rows. */

typedef struct tl_gmres_rows {
    int64_t begin, end;
} tl_gmres_rows;

/* A sweep, with its columns found. */
typedef struct tl_gmres_pass {
    double *target; /* or NULL */
    const double *probe, *weights;
    double scale;
    bool backwards;
    int32_t term_count, dot_count;
    const double *terms[TL_GMRES_MAX_RESTART + 1], *dots[TL_GMRES_MAX_RESTART + 1];
} tl_gmres_pass;

void tl_gmres_find_pass(const tl_gmres_sweep *sweep, void *const *panels, int64_t rows,
                        const double *weights, tl_gmres_pass *pass);

/* Adds to the sums. */
void tl_gmres_run_pass(const tl_gmres_pass *pass, tl_gmres_rows rows, double *sums);

#endif
