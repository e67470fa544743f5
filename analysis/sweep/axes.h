/* The axes of an experiment: each option that it sets, with its values. */
#ifndef TL_ANALYSIS_SWEEP_AXES_H
#define TL_ANALYSIS_SWEEP_AXES_H

#include "base/memory.h"
#include "base/options.h"

typedef struct tl_sweep_axis {
    const tl_option *option;
    const char *pair_key; /* the KEY of --set or --param; else NULL */
    json_t *values;       /* strings; at least one */
    size_t leader;        /* the first of the axes that it is zipped with; else its own index */
    size_t at;            /* the current value */
} tl_sweep_axis;

typedef TL_ARRAY(tl_sweep_axis) tl_sweep_axes;

/* The experiment must outlive the axes, which must be freed even after a failure. */
bool tl_sweep_axes_read(const json_t *experiment, tl_sweep_axes *axes, tl_error *error);
void tl_sweep_axes_free(tl_sweep_axes *axes);

const char *tl_sweep_axis_name(const tl_sweep_axis *axis);
double tl_sweep_axes_combinations(const tl_sweep_axes *axes);

/* Steps to the next combination, the last axis fastest; false, and back at the first, at the end.
 */
bool tl_sweep_axes_advance(tl_sweep_axes *axes);

/* Appends, as strings, the values of a scalar, an array, or a text that holds a list. */
bool tl_expand_value(const json_t *value, bool ranges, json_t *values, tl_error *error);

#endif
