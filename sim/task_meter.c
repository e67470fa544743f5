#include "sim/task_meter.h"

#include "base/monotonic.h"
#include "base/progress.h"

enum {
    TASKS_PER_UPDATE = 1 << 18, /* about a second's worth */
};

static void on_step(void *context, const tl_step *step)
{
    tl_task_meter *const meter = context;
    tl_observe(meter->next, step);
    if (step->input->type != TL_INPUT_TASK_DONE || ++meter->done % TASKS_PER_UPDATE != 0)
        return;
    tl_progress_show("tasks", meter->done,
                     meter->expected > meter->done ? meter->expected : meter->done, meter->done,
                     tl_monotonic_seconds() - meter->began_seconds);
}

tl_observer tl_task_meter_start(tl_task_meter *meter, double expected_tasks, tl_observer next)
{
    *meter = (tl_task_meter){next, (size_t)expected_tasks, .began_seconds = tl_monotonic_seconds()};
    return (tl_observer){on_step, meter};
}

void tl_task_meter_stop(const tl_task_meter *meter)
{
    if (meter->done >= TASKS_PER_UPDATE)
        tl_progress_clear();
}
