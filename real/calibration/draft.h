/* A platform's description while it is being measured: one flat object, by dotted key. */
#ifndef TL_REAL_CALIBRATION_DRAFT_H
#define TL_REAL_CALIBRATION_DRAFT_H

#include "base/error.h"

#include <jansson.h>
#include <stddef.h>

/* Keeps four digits, which is more than any timing here deserves. */
void tl_draft_set(json_t *draft, double figure, const char *key_format, ...) TL_PRINTF(3);

/* Whether there is a figure under `key`. */
bool tl_draft_has(const json_t *draft, const char *key);

/* The figures under `key` were measured by that method. */
void tl_draft_cite(json_t *draft, const char *key, const char *method);

/* Sorts the values, of which there is at least one. */
double tl_median(double *values, size_t count);

#endif
