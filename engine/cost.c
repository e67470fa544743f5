#include "engine/cost.h"

#include "traces/event.h"

#include <math.h>

/* A roofline: the kernel takes as long as its arithmetic or its memory traffic, whichever is more.
 */
static double roofline_seconds(const tl_kernel_model *model, const tl_work *work, double bandwidth)
{
    if (!model)
        return work->traffic_bytes / bandwidth;
    return fmax(work->flops / tl_kernel_rate(model, work->size),
                work->traffic_bytes / (bandwidth * tl_kernel_bandwidth_share(model)));
}

static double device_seconds(const tl_gpu_spec *gpu, const tl_kernel_model *model,
                             const tl_work *work)
{
    double seconds = roofline_seconds(model, work, gpu->memory_bandwidth) / gpu->speed;
    if (gpu->cache_bytes > 0 && work->resident_bytes > (double)gpu->cache_bytes) {
        const double cached = (double)gpu->cache_bytes / work->resident_bytes;
        seconds *= cached + (1 - cached) / gpu->beyond_cache_speed;
    }
    return gpu->task_overhead_seconds + seconds;
}

double tl_work_seconds(const tl_setup *setup, int32_t rank, int32_t worker,
                       const tl_kernel_model *model, const tl_work *work)
{
    if (worker < setup->devices)
        return device_seconds(tl_gpu_spec_of(setup, rank, worker), model, work);
    const tl_node_spec *const node = tl_node_spec_of(setup, rank);
    const int32_t sharers = setup->ranks_per_node * (tl_worker_count(setup) - setup->devices);
    double bandwidth = node->memory_bandwidth / sharers;
    if (node->core_bandwidth > 0)
        bandwidth = fmin(bandwidth, node->core_bandwidth);
    return node->task_overhead_seconds + roofline_seconds(model, work, bandwidth) / node->speed;
}

double tl_copy_seconds(const tl_setup *setup, int32_t rank, int32_t from, int32_t to, int64_t bytes)
{
    const tl_node_spec *const node = tl_node_spec_of(setup, rank);
    if (from != TL_HOST && to != TL_HOST)
        return node->peer_latency_seconds + (double)bytes / node->peer_bandwidth;
    const tl_gpu_spec *const gpu = tl_gpu_spec_of(setup, rank, from == TL_HOST ? to : from);
    double bandwidth = from == TL_HOST ? gpu->h2d_bandwidth : gpu->d2h_bandwidth;
    if (node->shared_bus_bandwidth > 0)
        bandwidth = fmin(bandwidth, node->shared_bus_bandwidth);
    return gpu->latency_seconds + (double)bytes / bandwidth;
}

double tl_message_seconds(const tl_setup *setup, int32_t from_rank, int32_t to_rank, int64_t bytes)
{
    const tl_node_spec *const from = tl_node_spec_of(setup, from_rank);
    if (tl_node_of(setup, from_rank) == tl_node_of(setup, to_rank))
        return from->local_latency_seconds + (double)bytes / from->local_bandwidth;
    const tl_node_spec *const to = tl_node_spec_of(setup, to_rank);
    return fmax(from->network_latency_seconds, to->network_latency_seconds) +
           (double)bytes / fmin(from->network_bandwidth, to->network_bandwidth);
}
