#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void (*out_of_memory_handler)(size_t bytes);

void tl_on_out_of_memory(void (*handler)(size_t bytes))
{
    out_of_memory_handler = handler;
}

static void *checked(void *memory, size_t bytes)
{
    if (memory)
        return memory;
    if (out_of_memory_handler)
        out_of_memory_handler(bytes);
    abort();
}

void *tl_allocate(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size ? size : 1), count * size);
}

void *tl_grow(void *items, size_t *capacity, size_t needed, size_t size)
{
    if (items && needed <= *capacity)
        return items;
    const size_t grown = *capacity + *capacity / 2 + 4;
    const size_t count = needed > grown ? needed : grown;
    char *const larger = checked(reallocarray(items, count, size), count * size);
    memset(larger + *capacity * size, 0, (count - *capacity) * size);
    *capacity = count;
    return larger;
}

char *tl_copy_string(const char *text)
{
    return checked(strdup(text), strlen(text) + 1);
}

char *tl_format(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return checked(length < 0 ? NULL : text, strlen(format));
}
