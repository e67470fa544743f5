#include "traces/csv.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static bool looks_like_formula(const char *text)
{
    char *end = NULL;
    (void)strtod(text, &end);
    const bool is_number = *end == '\0';
    return !is_number && strchr("=+-@\t\r", text[0]);
}

void tl_csv_write_text(FILE *stream, const char *text)
{
    const bool quoted = strpbrk(text, ",\"\r\n");
    if (quoted)
        fputc('"', stream);
    if (looks_like_formula(text))
        fputc('\'', stream);
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', stream);
        fputc(*text, stream);
    }
    if (quoted)
        fputc('"', stream);
}
