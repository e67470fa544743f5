/* Notices between ranks, and the owner's side of a request for a block. */
#include "engine/parts.h"

void tl_notify(tl_engine *engine, int32_t rank, tl_notice_kind kind, uint64_t subject)
{
    tl_emit(engine, (tl_action){.type = TL_ACTION_NOTIFY, .message = {rank, {kind, subject}}});
}

static bool can_send(const tl_engine *engine, tl_block block)
{
    const tl_block_record *const record = tl_block_at(engine, block);
    return record->published && record->host == TL_HOST_VALID && !engine->totals.failed_pivot;
}

static void send_block(tl_engine *engine, tl_block block, int32_t rank)
{
    const tl_data data = tl_data_of(engine, block);
    engine->totals.network_bytes += data.bytes;
    engine->totals.network_messages++;
    tl_emit(engine, (tl_action){.type = TL_ACTION_SEND,
                                .ticket = tl_transfer_open(engine, (tl_transfer){.block = block}),
                                .data = data,
                                .message = {.to_rank = rank}});
}

/* How soon after this rank the other one comes, going round: in a cyclic layout, the sooner the
 * more likely it is that the critical path goes there next. */
static int32_t distance_to(const tl_engine *engine, int32_t rank)
{
    return rank > engine->rank ? rank - engine->rank
                               : rank + engine->setup->grid.ranks - engine->rank;
}

/* The block need not be declared yet, so requests are kept by its name, the nearest rank first. */
static void keep_request(tl_engine *engine, tl_name name, int32_t rank)
{
    const int32_t id = tl_pool_take(&engine->request_ids);
    TL_RESERVE(engine->requests, id + 1);
    tl_block_request *const requests = engine->requests.items;
    int32_t first = tl_map_get(&engine->requests_by_name, name);
    int32_t *link = &first;
    while (*link != TL_NONE &&
           distance_to(engine, requests[*link].rank) < distance_to(engine, rank))
        link = &requests[*link].next;
    requests[id] = (tl_block_request){rank, *link};
    *link = id;
    tl_map_put(&engine->requests_by_name, name, first);
}

void tl_serve_requests(tl_engine *engine, tl_block block)
{
    if (!can_send(engine, block))
        return;
    const tl_name name = tl_block_at(engine, block)->name;
    for (int32_t id = tl_map_get(&engine->requests_by_name, name); id != TL_NONE;
         id = engine->requests.items[id].next) {
        send_block(engine, block, engine->requests.items[id].rank);
        tl_pool_return(&engine->request_ids, id);
    }
    tl_map_remove(&engine->requests_by_name, name);
}

static void take_request(tl_engine *engine, tl_name name, int32_t rank)
{
    const tl_block block = tl_engine_find_block(engine, name);
    if (block != TL_NONE && can_send(engine, block))
        send_block(engine, block, rank);
    else
        keep_request(engine, name, rank);
}

static void note_failure(tl_engine *engine, int64_t pivot)
{
    if (!engine->totals.failed_pivot || pivot < engine->totals.failed_pivot)
        engine->totals.failed_pivot = pivot;
}

void tl_engine_fail(tl_engine *engine, int64_t pivot)
{
    note_failure(engine, pivot);
    for (int32_t rank = 0; rank < engine->setup->grid.ranks; rank++)
        if (rank != engine->rank)
            tl_notify(engine, rank, TL_NOTICE_FAILURE, (uint64_t)pivot);
}

void tl_take_notice(tl_engine *engine, const tl_input *input)
{
    const uint64_t subject = input->notice.subject;
    switch ((tl_notice_kind)input->notice.kind) {
    case TL_NOTICE_REQUEST:
        take_request(engine, subject, input->from_rank);
        break;
    case TL_NOTICE_DONE_WITH: {
        const tl_block block = tl_engine_find_block(engine, subject);
        tl_block_at(engine, block)->receivers--;
        tl_block_settle(engine, block);
        break;
    }
    case TL_NOTICE_FAILURE:
        note_failure(engine, (int64_t)subject);
        break;
    case TL_NOTICE_AT_BARRIER:
        engine->collective.children_arrived++;
        break;
    case TL_NOTICE_PAST_BARRIER:
        tl_barrier_passed(engine);
        break;
    }
}
