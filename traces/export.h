/* A trace in the formats of other tools (docs/traces.md). Write errors stay on the stream. */
#ifndef TL_TRACES_EXPORT_H
#define TL_TRACES_EXPORT_H

#include "traces/trace.h"

#include <stdio.h>

/* Chrome's JSON trace format, which Perfetto opens. */
void tl_export_perfetto(const tl_trace *trace, FILE *stream);

/* For ViTE and PajeNG. */
void tl_export_paje(const tl_trace *trace, FILE *stream);

/* A row for each event. */
void tl_export_csv(const tl_trace *trace, FILE *stream);

/* The names of `count` of a task's operands from the `first`, with blanks between. */
void tl_export_operands(const tl_trace *trace, const tl_record *task, int32_t first, int32_t count,
                        FILE *stream);

#endif
