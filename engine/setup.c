#include "engine/setup.h"

int32_t tl_node_of(const tl_setup *setup, int32_t rank)
{
    return rank / setup->ranks_per_node;
}

const tl_node_spec *tl_node_spec_of(const tl_setup *setup, int32_t rank)
{
    return tl_platform_node(setup->platform, tl_node_of(setup, rank));
}

const tl_gpu_spec *tl_gpu_spec_of(const tl_setup *setup, int32_t rank, int32_t device)
{
    return tl_platform_gpu(setup->platform, tl_node_of(setup, rank),
                           rank % setup->ranks_per_node * setup->devices + device);
}

int64_t tl_device_bytes(const tl_setup *setup, int32_t rank, int32_t device)
{
    if (setup->device_bytes > 0)
        return setup->device_bytes;
    return tl_gpu_spec_of(setup, rank, device)->memory_bytes / 10 * 9;
}

int64_t tl_smallest_device_bytes(const tl_setup *setup)
{
    int64_t smallest = setup->devices > 0 ? INT64_MAX : 0;
    for (int32_t rank = 0; rank < setup->grid.ranks; rank++)
        for (int32_t device = 0; device < setup->devices; device++)
            smallest = tl_min(smallest, tl_device_bytes(setup, rank, device));
    return smallest;
}

int32_t tl_worker_count(const tl_setup *setup)
{
    return setup->devices + (setup->cpus > 0 ? setup->cpus : 1);
}
