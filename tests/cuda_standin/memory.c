/* Device memory, pinned memory, and copies. */
#include "tests/cuda_standin/standin.h"

#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

typedef struct region {
    struct region *next;
    int device; /* STANDIN_HOST for pinned memory */
    char *start, *reachable;
    size_t bytes;
} region;

static region *regions;
static size_t used_bytes[STANDIN_MAX_GPUS];
static struct sigaction earlier_handler;

static size_t memory_bytes(void)
{
    return (size_t)standin_setting("STANDIN_MEMORY", 32 << 20);
}

static region *region_holding(const void *address)
{
    region *each = regions;
    while (each && (uintptr_t)address - (uintptr_t)each->start >= each->bytes)
        each = each->next;
    return each;
}

static void on_segmentation_fault(int number, siginfo_t *info, void *context)
{
    (void)context;
    const region *const touched = region_holding(info->si_addr);
    if (touched && touched->device != STANDIN_HOST)
        standin_fault("the host touched device memory");
    sigaction(number, &earlier_handler, NULL); /* not ours: the access is repeated under that one */
}

__attribute__((constructor)) static void watch_for_host_access(void)
{
    const struct sigaction action = {.sa_sigaction = on_segmentation_fault, .sa_flags = SA_SIGINFO};
    sigaction(SIGSEGV, &action, &earlier_handler);
}

static void add_region(region added)
{
    region *const copy = malloc(sizeof *copy);
    standin_lock();
    added.next = regions;
    *copy = added;
    regions = copy;
    standin_unlock();
}

static region remove_region(const char *entry_point, const void *start, bool on_host)
{
    standin_lock();
    region **link = &regions;
    while (*link && (*link)->start != start)
        link = &(*link)->next;
    if (!*link || ((*link)->device == STANDIN_HOST) != on_host)
        standin_fault("%s was given a pointer that is not its to release", entry_point);
    if (!on_host)
        standin_synchronize((*link)->device);
    const region removed = **link;
    standin_require_unused(entry_point, start, removed.bytes);
    free(*link);
    *link = removed.next;
    if (!on_host)
        used_bytes[removed.device] -= removed.bytes;
    standin_unlock();
    return removed;
}

void *standin_reach(const char *entry_point, int device, const void *address, size_t bytes)
{
    standin_lock();
    const region *const home = region_holding(address);
    if (device == STANDIN_HOST && (!home || home->device != STANDIN_HOST))
        standin_fault("%s was given host memory that is not pinned", entry_point);
    if (!home || home->device != device)
        standin_fault("%s was given memory that is not on GPU %d", entry_point, device);
    const size_t offset = (size_t)((const char *)address - home->start);
    if (bytes > home->bytes - offset)
        standin_fault("%s runs past the end of an allocation", entry_point);
    void *const reachable = home->reachable + offset;
    standin_unlock();
    return reachable;
}

cudaError_t cudaMemGetInfo(size_t *free, size_t *total)
{
    if (standin_injects_failure(__func__))
        return cudaErrorUnknown;
    *total = memory_bytes();
    standin_lock();
    *free = *total - used_bytes[standin_current_device()];
    standin_unlock();
    return cudaSuccess;
}

cudaError_t cudaMalloc(void **devPtr, size_t size)
{
    const int device = standin_current_device();
    standin_lock();
    const bool granted =
        !standin_injects_failure(__func__) && used_bytes[device] + size <= memory_bytes();
    used_bytes[device] += granted ? size : 0;
    standin_unlock();
    if (!granted)
        return cudaErrorMemoryAllocation;
    *devPtr = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char *const reachable = malloc(size);
    memset(reachable, 0xff, size); /* NaN in either precision */
    add_region((region){.device = device, .start = *devPtr, .reachable = reachable, .bytes = size});
    return cudaSuccess;
}

cudaError_t cudaFree(void *devPtr)
{
    if (devPtr) {
        const region removed = remove_region(__func__, devPtr, false);
        munmap(removed.start, removed.bytes);
        free(removed.reachable);
    }
    return standin_injects_failure(__func__) ? cudaErrorUnknown : cudaSuccess;
}

cudaError_t cudaHostRegister(void *ptr, size_t size, unsigned int flags)
{
    (void)flags;
    if (standin_injects_failure(__func__))
        return cudaErrorMemoryAllocation;
    add_region((region){.device = STANDIN_HOST, .start = ptr, .reachable = ptr, .bytes = size});
    return cudaSuccess;
}

cudaError_t cudaHostUnregister(void *ptr)
{
    remove_region(__func__, ptr, true);
    return standin_injects_failure(__func__) ? cudaErrorUnknown : cudaSuccess;
}

cudaError_t cudaMallocHost(void **ptr, size_t size)
{
    if (standin_injects_failure(__func__))
        return cudaErrorMemoryAllocation;
    *ptr = malloc(size);
    add_region((region){.device = STANDIN_HOST, .start = *ptr, .reachable = *ptr, .bytes = size});
    return cudaSuccess;
}

cudaError_t cudaFreeHost(void *ptr)
{
    free(remove_region(__func__, ptr, true).start);
    return standin_injects_failure(__func__) ? cudaErrorUnknown : cudaSuccess;
}

static void perform_copy(const void *arguments, void *const *memory)
{
    memcpy(memory[0], memory[1], *(const size_t *)arguments);
}

static cudaError_t copy(const char *entry_point, standin_access to, standin_access from,
                        cudaStream_t stream)
{
    if (standin_injects_failure(entry_point))
        return cudaErrorUnknown;
    standin_enqueue(
        stream, &(standin_work){entry_point, perform_copy, &to.bytes, sizeof to.bytes, {to, from}});
    return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind,
                            cudaStream_t stream)
{
    standin_access to = standin_on_device(dst, count, true);
    standin_access from = standin_on_device(src, count, false);
    if (kind == cudaMemcpyHostToDevice)
        from.device = STANDIN_HOST;
    else if (kind == cudaMemcpyDeviceToHost)
        to.device = STANDIN_HOST;
    else if (kind != cudaMemcpyDeviceToDevice)
        return cudaErrorInvalidMemcpyDirection;
    return copy(__func__, to, from, stream);
}

cudaError_t cudaMemcpyPeerAsync(void *dst, int dstDevice, const void *src, int srcDevice,
                                size_t count, cudaStream_t stream)
{
    return copy(__func__, (standin_access){dst, count, true, dstDevice},
                (standin_access){src, count, false, srcDevice}, stream);
}
