#include "analysis/sweep/values.h"

#include "base/decimal.h"
#include "base/memory.h"
#include "base/units.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct range {
    const char *unit; /* the first value's, in which all are given */
    double first, last, step;
    bool multiplies;
} range;

/* Reads a quantity as a multiple of `unit`, which may differ from its own: 2GiB is 2048 MiB. */
static bool parse_in_unit(const char *text, const char *unit, double *value)
{
    char *own_unit = NULL;
    *value = strtod(text, &own_unit);
    if (own_unit != text && strcmp(own_unit, unit) == 0)
        return isfinite(*value);
    char *const one = tl_format("1%s", unit);
    bool parsed = false;
    for (tl_unit kind = TL_UNIT_BYTES; !parsed && kind <= TL_UNIT_FLOPS_PER_SECOND; kind++) {
        double scale = 1;
        tl_error ignored;
        parsed = tl_parse_quantity(one, kind, &scale, &ignored) &&
                 tl_parse_quantity(text, kind, value, &ignored);
        *value /= scale;
    }
    free(one);
    return parsed;
}

static bool parse_range(char *text, range *parsed)
{
    const char *const first = text;
    strsep(&text, ":");
    const char *const last = strsep(&text, ":");
    char *unit = NULL;
    *parsed = (range){.first = strtod(first, &unit), .step = 1};
    parsed->unit = unit;
    parsed->multiplies = text && (*text == 'x' || *text == '*');
    if (!last || !isfinite(parsed->first) || !parse_in_unit(last, unit, &parsed->last) ||
        parsed->last < parsed->first)
        return false;
    if (!text)
        return true;
    if (parsed->multiplies)
        return parse_in_unit(text + 1, "", &parsed->step) && parsed->step > 1 && parsed->first > 0;
    return parse_in_unit(text, unit, &parsed->step) && parsed->step > 0;
}

static bool expand_range(const char *item, json_t *values, tl_error *error)
{
    char *const copy = tl_copy_string(item);
    range span;
    bool expanded = parse_range(copy, &span) ||
                    TL_FAIL(error, TL_EXIT_USAGE,
                            "'%s' is not a range; write FIRST:LAST[:STEP], rising, as in "
                            "2GiB:8GiB:2GiB or 1:16:x2",
                            item);
    for (int32_t i = 0; expanded; i++) {
        const double value =
            span.multiplies ? span.first * pow(span.step, i) : span.first + span.step * i;
        if (value > span.last + 1e-12 * fabs(span.last))
            break;
        json_array_append_new(values, json_sprintf("%.14g%s", value, span.unit));
        if (json_array_size(values) > TL_SWEEP_MAX_RUNS)
            expanded =
                TL_FAIL(error, TL_EXIT_USAGE, "'%s' has more than %d values; give it a larger step",
                        item, TL_SWEEP_MAX_RUNS);
    }
    free(copy);
    return expanded;
}

/* Copies the next item without the blanks around it, and returns what follows its comma. */
static const char *take_item(const char *list, char *item)
{
    size_t length = 0;
    for (list += strspn(list, " \t"); *list && *list != ','; list++) {
        if (list[0] == '\\' && list[1] == ',')
            list++;
        item[length++] = *list;
    }
    while (length > 0 && isblank((unsigned char)item[length - 1]))
        length--;
    item[length] = '\0';
    return *list ? list + 1 : NULL;
}

/* As in 1,5GiB. A bare 0 is a value in any unit. */
static bool has_decimal_comma(const char *item, const char *next)
{
    static const char digits[] = "0123456789";
    const size_t whole = strspn(item, digits);
    if (!next || whole == 0 || whole > 3 || item[whole] != '\0' || item[0] == '0')
        return false;
    const char *const unit = next + strspn(next, digits);
    const char first = *tl_skip_blanks(unit);
    const bool exponent =
        (first == 'e' || first == 'E') && unit[1] && strchr("+-0123456789", unit[1]);
    return unit > next && !exponent && (isalpha((unsigned char)first) || first & 0x80);
}

bool tl_expand_list(const char *list, bool ranges, json_t *values, tl_error *error)
{
    char *const item = tl_allocate(strlen(list) + 1, 1);
    bool expanded = true;
    for (const char *rest = list; expanded && rest;) {
        const bool is_first = rest == list;
        rest = take_item(rest, item);
        if (item[0] == '\0')
            expanded =
                TL_FAIL(error, TL_EXIT_USAGE,
                        "'%s' has an empty item; write a list as a,b,c without blanks", list);
        else if (ranges && !is_first && item[0] == '0' && isdigit((unsigned char)item[1]))
            expanded =
                TL_FAIL(error, TL_EXIT_USAGE,
                        "commas separate the values of '%s'; write numbers without them", list);
        else if (ranges && has_decimal_comma(item, rest))
            expanded =
                TL_FAIL(error, TL_EXIT_USAGE,
                        "commas separate the values of '%.200s'; write a decimal point, or give "
                        "%s its unit",
                        list, item);
        else if (json_array_size(values) >= TL_SWEEP_MAX_RUNS)
            expanded = TL_FAIL(error, TL_EXIT_USAGE, "the list is over the limit of %d values",
                               TL_SWEEP_MAX_RUNS);
        else if (ranges && isdigit((unsigned char)item[0]) && strchr(item, ':'))
            expanded = expand_range(item, values, error);
        else if (json_array_append_new(values, json_string(item)) != 0)
            expanded = TL_FAIL(error, TL_EXIT_USAGE, "'%s' is not UTF-8", item);
    }
    free(item);
    return expanded;
}
