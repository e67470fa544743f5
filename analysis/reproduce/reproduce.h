/* Runs the papers' experiments as sweeps and judges their checks (docs/papers.md). */
#ifndef TL_ANALYSIS_REPRODUCE_REPRODUCE_H
#define TL_ANALYSIS_REPRODUCE_REPRODUCE_H

#include "analysis/sweep/sweep.h"

/* `experiments` comes from catalogue.h; each gets a folder of its name inside the setup's. Rank 0
 * appends the lines of verdict.h and writes the files of comparison.h. A figure that cannot be
 * drawn is reported and, like a failed run or an unexplained miss, raises *status. */
bool tl_reproduce(const json_t *experiments, const tl_sweep_setup *setup, json_t *lines,
                  tl_exit_status *status, tl_error *error);

#endif
