/* A trace with its inputs, held in memory for a replay. */
#ifndef TL_SIM_REPLAY_RECORDING_H
#define TL_SIM_REPLAY_RECORDING_H

#include "base/memory.h"
#include "engine/engine.h"

#include <jansson.h>

typedef struct tl_recorded_step {
    int64_t line;
    int32_t rank;
    double now, start, end;
    tl_payload payload;
    char *input;     /* as tl_input_text gives it */
    char *decisions; /* as tl_decision_text gives them, each ended by a newline */
} tl_recorded_step;

/* Enough of an event to tell it from any other. */
typedef struct tl_event_mark {
    uint64_t hash; /* of all but the times */
    double start, end;
    tl_event_type type;
    int32_t rank;
    int64_t line; /* 0 if it is not from a file */
} tl_event_mark;

typedef TL_ARRAY(tl_event_mark) tl_event_marks;

typedef struct tl_recording {
    const char *path;
    json_t *header, *summary;
    TL_ARRAY(tl_recorded_step) steps; /* by rank, then by line */
    tl_event_marks events;
} tl_recording;

/* The path must outlive the recording. Free it even after a failure. */
bool tl_recording_load(const char *path, tl_recording *recording, tl_error *error);
void tl_recording_free(tl_recording *recording);

tl_event_mark tl_event_mark_of(const tl_event *event);
uint64_t tl_hash_text(uint64_t hash, const char *text);

#endif
