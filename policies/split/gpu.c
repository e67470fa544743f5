#include "policies/tilelab_policy.h"

static tl_pick pick(void *state, const tl_view *view, int32_t worker)
{
    return (tl_pick){.queue = 0};
}

const tl_split_policy tl_split_gpu = {
    .info = {.name = "gpu", .summary = "every task on the accelerators, from one shared queue"},
    .needs_devices = true,
    .devices_only = true,
    .pick = pick,
};
