/* What the fuzz targets share. */
#ifndef TL_TESTS_FUZZ_INPUT_H
#define TL_TESTS_FUZZ_INPUT_H

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count);

/* The path of a file in memory that holds the bytes until the next call. */
const char *fuzz_file(const uint8_t *bytes, size_t count);

#endif
