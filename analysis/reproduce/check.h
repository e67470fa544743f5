/* An experiment's "checks": what a paper published or claimed, as data (docs/papers.md). */
#ifndef TL_ANALYSIS_REPRODUCE_CHECK_H
#define TL_ANALYSIS_REPRODUCE_CHECK_H

#include "base/error.h"

#include <jansson.h>

/* `checks` may be NULL. Finds all that can be wrong with them before there are results. */
bool tl_checks_validate(const json_t *checks, tl_error *error);

/* A check without "cases" is its own one case. */
size_t tl_check_case_count(const json_t *check);

/* A new object: the case's keys laid over the check's. */
json_t *tl_check_case(const json_t *check, size_t index);

/* A new object: what the case's figure is divided by, that is, its "over" laid over it. */
json_t *tl_case_divisor(const json_t *one_case);

#endif
