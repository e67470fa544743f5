/* A select policy that breaks its contract on rank 1 alone, well into the run. */
#include "policies/tilelab_policy.h"

#include <stdlib.h>

typedef struct stack {
    int32_t count, choices;
    tl_task_id tasks[4096];
} stack;

static void *create(const tl_view *view, const double *parameters)
{
    (void)view, (void)parameters;
    return calloc(1, sizeof(stack));
}

static void add(void *state, const tl_view *view, tl_task_id task)
{
    (void)view;
    stack *const queue = state;
    queue->tasks[queue->count++] = task;
}

static void take_out(void *state, const tl_view *view, tl_task_id task)
{
    (void)view;
    stack *const queue = state;
    int32_t i = 0;
    while (queue->tasks[i] != task)
        i++;
    queue->tasks[i] = queue->tasks[--queue->count];
}

static tl_task_id choose(void *state, const tl_view *view, int32_t worker)
{
    (void)worker;
    stack *const queue = state;
    return view->rank == 1 && ++queue->choices > 20 ? 1000000 : queue->tasks[queue->count - 1];
}

static const tl_select_policy policy = {
    .info = {.name = "breaks-on-rank-1", .summary = "chooses a task that does not exist"},
    .create = create,
    .destroy = free,
    .add = add,
    .remove = take_out,
    .choose = choose,
};

const tl_plugin tilelab_plugin = {
    .version = TL_POLICY_VERSION,
    .select = (const tl_select_policy *const[]){&policy, NULL},
};
