#include "workloads/hpl/dat.h"

#include "base/text_input.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    UNUSED_FIRST_LINES = 4, /* a title, and where HPL writes its results */
    QUOTED_CHARACTERS = 24,
};

static const char *const blanks = " \t\v\f";

typedef struct reader {
    const char *path;
    tl_text_input *input;
    long long line;
    const char *rest; /* of the line, from its next word on */
    tl_error *error;
} reader;

static bool next_line(reader *self, const char *what)
{
    tl_line line;
    if (!tl_text_input_read(self->input, &line, self->error))
        return false;
    self->line++;
    if (!line.text)
        return TL_FAIL(self->error, TL_EXIT_USAGE,
                       "%s:%lld: the file ends where %s should be; an HPL.dat needs its first 13 "
                       "lines",
                       self->path, self->line, what);
    self->rest = line.text + strspn(line.text, blanks);
    return true;
}

static bool refuse(const reader *self, const char *what, const char *expected)
{
    int length = 0;
    while (length < QUOTED_CHARACTERS && isgraph((unsigned char)self->rest[length]))
        length++;
    return TL_FAIL(self->error, TL_EXIT_USAGE,
                   "%s:%lld: expected %s, %s, but found '%.*s'; HPL.dat is read by line position",
                   self->path, self->line, what, expected, length, self->rest);
}

/* Letters may follow the digits, as in "900Ns". But HPL would misread 1e5 or 10,000 in silence. */
static bool read_integer(reader *self, const char *what, long min, long max, int32_t *value)
{
    char *end;
    const long number = strtol(self->rest, &end, 10);
    const bool continues =
        *end && strchr(".,eE", *end) && (isdigit((unsigned char)end[1]) || end[1] == '+');
    if (end == self->rest || continues || number < min || number > max) {
        char expected[64];
        snprintf(expected, sizeof expected, "a whole number from %ld to %ld", min, max);
        return refuse(self, what, expected);
    }
    *value = (int32_t)number;
    end += strcspn(end, blanks);
    self->rest = end + strspn(end, blanks);
    return true;
}

static bool read_count(reader *self, const char *what, int32_t *count)
{
    return next_line(self, what) && read_integer(self, what, 1, TL_DAT_MAX_VALUES, count);
}

static bool read_values(reader *self, const char *name, tl_dat_list *list)
{
    if (!next_line(self, name))
        return false;
    for (int32_t index = 0; index < list->count; index++) {
        char what[64];
        snprintf(what, sizeof what, "value %d of the %d %s", index + 1, list->count, name);
        if (!read_integer(self, what, 1, INT32_MAX, &list->values[index]))
            return false;
    }
    return true;
}

static bool read_threshold(reader *self, double *threshold)
{
    if (!next_line(self, "the threshold"))
        return false;
    char *end;
    *threshold = strtod(self->rest, &end);
    return (end != self->rest && isfinite(*threshold)) || refuse(self, "the threshold", "a number");
}

static bool read_lines(reader *self, tl_hpl_dat *dat)
{
    for (int line = 0; line < UNUSED_FIRST_LINES; line++)
        if (!next_line(self, "the heading"))
            return false;
    int32_t pmap = 0;
    if (!read_count(self, "the number of Ns", &dat->orders.count) ||
        !read_values(self, "Ns", &dat->orders) ||
        !read_count(self, "the number of NBs", &dat->tiles.count) ||
        !read_values(self, "NBs", &dat->tiles) || !next_line(self, "PMAP") ||
        !read_integer(self, "PMAP", 0, 1, &pmap) ||
        !read_count(self, "the number of grids", &dat->grid_rows.count))
        return false;
    dat->ranks_by_columns = pmap == 1;
    dat->grid_columns.count = dat->grid_rows.count;
    return read_values(self, "Ps", &dat->grid_rows) &&
           read_values(self, "Qs", &dat->grid_columns) && read_threshold(self, &dat->threshold);
}

bool tl_hpl_dat_read(const char *path, tl_hpl_dat *dat, tl_error *error)
{
    reader self = {path, .error = error};
    *dat = (tl_hpl_dat){0};
    if (!tl_text_input_open(path, &self.input, error))
        return false;
    const bool ok = read_lines(&self, dat);
    tl_text_input_close(self.input);
    return ok;
}
