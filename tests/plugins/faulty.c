/* Policies that break their contracts, each in one way. */
#include "policies/tilelab_policy.h"

#include <math.h>

#ifndef VERSION
#define VERSION TL_POLICY_VERSION
#endif

static void ignore(void *state, const tl_view *view, tl_task_id task) {}

static tl_task_id choose_stranger(void *state, const tl_view *view, int32_t worker)
{
    return 123456;
}

static double order_nan(void *state, const tl_view *view, tl_task_id task)
{
    return NAN;
}

static uint64_t key_backwards(const void *plan, int32_t row, int32_t column, int32_t step)
{
    return (uint64_t)(1000 - step);
}

static tl_slot choose_pinned(void *state, const tl_view *view, int32_t device)
{
    tl_slot slot = 0;
    while (slot < view->slot_count(view, device) - 1 && !view->is_pinned(view, device, slot))
        slot++;
    return slot;
}

static tl_slot choose_nothing(void *state, const tl_view *view, int32_t device)
{
    return TL_NONE;
}

static tl_pick pick_nothing(void *state, const tl_view *view, int32_t worker)
{
    return (tl_pick){.queue = TL_NONE};
}

static tl_pick pick_outside(void *state, const tl_view *view, int32_t worker)
{
    return (tl_pick){.queue = 7};
}

static int32_t route_outside(void *state, const tl_view *view, tl_task_id task)
{
    return -3;
}

static int32_t owner_outside(const tl_grid *grid, const double *parameters, int32_t row,
                             int32_t column)
{
    return grid->ranks;
}

static const tl_select_policy stranger = {
    {"stranger", "faulty"}, .add = ignore, .remove = ignore, .choose = choose_stranger};
static const tl_select_policy nan_order = {{"nan", "faulty"}, .order = order_nan};
static const tl_select_policy backwards = {{"backwards", "faulty"},
                                           .plan = &(const tl_plan){.key = key_backwards}};
static const tl_evict_policy pinned = {{"pinned", "faulty"}, .choose_victim = choose_pinned};
static const tl_evict_policy nothing = {{"nothing", "faulty"}, .choose_victim = choose_nothing};
static const tl_split_policy idle = {{"idle", "faulty"}, .pick = pick_nothing};
static const tl_split_policy mispick = {{"mispick", "faulty"}, .pick = pick_outside};
static const tl_split_policy misroute = {
    {"misroute", "faulty"}, .route = route_outside, .pick = pick_nothing};
static const tl_distribute_policy nowhere = {{"nowhere", "faulty"}, .owner = owner_outside};

const tl_plugin tilelab_plugin = {
    .version = VERSION,
    .select = (const tl_select_policy *const[]){&stranger, &nan_order, &backwards, NULL},
    .evict = (const tl_evict_policy *const[]){&pinned, &nothing, NULL},
    .split = (const tl_split_policy *const[]){&idle, &mispick, &misroute, NULL},
    .distribute = (const tl_distribute_policy *const[]){&nowhere, NULL},
};
