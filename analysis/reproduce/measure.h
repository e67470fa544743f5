/* The simulated figure that a case of a check names, from an experiment's results. */
#ifndef TL_ANALYSIS_REPRODUCE_MEASURE_H
#define TL_ANALYSIS_REPRODUCE_MEASURE_H

#include "base/error.h"

#include <jansson.h>

typedef struct tl_measure {
    double value;      /* NAN if a run that it needs has failed */
    const json_t *row; /* the run that "where" and "pick" chose */
} tl_measure;

/* Fails if the case names a figure or a run that the results lack, or is ambiguous. */
bool tl_measure_case(const json_t *one_case, const json_t *rows, tl_measure *measure,
                     tl_error *error);

/* Gives each row that has a trace the figures cpu_share_of_KERNEL: of that kernel's tasks, the
 * share that ran on CPUs. */
bool tl_add_cpu_shares(const json_t *rows, tl_error *error);

#endif
