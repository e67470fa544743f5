/* Streams and events. Work is performed only when the host waits for it, so whatever is still
 * queued may, for all the host knows, be running now: new work that conflicts with it from another
 * stream is a race. */
#include "tests/cuda_standin/standin.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct queued {
    struct queued *next;
    standin_work work;
    void *memory[STANDIN_MAX_ACCESSES];
    max_align_t arguments[];
} queued;

struct CUstream_st {
    cudaStream_t next;
    int device;
    queued *first, **end;
    int64_t queued_count, performed_count;
};

struct CUevent_st {
    int device;
    cudaStream_t stream; /* of its latest record, until that has been reached */
    int64_t position;
    double seconds; /* 0 until then */
};

static cudaStream_t streams;

standin_access standin_on_device(const void *address, size_t bytes, bool writes)
{
    return (standin_access){address, bytes, writes, standin_current_device()};
}

standin_access standin_matrix(const void *address, int rows, int columns, int stride,
                              size_t element_bytes, bool writes)
{
    if (rows < 0 || columns < 0 || stride < rows || stride < 1)
        standin_fault("a %d x %d matrix cannot have a leading dimension of %d", rows, columns,
                      stride);
    const size_t elements = columns == 0 ? 0 : (size_t)(columns - 1) * stride + rows;
    return standin_on_device(address, elements * element_bytes, writes);
}

static bool conflict(const standin_access *a, const standin_access *b)
{
    const uintptr_t a_start = (uintptr_t)a->address, b_start = (uintptr_t)b->address;
    return (a->writes || b->writes) && a_start < b_start + b->bytes && b_start < a_start + a->bytes;
}

/* The entry point of conflicting work on any stream but `own`, or NULL. */
static const char *find_conflict(cudaStream_t own, const standin_access *access)
{
    for (cudaStream_t stream = streams; stream; stream = stream->next)
        for (const queued *each = stream->first; each && stream != own; each = each->next)
            for (int i = 0; i < STANDIN_MAX_ACCESSES; i++)
                if (conflict(access, &each->work.accesses[i]))
                    return each->work.entry_point;
    return NULL;
}

void standin_require_unused(const char *entry_point, const void *address, size_t bytes)
{
    const char *const user = find_conflict(NULL, &(standin_access){address, bytes, true, 0});
    if (user)
        standin_fault("%s releases memory that %s may still use", entry_point, user);
}

void standin_enqueue(cudaStream_t stream, const standin_work *work)
{
    if (!stream)
        standin_fault("%s uses the default stream", work->entry_point);
    if (stream->device != standin_current_device())
        standin_fault("%s uses a stream of GPU %d while GPU %d is current", work->entry_point,
                      stream->device, standin_current_device());
    queued *const added = calloc(1, sizeof *added + work->argument_bytes);
    added->work = *work;
    memcpy(added->arguments, work->arguments, work->argument_bytes);

    standin_lock();
    for (int i = 0; i < STANDIN_MAX_ACCESSES && work->accesses[i].address; i++) {
        const standin_access *const access = &work->accesses[i];
        added->memory[i] =
            standin_reach(work->entry_point, access->device, access->address, access->bytes);
        const char *const rival = find_conflict(stream, access);
        if (rival)
            standin_fault("%s races with %s on another stream", work->entry_point, rival);
    }
    *stream->end = added;
    stream->end = &added->next;
    stream->queued_count++;
    standin_unlock();
}

static void perform_up_to(cudaStream_t stream, int64_t position)
{
    while (stream->first && stream->performed_count < position) {
        queued *const first = stream->first;
        first->work.perform(first->arguments, first->memory);
        stream->first = first->next;
        stream->performed_count++;
        free(first);
    }
    if (!stream->first)
        stream->end = &stream->first;
}

void standin_synchronize(int device)
{
    standin_lock();
    for (cudaStream_t stream = streams; stream; stream = stream->next)
        if (stream->device == device)
            perform_up_to(stream, INT64_MAX);
    standin_unlock();
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *pStream, unsigned int flags)
{
    if (standin_injects_failure(__func__) || flags != cudaStreamNonBlocking)
        return cudaErrorInvalidValue;
    cudaStream_t stream = malloc(sizeof *stream);
    standin_lock();
    *stream = (struct CUstream_st){streams, standin_current_device(), .end = &stream->first};
    *pStream = streams = stream;
    standin_unlock();
    return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
    if (standin_injects_failure(__func__))
        return cudaErrorLaunchFailure;
    standin_lock();
    perform_up_to(stream, INT64_MAX);
    standin_unlock();
    return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream)
{
    standin_lock();
    perform_up_to(stream, INT64_MAX);
    cudaStream_t *link = &streams;
    while (*link != stream)
        link = &(*link)->next;
    *link = stream->next;
    standin_unlock();
    free(stream);
    return standin_injects_failure(__func__) ? cudaErrorUnknown : cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned int flags)
{
    if (standin_injects_failure(__func__) || (flags & ~cudaEventBlockingSync))
        return cudaErrorInvalidValue;
    *event = malloc(sizeof **event);
    **event = (struct CUevent_st){.device = standin_current_device()};
    return cudaSuccess;
}

static void reach_event(const void *arguments, void *const *memory)
{
    (void)memory;
    cudaEvent_t event = *(const cudaEvent_t *)arguments;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    event->seconds = (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
    event->stream = NULL;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
{
    if (standin_injects_failure(__func__) || event->device != stream->device)
        return cudaErrorInvalidResourceHandle;
    standin_lock();
    if (event->stream)
        standin_fault("an event was recorded again before it was reached, which loses its time");
    standin_enqueue(stream,
                    &(standin_work){__func__, reach_event, &event, sizeof(cudaEvent_t), {{0}}});
    *event = (struct CUevent_st){event->device, stream, stream->queued_count, 0};
    standin_unlock();
    return cudaSuccess;
}

static void wait_for(cudaEvent_t event)
{
    standin_lock();
    if (event->stream)
        perform_up_to(event->stream, event->position);
    standin_unlock();
}

cudaError_t cudaEventSynchronize(cudaEvent_t event)
{
    if (standin_injects_failure(__func__))
        return cudaErrorLaunchFailure;
    wait_for(event);
    return cudaSuccess;
}

cudaError_t cudaEventElapsedTime(float *ms, cudaEvent_t start, cudaEvent_t end)
{
    if (standin_injects_failure(__func__) || start->seconds == 0 || end->seconds == 0)
        return cudaErrorNotReady;
    *ms = (float)(1e3 * (end->seconds - start->seconds));
    return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
    wait_for(event);
    free(event);
    return standin_injects_failure(__func__) ? cudaErrorUnknown : cudaSuccess;
}
