#include "traces/reader.h"

#include "base/decimal.h"
#include "base/memory.h"
#include "base/text_input.h"
#include "traces/fields.h"
#include "traces/format.h"
#include "traces/summary.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef enum field {
    TYPE,
    RANK,
    ON,
    DATA,
    START,
    END,
    BYTES,
    FROM,
    TO,
    KERNEL,
    READS,
    WRITES,
    FLOPS,
    EVICTED,
    TIME,
    TO_RANK,
    OVERWRITES,
    MESSAGES,
    ITERATION,
    NORM,
    FIELD_COUNT,
} field;

static const char *const field_names[FIELD_COUNT] = {
    "type", "rank",    "on",         "data",     "start",     "end",   "bytes",
    "from", "to",      "kernel",     "reads",    "writes",    "flops", "evicted",
    "time", "to_rank", "overwrites", "messages", "iteration", "norm",
};

struct tl_trace_reader {
    char *path;
    tl_text_input *input;
    tl_line line;
    int64_t line_number;
    json_t *header, *summary;
    tl_span fields[FIELD_COUNT];
    /* The line's first fault: noting it here keeps the decoding below straight. */
    field bad_field;
    const char *expected;
    tl_event event;
    char kernel[TL_LONGEST_KERNEL_NAME + 1];
};

static void expect(tl_trace_reader *reader, bool holds, field key, const char *expected)
{
    if (holds || reader->expected)
        return;
    reader->bad_field = key;
    reader->expected = expected;
}

static double parse_number(tl_span span)
{
    if (!span.start)
        return NAN;
    double value = 0;
    return tl_scan_decimal(span.start, &value) == span.start + span.length ? value : NAN;
}

static double get_amount(tl_trace_reader *reader, field key)
{
    const double value = parse_number(reader->fields[key]);
    const bool valid = isfinite(value) && value >= 0;
    expect(reader, valid, key, "a number, 0 or more");
    return valid ? value : 0;
}

static int64_t get_count(tl_trace_reader *reader, field key, double limit)
{
    const double value = parse_number(reader->fields[key]);
    const bool valid = value >= 0 && value <= limit && value == floor(value);
    expect(reader, valid, key, "a whole number, 0 or more and within the limits");
    return valid ? (int64_t)value : 0;
}

/* Reads digits up to `limit`; -1 if there are none, or too many. */
static int64_t take_index(const char **at, int64_t limit)
{
    while (**at == ' ')
        ++*at;
    if (!isdigit((unsigned char)**at))
        return -1;
    int64_t index = 0;
    for (; isdigit((unsigned char)**at) && index <= limit; ++*at)
        index = index * 10 + (**at - '0');
    return index <= limit ? index : -1;
}

/* 0 if it is not of the form "A[3,2]". */
static tl_name parse_name(tl_span value)
{
    const tl_span text = tl_unquote(value);
    if (text.length < 2 || !isalpha((unsigned char)text.start[0]) || text.start[1] != '[')
        return 0;
    const char *at = text.start + 2;
    const int64_t row = take_index(&at, TL_NAME_INDEX_MAX);
    if (row < 0 || *at++ != ',')
        return 0;
    const int64_t column = take_index(&at, TL_NAME_INDEX_MAX);
    if (column < 0 || *at++ != ']' || at != text.start + text.length)
        return 0;
    return tl_name_of(text.start[0], row, column);
}

static tl_name get_data(tl_trace_reader *reader)
{
    const tl_name name = parse_name(reader->fields[DATA]);
    expect(reader, name != 0, DATA, "a name such as \"A[3,2]\"");
    return name;
}

/* The 3 of "gpu3", or -1. */
static int32_t parse_numbered(tl_span value, const char *kind)
{
    const tl_span text = tl_unquote(value);
    if (text.length <= strlen(kind) || strncmp(text.start, kind, strlen(kind)) != 0)
        return -1;
    const char *at = text.start + strlen(kind);
    const int64_t index = take_index(&at, TL_TRACE_MAX_WORKERS - 1);
    return at == text.start + text.length ? (int32_t)index : -1;
}

static int32_t get_device(tl_trace_reader *reader, field key, const char *expected)
{
    const int32_t device = parse_numbered(reader->fields[key], "gpu");
    expect(reader, device >= 0, key, expected);
    return device;
}

static int32_t get_memory(tl_trace_reader *reader, field key)
{
    if (tl_span_equals(reader->fields[key], "\"host\""))
        return TL_HOST;
    return get_device(reader, key, "\"host\" or a device such as \"gpu0\"");
}

/* Adds to the task's operands, and returns how many. */
static int32_t get_operands(tl_trace_reader *reader, field key, tl_task_event *task)
{
    const int32_t first = task->reads + task->writes;
    int32_t count = 0;
    tl_span rest = reader->fields[key];
    for (tl_span item = tl_next_item(&rest); item.start; item = tl_next_item(&rest)) {
        const tl_name name = parse_name(item);
        if (!name || first + count == TL_EVENT_MAX_OPERANDS) {
            rest = (tl_span){0};
            break;
        }
        task->operands[first + count++] = name;
    }
    expect(reader, tl_span_equals(rest, "]"), key, "a short list of names such as [\"A[3,2]\"]");
    return count;
}

