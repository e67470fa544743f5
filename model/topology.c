#include "model/topology.h"

#include "base/memory.h"
#include "traces/event.h"

#include <math.h>

/* A node's links, then two for each device in use. The switch between nodes is never the limit. */
enum {
    NETWORK_OUT,
    NETWORK_IN,
    BETWEEN_RANKS,
    SHARED_BUS,
    FIRST_DEVICE_LINK
};

static int32_t links_per_node(const tl_setup *setup)
{
    return FIRST_DEVICE_LINK + 2 * setup->ranks_per_node * setup->devices;
}

static int32_t node_link(const tl_setup *setup, int32_t rank, int32_t link)
{
    return tl_node_of(setup, rank) * links_per_node(setup) + link;
}

static int32_t device_link(const tl_setup *setup, int32_t rank, int32_t device, bool to_host)
{
    const int32_t in_node = rank % setup->ranks_per_node * setup->devices + device;
    return node_link(setup, rank, FIRST_DEVICE_LINK + 2 * in_node + to_host);
}

double *tl_link_bandwidths(const tl_setup *setup, size_t *count)
{
    *count = (size_t)setup->nodes * (size_t)links_per_node(setup);
    double *const bandwidths = tl_allocate(*count, sizeof *bandwidths);
    for (int32_t rank = 0; rank < setup->grid.ranks; rank++) {
        const tl_node_spec *const node = tl_node_spec_of(setup, rank);
        bandwidths[node_link(setup, rank, NETWORK_OUT)] = node->network_bandwidth;
        bandwidths[node_link(setup, rank, NETWORK_IN)] = node->network_bandwidth;
        bandwidths[node_link(setup, rank, BETWEEN_RANKS)] = node->local_bandwidth;
        bandwidths[node_link(setup, rank, SHARED_BUS)] = node->shared_bus_bandwidth;
        for (int32_t device = 0; device < setup->devices && node->shared_bus_bandwidth > 0;
             device++) {
            const tl_gpu_spec *const gpu = tl_gpu_spec_of(setup, rank, device);
            bandwidths[device_link(setup, rank, device, false)] = gpu->h2d_bandwidth;
            bandwidths[device_link(setup, rank, device, true)] = gpu->d2h_bandwidth;
        }
    }
    return bandwidths;
}

tl_path tl_copy_path(const tl_setup *setup, int32_t rank, int32_t from, int32_t to)
{
    if ((from != TL_HOST && to != TL_HOST) ||
        tl_node_spec_of(setup, rank)->shared_bus_bandwidth <= 0)
        return (tl_path){.route = {-1, -1}};
    const int32_t device = from == TL_HOST ? to : from;
    return (tl_path){
        {device_link(setup, rank, device, to == TL_HOST), node_link(setup, rank, SHARED_BUS)},
        tl_gpu_spec_of(setup, rank, device)->latency_seconds};
}

tl_path tl_message_path(const tl_setup *setup, int32_t from_rank, int32_t to_rank)
{
    const tl_node_spec *const from = tl_node_spec_of(setup, from_rank);
    if (tl_node_of(setup, from_rank) == tl_node_of(setup, to_rank))
        return (tl_path){{node_link(setup, from_rank, BETWEEN_RANKS), -1},
                         from->local_latency_seconds};
    return (tl_path){
        {node_link(setup, from_rank, NETWORK_OUT), node_link(setup, to_rank, NETWORK_IN)},
        fmax(from->network_latency_seconds,
             tl_node_spec_of(setup, to_rank)->network_latency_seconds)};
}
