/* A sweep's progress line, shown on standard error if that is a terminal. */
#ifndef TL_ANALYSIS_SWEEP_PROGRESS_H
#define TL_ANALYSIS_SWEEP_PROGRESS_H

#include <stddef.h>

/* Seconds from some fixed moment. */
double tl_wall_seconds(void);

/* `timed` of the `done` runs were finished in the last `seconds`. */
void tl_progress_show(size_t done, size_t total, size_t timed, double seconds);

/* Call before printing anything else. */
void tl_progress_clear(void);

#endif
