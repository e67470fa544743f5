/* Reads a trace one event at a time. Keys and event types that it does not know are skipped. */
#ifndef TL_TRACES_READER_H
#define TL_TRACES_READER_H

#include "base/error.h"
#include "traces/event.h"

#include <jansson.h>

typedef struct tl_trace_reader tl_trace_reader;

/* Reads the header. All errors name the file and the line. */
bool tl_trace_open(const char *path, tl_trace_reader **reader, tl_error *error);
void tl_trace_close(tl_trace_reader *reader);

/* The event is valid until the next read, and NULL once the summary has been read. A trace that
 * ends without one is an error. */
bool tl_trace_read(tl_trace_reader *reader, const tl_event **event, tl_error *error);

/* The number of the line read last. */
int64_t tl_trace_reader_line(const tl_trace_reader *reader);

/* Borrowed references; the summary is NULL until it has been read. */
json_t *tl_trace_reader_header(const tl_trace_reader *reader);
json_t *tl_trace_reader_summary(const tl_trace_reader *reader);

/* Fails if a header or a summary is of a format that this version cannot read. */
bool tl_check_format(const json_t *object, tl_error *error);

#endif
