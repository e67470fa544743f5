#include "base/units.h"

#include "base/decimal.h"
#include "base/memory.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static const struct {
    const char *what, *symbol;
} kinds[] = {
    [TL_UNIT_NONE] = {"a number", ""},
    [TL_UNIT_BYTES] = {"a size such as 5GiB or 512MB", "B"},
    [TL_UNIT_BYTES_PER_SECOND] = {"a bandwidth such as 8GB/s or 56Gb/s", "B/s"},
    [TL_UNIT_SECONDS] = {"a time such as 10us or 1.5ms", "s"},
    [TL_UNIT_FLOPS_PER_SECOND] = {"a rate such as 1.2Tflop/s", "flop/s"},
};

/* The ways to write each unit after its prefix, in any letter case. */
static const struct spelling {
    tl_unit unit;
    const char *text;
    double per_base_unit;
} spellings[] = {
    {TL_UNIT_BYTES, "B", 1},
    {TL_UNIT_BYTES, "byte", 1},
    {TL_UNIT_BYTES, "bytes", 1},
    {TL_UNIT_BYTES_PER_SECOND, "B/s", 1},
    {TL_UNIT_BYTES_PER_SECOND, "Bps", 1},
    {TL_UNIT_BYTES_PER_SECOND, "byte/s", 1},
    {TL_UNIT_BYTES_PER_SECOND, "bytes/s", 1},
    {TL_UNIT_BYTES_PER_SECOND, "bit/s", 8},
    {TL_UNIT_BYTES_PER_SECOND, "bits/s", 8},
    {TL_UNIT_SECONDS, "s", 1},
    {TL_UNIT_SECONDS, "ms", 1e3},
    {TL_UNIT_SECONDS, "us", 1e6},
    {TL_UNIT_SECONDS, "\u00b5s", 1e6}, /* the micro sign */
    {TL_UNIT_SECONDS, "\u03bcs", 1e6}, /* the Greek letter */
    {TL_UNIT_SECONDS, "ns", 1e9},
    {TL_UNIT_FLOPS_PER_SECOND, "flop/s", 1},
    {TL_UNIT_FLOPS_PER_SECOND, "flops/s", 1},
    {TL_UNIT_FLOPS_PER_SECOND, "flops", 1},
};

static const char large_prefixes[] = "kMGTPE";

/* Returns what follows k, M, Gi and the like. */
static const char *scan_prefix(const char *symbol, double *factor)
{
    *factor = 1;
    for (int i = 0; large_prefixes[i]; i++) {
        if (strncasecmp(symbol, &large_prefixes[i], 1) != 0)
            continue;
        const bool binary = symbol[1] == 'i' || symbol[1] == 'I';
        *factor = pow(binary ? 1024 : 1000, i + 1);
        return symbol + 1 + binary;
    }
    return symbol;
}

static const struct spelling *find_spelling(tl_unit unit, const char *text)
{
    for (size_t i = 0; i < TL_COUNT_OF(spellings); i++)
        if (spellings[i].unit == unit && strcasecmp(spellings[i].text, text) == 0)
            return &spellings[i];
    return NULL;
}

static bool apply_symbol(const char *text, const char *symbol, tl_unit unit, double *value,
                         tl_error *error)
{
    double factor = 1;
    const char *const base = unit == TL_UNIT_SECONDS ? symbol : scan_prefix(symbol, &factor);
    const char letter = (char)toupper((unsigned char)*symbol);
    if (!*base && unit == TL_UNIT_BYTES)
        return TL_FAIL(error, TL_EXIT_USAGE,
                       "the unit of '%s' is ambiguous; write %cB for powers of 1000 or %ciB for "
                       "powers of 1024",
                       text, letter, letter);
    const struct spelling *const spelling = find_spelling(unit, base);
    if (!spelling)
        return TL_FAIL(error, TL_EXIT_USAGE, "'%s' is not %s", text, kinds[unit].what);

    /* Gb/s is bits, but in gb/s the case tells nothing. */
    const bool small_b = unit == TL_UNIT_BYTES_PER_SECOND && *base == 'b' && *spelling->text == 'B';
    if (small_b && letter != *symbol)
        return TL_FAIL(error, TL_EXIT_USAGE,
                       "'%s' could be bits or bytes; write GB/s for bytes or Gb/s for bits", text);
    *value = *value * factor / (small_b ? 8 : spelling->per_base_unit);
    return true;
}

