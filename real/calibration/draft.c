#include "real/calibration/draft.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void tl_draft_set(json_t *draft, double figure, const char *key_format, ...)
{
    char key[128];
    va_list arguments;
    va_start(arguments, key_format);
    vsnprintf(key, sizeof key, key_format, arguments);
    va_end(arguments);
    char digits[32];
    snprintf(digits, sizeof digits, "%.4g", figure);
    json_object_set_new(draft, key, json_real(strtod(digits, NULL)));
}

bool tl_draft_has(const json_t *draft, const char *key)
{
    const char *other = NULL;
    const json_t *value = NULL;
    json_object_foreach ((json_t *)draft, other, value)
        if (strncmp(other, key, strlen(key)) == 0 && other[strlen(key)] == '.')
            return true;
    return false;
}

void tl_draft_cite(json_t *draft, const char *key, const char *method)
{
    if (!json_object_get(draft, "sources"))
        json_object_set_new(draft, "sources", json_object());
    json_object_set_new(json_object_get(draft, "sources"), key,
                        json_sprintf("measured: %s", method));
}

static int rising(const void *first, const void *second)
{
    const double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

double tl_median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, rising);
    return values[(count - 1) / 2];
}
