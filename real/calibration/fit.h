/* From the times of tasks to a processor's kernel models, overhead and spread. */
#ifndef TL_REAL_CALIBRATION_FIT_H
#define TL_REAL_CALIBRATION_FIT_H

#include "real/calibration/timings.h"

/* Adds the keys under `section`, "cpu" or "gpu". `bandwidth` is the memory bandwidth that the model
 * gives one such worker. It reorders the timings, and cuts their spikes. */
void tl_fit_processor(tl_timings *timings, const char *section, double bandwidth, json_t *draft);

#endif
