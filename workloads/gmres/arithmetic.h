/* GMRES's passes over a part's rows, on one core. Real runs and the simulator's solve on the host
 * share them, so that both take the same steps. */
#ifndef TL_WORKLOADS_GMRES_ARITHMETIC_H
#define TL_WORKLOADS_GMRES_ARITHMETIC_H

#include "workloads/gmres/blocks.h"

/* target = A source, less b unless that is NULL. */
void tl_gmres_multiply(const tl_gmres_csr *matrix, const double *source, const double *b,
                       double *target);

void tl_gmres_run_sweep(const tl_gmres_sweep *sweep, void *const *operands, int64_t rows);

#endif
