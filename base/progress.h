/* A progress line, shown on standard error if that is a terminal. */
#ifndef TL_BASE_PROGRESS_H
#define TL_BASE_PROGRESS_H

#include <stddef.h>

/* `timed` of the `done` things, named in the plural, were finished in the last `seconds`. */
void tl_progress_show(const char *things, size_t done, size_t total, size_t timed, double seconds);

/* Call before printing anything else. */
void tl_progress_clear(void);

#endif
