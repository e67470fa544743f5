/* Quantities with units: 5GiB, 8GB/s, 56Gb/s, 10us, 1.2Tflop/s. */
#ifndef TL_BASE_UNITS_H
#define TL_BASE_UNITS_H

#include "base/error.h"

typedef enum tl_unit {
    TL_UNIT_NONE,
    TL_UNIT_BYTES,
    TL_UNIT_BYTES_PER_SECOND,
    TL_UNIT_SECONDS,
    TL_UNIT_FLOPS_PER_SECOND,
} tl_unit;

/* Reads a finite quantity into its base unit. The caller puts the place before the error. */
bool tl_parse_quantity(const char *text, tl_unit unit, double *value, tl_error *error);

/* Returned by value so that it can stand in an argument list: tl_format_size(bytes).text */
typedef struct tl_quantity_text {
    char text[32];
} tl_quantity_text;

/* Three or four digits and a decimal prefix, for people: "12.4 GB", "3.1 ms". */
tl_quantity_text tl_format_quantity(double value, tl_unit unit);

/* A size with a binary prefix as a flag takes it, rounded up if need be: "24MiB". */
tl_quantity_text tl_format_size(double bytes);

#endif
