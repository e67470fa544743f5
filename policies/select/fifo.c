#include "policies/tilelab_policy.h"

/* Among equals the oldest goes first, so all tasks are equal. */
static double order(void *state, const tl_view *view, tl_task_id task)
{
    return 0;
}

const tl_select_policy tl_select_fifo = {
    .info = {.name = "fifo", .summary = "the task that became ready first"},
    .order = order,
};
