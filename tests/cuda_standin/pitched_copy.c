/* Copies of a rectangle within one GPU's memory. */
#include "tests/cuda_standin/standin.h"

#include <string.h>

typedef struct rectangle {
    size_t to_pitch, from_pitch, row_bytes, rows;
} rectangle;

static void perform(const void *arguments, void *const *memory)
{
    const rectangle *const r = arguments;
    for (size_t row = 0; row < r->rows; row++)
        memcpy((char *)memory[0] + row * r->to_pitch, (const char *)memory[1] + row * r->from_pitch,
               r->row_bytes);
}

cudaError_t cudaMemcpy2DAsync(void *dst, size_t dpitch, const void *src, size_t spitch,
                              size_t width, size_t height, enum cudaMemcpyKind kind,
                              cudaStream_t stream)
{
    if (kind != cudaMemcpyDeviceToDevice || width == 0 || height == 0)
        standin_fault("%s is known only for a rectangle from device to device", __func__);
    if (width > dpitch || width > spitch)
        return cudaErrorInvalidPitchValue;
    if (standin_injects_failure(__func__))
        return cudaErrorUnknown;
    const rectangle r = {dpitch, spitch, width, height};
    standin_enqueue(
        stream, &(standin_work){__func__,
                                perform,
                                &r,
                                sizeof r,
                                {standin_on_device(dst, (height - 1) * dpitch + width, true),
                                 standin_on_device(src, (height - 1) * spitch + width, false)}});
    return cudaSuccess;
}