/* Leaves out blanks, and the no-break spaces that come with a figure pasted from a paper. */
static bool copy_symbol(const char *text, char *symbol, size_t room)
{
    size_t length = 0;
    while (*text && length + 1 < room) {
        if (tl_is_blank(*text))
            text++;
        else if (strncmp(text, "\u00a0", 2) == 0)
            text += 2;
        else if (strncmp(text, "\u202f", 3) == 0)
            text += 3;
        else
            symbol[length++] = *text++;
    }
    symbol[length] = '\0';
    return !*text;
}

bool tl_parse_quantity(const char *text, tl_unit unit, double *value, tl_error *error)
{
    const char *const end = tl_scan_decimal(tl_skip_blanks(text), value);
    if (end && end[0] == ',' && tl_is_digit(end[1]))
        return TL_FAIL(error, TL_EXIT_USAGE,
                       "the comma in '%s' is ambiguous; write one number, with a point for "
                       "decimals and nothing between thousands",
                       text);
    char symbol[16];
    if (!end || !copy_symbol(end, symbol, sizeof symbol))
        return TL_FAIL(error, TL_EXIT_USAGE, "'%s' is not %s", text, kinds[unit].what);
    if (*symbol && !apply_symbol(text, symbol, unit, value, error))
        return false;
    if (!isfinite(*value))
        return TL_FAIL(error, TL_EXIT_USAGE, "'%s' is too large", text);
    return true;
}

tl_quantity_text tl_format_quantity(double value, tl_unit unit)
{
    static const char *const prefixes[] = {"n", "u", "m", "", "k", "M", "G", "T", "P", "E"};
    enum {
        NO_PREFIX = 3
    };
    const int lowest = unit == TL_UNIT_SECONDS ? 0 : NO_PREFIX;
    const int highest = unit == TL_UNIT_SECONDS ? NO_PREFIX : (int)TL_COUNT_OF(prefixes) - 1;
    int prefix = NO_PREFIX;
    for (; isfinite(value) && fabs(value) >= 999.5 && prefix < highest; prefix++)
        value /= 1000;
    for (; value != 0 && fabs(value) < 0.9995 && prefix > lowest; prefix--)
        value *= 1000;

    tl_quantity_text result;
    const int digits = fabs(value) >= 999.5 ? 1 + (int)fmin(log10(fabs(value) + 0.5), 8) : 3;
    const bool bare = unit == TL_UNIT_NONE && prefix == NO_PREFIX;
    snprintf(result.text, sizeof result.text, "%.*g%s%s%s", digits, value, bare ? "" : " ",
             prefixes[prefix], kinds[unit].symbol);
    return result;
}

tl_quantity_text tl_format_size(double bytes)
{
    static const char *const symbols[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    size_t symbol = 0;
    double amount = ceil(bytes);
    /* A larger prefix is taken where it is exact, or where the figure would be too long. */
    while (symbol + 1 < TL_COUNT_OF(symbols) && amount >= 1024 &&
           (amount >= 10000 || fmod(amount, 1024) == 0)) {
        amount /= 1024;
        symbol++;
    }
    amount = amount < 100 ? ceil(amount * 10) / 10 : ceil(amount);
    tl_quantity_text result;
    snprintf(result.text, sizeof result.text, "%.6g%s", amount, symbols[symbol]);
    return result;
}
