/* The values of one axis of a sweep. */
#ifndef TL_ANALYSIS_SWEEP_VALUES_H
#define TL_ANALYSIS_SWEEP_VALUES_H

#include "base/error.h"

#include <jansson.h>

enum {
    TL_SWEEP_MAX_RUNS = 20000,
};

/* Appends, as strings, what a comma-separated list stands for; `\,` is a comma within a value.
 * With `ranges`, an item may be FIRST:LAST, FIRST:LAST:STEP or FIRST:LAST:xFACTOR. */
bool tl_expand_list(const char *list, bool ranges, json_t *values, tl_error *error);

#endif
