#include "policies/tilelab_policy.h"

static tl_pick pick(void *state, const tl_view *view, int32_t worker)
{
    return (tl_pick){.queue = 0};
}

const tl_split_policy tl_split_eager = {
    .info = {.name = "eager", .summary = "any worker with room, from one shared queue"},
    .pick = pick,
};
