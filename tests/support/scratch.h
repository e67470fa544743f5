/* Files for unit tests, in a folder that is removed when the test program ends. */
#ifndef TL_TESTS_SUPPORT_SCRATCH_H
#define TL_TESTS_SUPPORT_SCRATCH_H

#include <stddef.h>

/* A returned path is valid until the next call. */
const char *scratch_path(const char *name);

/* Writes the file, gzipped if its name ends in .gz. */
const char *scratch_bytes(const char *name, const void *bytes, size_t count);
const char *scratch_text(const char *name, const char *text);

/* Fails the test, showing both, unless `text` holds `part`. */
void assert_mentions(const char *text, const char *part);

#endif
