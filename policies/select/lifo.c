#include "base/memory.h"
#include "policies/tilelab_policy.h"

#include <stdlib.h>

static void *create(const tl_view *view, const double *parameters)
{
    return tl_allocate(1, sizeof(double));
}

static double order(void *state, const tl_view *view, tl_task_id task)
{
    double *const countdown = state;
    return --*countdown;
}

const tl_select_policy tl_select_lifo = {
    .info = {.name = "lifo", .summary = "the task that became ready last"},
    .create = create,
    .destroy = free,
    .order = order,
};