static void get_task(tl_trace_reader *reader, tl_task_event *task)
{
    task->worker = parse_numbered(reader->fields[ON], "cpu");
    task->on_device = task->worker < 0;
    if (task->on_device)
        task->worker = get_device(reader, ON, "a worker such as \"gpu0\" or \"cpu3\"");

    const tl_span kernel = tl_unquote(reader->fields[KERNEL]);
    bool plain = kernel.length > 0 && kernel.length < sizeof reader->kernel;
    for (size_t i = 0; plain && i < kernel.length; i++) {
        reader->kernel[i] = kernel.start[i];
        reader->kernel[i + 1] = '\0';
        plain = isalnum((unsigned char)kernel.start[i]) || strchr("_-.+ ", kernel.start[i]);
    }
    expect(reader, plain, KERNEL, "a short name of letters and digits");
    task->kernel = reader->kernel;

    task->reads = get_operands(reader, READS, task);
    task->writes = get_operands(reader, WRITES, task);
    if (reader->fields[OVERWRITES].start)
        task->overwrites = get_operands(reader, OVERWRITES, task);
    task->flops = get_amount(reader, FLOPS);
}

static void get_details(tl_trace_reader *reader, tl_event *event)
{
    const tl_span *const fields = reader->fields;
    switch (event->type) {
    case TL_EVENT_TASK:
        get_task(reader, &event->task);
        break;
    case TL_EVENT_COPY:
        event->copy.from = get_memory(reader, FROM);
        event->copy.to = get_memory(reader, TO);
        expect(reader, event->copy.from != event->copy.to, TO, "another memory than \"from\"");
        break;
    case TL_EVENT_ALLOCATE:
    case TL_EVENT_DROP:
        event->place.device = get_device(reader, ON, "a device such as \"gpu0\"");
        event->place.evicted = tl_span_equals(fields[EVICTED], "true");
        if (event->type == TL_EVENT_DROP && !event->place.evicted)
            expect(reader, tl_span_equals(fields[EVICTED], "false"), EVICTED, "true or false");
        break;
    case TL_EVENT_MESSAGE:
        event->message.to_rank = (int32_t)get_count(reader, TO_RANK, TL_TRACE_MAX_RANKS - 1);
        break;
    case TL_EVENT_REDUCE:
        event->reduce.messages = (int32_t)get_count(reader, MESSAGES, INT32_MAX);
        if (fields[DATA].start && !tl_span_equals(fields[DATA], "null"))
            event->data = get_data(reader);
        break;
    case TL_EVENT_RESIDUAL:
        event->residual.iteration = get_count(reader, ITERATION, INT32_MAX);
        event->residual.norm =
            tl_span_equals(fields[NORM], "null") ? NAN : get_amount(reader, NORM);
        break;
    }
}

static bool decode_event(tl_trace_reader *reader, tl_event_type type, tl_error *error)
{
    tl_event *const event = &reader->event;
    memset(event, 0, sizeof *event);
    event->type = type;
    event->rank = (int32_t)get_count(reader, RANK, TL_TRACE_MAX_RANKS - 1);
    if (tl_event_takes_time(type)) {
        event->start = get_amount(reader, START);
        event->end = get_amount(reader, END);
    } else {
        event->start = event->end = get_amount(reader, TIME);
    }
    const bool names_data = type != TL_EVENT_TASK && type != TL_EVENT_RESIDUAL;
    if (names_data && type != TL_EVENT_REDUCE)
        event->data = get_data(reader);
    if (names_data && type != TL_EVENT_DROP)
        event->bytes = get_count(reader, BYTES, 0x1p53);
    get_details(reader, event);
    if (!reader->expected)
        return true;
    const tl_span found = reader->fields[reader->bad_field];
    return TL_FAIL(error, TL_EXIT_USAGE, "\"%s\" of this %s is %.*s, but must be %s",
                   field_names[reader->bad_field], tl_event_type_name(type),
                   found.start && found.length < 80 ? (int)found.length : 80,
                   found.start ? found.start : "missing", reader->expected);
}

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
    const bool is_object =
        tl_split_fields(reader->line.text, field_names, FIELD_COUNT, reader->fields);
    const tl_span type = tl_unquote(reader->fields[TYPE]);
    if (!reader->header && !tl_span_equals(type, "header"))
        return TL_FAIL(error, TL_EXIT_USAGE,
                       "not a trace, which starts with a header; record one with --trace FILE");
    if (!is_object && !reader->line.terminated)
        return TL_FAIL(error, TL_EXIT_USAGE,
                       "the trace is cut short within this line; record it again");
    if (!is_object || !type.start)
        return TL_FAIL(error, TL_EXIT_USAGE,
                       "not an event, which is a JSON object with a \"type\"");
    if (!reader->header)
        return decode_object(reader, &reader->header, error) &&
               tl_check_format(reader->header, error);
    if (reader->summary || tl_span_equals(type, "header"))
        return TL_FAIL(
            error, TL_EXIT_USAGE,
            "a trace holds one run and ends with its summary; are two files joined here?");
    if (tl_span_equals(type, "summary"))
        return decode_object(reader, &reader->summary, error);
    for (tl_event_type known = TL_EVENT_TASK; known <= TL_EVENT_RESIDUAL; known++) {
        if (tl_span_equals(type, tl_event_type_name(known))) {
            *event = &reader->event;
            return decode_event(reader, known, error);
        }
    }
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
