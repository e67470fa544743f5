#include "policies/tilelab_policy.h"

static tl_pick pick(void *state, const tl_view *view, int32_t worker)
{
    return (tl_pick){.queue = worker < view->run->devices ? TL_NONE : 0};
}

const tl_split_policy tl_split_cpu = {
    .info = {.name = "cpu", .summary = "every task on the CPU workers, from one shared queue"},
    .needs_cpus = true,
    .pick = pick,
};
