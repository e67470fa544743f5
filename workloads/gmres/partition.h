/* Chooses how many parts a rank has, and which rows go in each. */
#ifndef TL_WORKLOADS_GMRES_PARTITION_H
#define TL_WORKLOADS_GMRES_PARTITION_H

#include "workloads/gmres/gmres.h"

/* Sets the problem's layout and `resident`, and may widen its panels; with METIS it also renumbers
 * the matrix's rows. `tile` is the most rows of a part, or 0 for what suits the workers and the
 * devices' memory. */
bool tl_gmres_partition(tl_gmres *problem, const tl_setup *setup, int64_t tile, bool metis,
                        tl_error *error);

#endif
