/* HeteroPrio: a queue for each kernel. Accelerators take the most accelerated kernel that is ready,
 * CPU workers the least. A running task cannot be taken back here, so a CPU worker instead leaves a
 * task that the accelerators would finish sooner even after all else that is ready. */
#include "base/memory.h"
#include "policies/tilelab_policy.h"

#include <stdlib.h>

/* Of the largest task seen of a kernel. */
typedef struct kernel_times {
    double device_seconds, cpu_seconds;
} kernel_times;

static int32_t queue_count(const tl_overview *run)
{
    return run->kernel_count;
}

static void *create(const tl_view *view, const double *parameters)
{
    return tl_allocate((size_t)view->run->kernel_count, sizeof(kernel_times));
}

static int32_t route(void *state, const tl_view *view, tl_task_id task)
{
    const int32_t kernel = view->task(view, task)->kernel;
    kernel_times *const times = (kernel_times *)state + kernel;
    const double device_seconds = view->run_seconds(view, task, 0);
    if (device_seconds > times->device_seconds)
        *times = (kernel_times){device_seconds, view->run_seconds(view, task, view->run->devices)};
    return kernel;
}

static bool is_more_accelerated(const kernel_times *a, const kernel_times *b)
{
    return a->cpu_seconds * b->device_seconds > b->cpu_seconds * a->device_seconds;
}

static tl_pick pick(void *state, const tl_view *view, int32_t worker)
{
    const kernel_times *const times = state;
    const int32_t devices = view->run->devices;
    int32_t best = TL_NONE;
    double ready_seconds = 0;
    for (int32_t kernel = 0; kernel < view->run->kernel_count; kernel++) {
        const int32_t length = view->queue_length(view, kernel);
        if (length == 0)
            continue;
        ready_seconds += length * times[kernel].device_seconds;
        if (best == TL_NONE ||
            (worker < devices ? is_more_accelerated(&times[kernel], &times[best])
                              : is_more_accelerated(&times[best], &times[kernel])))
            best = kernel;
    }
    if (best == TL_NONE || worker < devices || devices == 0)
        return (tl_pick){.queue = best};
    const double on_devices =
        ready_seconds / devices + view->run->window * times[best].device_seconds;
    return (tl_pick){.queue = times[best].cpu_seconds <= on_devices ? best : TL_NONE};
}

const tl_split_policy tl_split_heteroprio = {
    .info = {.name = "heteroprio",
             .summary =
                 "the most accelerated ready tasks to accelerators, the least to CPU workers"},
    .queue_count = queue_count,
    .create = create,
    .destroy = free,
    .route = route,
    .pick = pick,
};
