/* Where Cholesky's tiles lie: on which rank, and in which panel. */
#ifndef TL_WORKLOADS_CHOLESKY_LAYOUT_H
#define TL_WORKLOADS_CHOLESKY_LAYOUT_H

#include "workloads/cholesky/cholesky.h"

/* Fills in `owners`. Fails if the distribute policy names a rank that does not exist. */
bool tl_cholesky_distribute(tl_cholesky *problem, const tl_setup *setup, tl_error *error);

/* Fills in the panels: one, unless the schedule is `panel`. */
void tl_cholesky_cut_panels(tl_cholesky *problem, const tl_setup *setup);

#endif
