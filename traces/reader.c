#include "traces/reader.h"

#include "base/memory.h"
#include "base/text_input.h"
#include "traces/decode.h"
#include "traces/summary.h"

#include <stdlib.h>
#include <string.h>

struct tl_trace_reader {
    char *path;
    tl_text_input *input;
    tl_line line;
    int64_t line_number;
    json_t *header, *summary;
    tl_decoded_line decoded;
};

bool tl_check_format(const json_t *object, tl_error *error)
{
    const double format = tl_summary_number(object, "format");
    if (format > TL_FORMAT)
        return TL_FAIL(error, TL_EXIT_USAGE,
                       "format %g is newer than this tilelab, which reads format %d; update it",
                       format, TL_FORMAT);
    if (format != TL_FORMAT)
        return TL_FAIL(error, TL_EXIT_USAGE, "\"format\" is missing or wrong; it must be %d",
                       TL_FORMAT);
    return true;
}

static bool decode_object(const tl_trace_reader *reader, json_t **object, tl_error *error)
{
    json_error_t problem;
    *object = json_loadb(reader->line.text, reader->line.length, 0, &problem);
    return *object || TL_FAIL(error, TL_EXIT_USAGE, "not JSON: %s", problem.text);
}

/* Leaves *event NULL for the header, the summary and events of an unknown type. */
static bool decode_line(tl_trace_reader *reader, const tl_event **event, tl_error *error)
{
    const bool decoded = tl_decode_line(reader->line.text, &reader->decoded, error);
    const tl_span type = reader->decoded.type;
    if (!reader->header && !tl_span_equals(type, "header"))
        return TL_FAIL(error, TL_EXIT_USAGE,
                       "not a trace, which starts with a header; record one with --trace FILE");
    if (!reader->decoded.is_whole && !reader->line.terminated)
        return TL_FAIL(error, TL_EXIT_USAGE,
                       "the trace is cut short within this line; record it again");
    if (!decoded)
        return false;
    if (!reader->header)
        return decode_object(reader, &reader->header, error) &&
               tl_check_format(reader->header, error);
    if (reader->summary || tl_span_equals(type, "header"))
        return TL_FAIL(
            error, TL_EXIT_USAGE,
            "a trace holds one run and ends with its summary; are two files joined here?");
    if (tl_span_equals(type, "summary"))
        return decode_object(reader, &reader->summary, error);
    *event = reader->decoded.is_event ? &reader->decoded.event : NULL;
    return true;
}

/* Reads and decodes a line; line.text is NULL at the end of the file. */
static bool advance(tl_trace_reader *reader, const tl_event **event, tl_error *error)
{
    *event = NULL;
    if (!tl_text_input_read(reader->input, &reader->line, error))
        return false;
    const char *const text = reader->line.text;
    if (!text && !reader->header)
        return TL_FAIL(error, TL_EXIT_USAGE, "%s is empty; record a trace with --trace FILE",
                       reader->path);
    if (!text && !reader->summary)
        return TL_FAIL(error, TL_EXIT_USAGE,
                       "%s:%lld: the trace is cut short after this line, before its summary; "
                       "record it again",
                       reader->path, (long long)reader->line_number);
    if (!text || text[strspn(text, " \t")] == '\0')
        return true;
    reader->line_number = reader->line.number;
    if (decode_line(reader, event, error))
        return true;
    tl_error_prefix(error, "%s:%lld", reader->path, (long long)reader->line_number);
    return false;
}

bool tl_trace_open(const char *path, tl_trace_reader **reader, tl_error *error)
{
    tl_trace_reader *const opened = tl_allocate(1, sizeof *opened);
    opened->path = tl_copy_string(path);
    const tl_event *none = NULL;
    bool read = tl_text_input_open(path, &opened->input, error);
    while (read && !opened->header)
        read = advance(opened, &none, error);
    if (!read) {
        tl_trace_close(opened);
        return false;
    }
    *reader = opened;
    return true;
}

bool tl_trace_read(tl_trace_reader *reader, const tl_event **event, tl_error *error)
{
    do {
        if (!advance(reader, event, error))
            return false;
    } while (!*event && reader->line.text);
    return true;
}

void tl_trace_close(tl_trace_reader *reader)
{
    if (reader->input)
        tl_text_input_close(reader->input);
    json_decref(reader->header);
    json_decref(reader->summary);
    free(reader->path);
    free(reader);
}

int64_t tl_trace_reader_line(const tl_trace_reader *reader)
{
    return reader->line_number;
}

json_t *tl_trace_reader_header(const tl_trace_reader *reader)
{
    return reader->header;
}

json_t *tl_trace_reader_summary(const tl_trace_reader *reader)
{
    return reader->summary;
}
