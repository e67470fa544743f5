/* Allocation for bookkeeping. These never return NULL: on failure they call the handler that main
 * installed. Memory that grows with the user's data is checked against its limit first. */
#ifndef TL_BASE_MEMORY_H
#define TL_BASE_MEMORY_H

#include "base/error.h"

#include <stddef.h>

#define TL_NEVER_NULL __attribute__((returns_nonnull, warn_unused_result))
#define TL_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* The handler reports the failure and ends the process. */
void tl_on_out_of_memory(void (*handler)(size_t bytes));

/* Zeroed; release with free. */
void *tl_allocate(size_t count, size_t size) TL_NEVER_NULL;

/* Returns `items` with room for at least `needed` of them; new room is zeroed. */
void *tl_grow(void *items, size_t *capacity, size_t needed, size_t size) TL_NEVER_NULL;

char *tl_copy_string(const char *text) TL_NEVER_NULL;
char *tl_format(const char *format, ...) TL_PRINTF(1) TL_NEVER_NULL;

/* A growing array, empty when zeroed: TL_ARRAY(int) numbers = {0}; TL_APPEND(numbers, 7); */
#define TL_ARRAY(type)                                                \
    struct {                                                          \
        type *items; /* NOLINT(bugprone-macro-parentheses): a type */ \
        size_t count, capacity;                                       \
    }

/* NOLINTBEGIN(bugprone-sizeof-expression): the items may be pointers */
#define TL_RESERVE(array, needed)                                                             \
    ((size_t)(needed) <= (array).capacity && (array).items                                    \
         ? (void)0                                                                            \
         : (void)((array).items = tl_grow((array).items, &(array).capacity, (size_t)(needed), \
                                          sizeof *(array).items)))
/* NOLINTEND(bugprone-sizeof-expression) */

#define TL_APPEND(array, ...) \
    (TL_RESERVE(array, (array).count + 1), (void)((array).items[(array).count++] = (__VA_ARGS__)))

#endif
