/* The nearest known name to a misspelt one. */
#ifndef TL_BASE_SUGGEST_H
#define TL_BASE_SUGGEST_H

#include <stddef.h>

/* NULL only if there are no names. */
const char *tl_nearest_name(const char *word, const char *const *names, size_t count);

#endif
