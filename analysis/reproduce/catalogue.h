/* The papers' experiments, which experiments.mk compiles in, and the choice among them. */
#ifndef TL_ANALYSIS_REPRODUCE_CATALOGUE_H
#define TL_ANALYSIS_REPRODUCE_CATALOGUE_H

#include "base/error.h"

#include <jansson.h>

/* Adds experiments to the object `chosen`, by name, with their checks and figures found valid.
 * `wanted` is a paper, one of its experiments, a file, or NULL for all papers. A paper's
 * experiments that are marked "on-request" are left out, with a note, unless `everything`. */
bool tl_catalogue_choose(const char *wanted, bool everything, json_t *chosen, tl_error *error);

#endif
