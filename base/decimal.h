/* Decimal numbers, read the same way in every locale. */
#ifndef TL_BASE_DECIMAL_H
#define TL_BASE_DECIMAL_H

#include <stdbool.h>

static inline bool tl_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool tl_is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static inline const char *tl_skip_blanks(const char *text)
{
    while (tl_is_blank(*text))
        text++;
    return text;
}

/* Reads the number at the start of `text`, rounded as strtod rounds it, and returns its end; NULL
 * if there is none. The exponent may be Fortran's (1.0D+00). Words such as "nan" and hexadecimal
 * are not numbers here, but a number that is too large gives an infinity. */
const char *tl_scan_decimal(const char *text, double *value);

#endif
