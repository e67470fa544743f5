#include "workloads/hpl/dpem.h"

/* No matrix has more rows, and the product of two such numbers does not overflow. */
static const int64_t beyond_any_matrix = INT32_MAX;

bool tl_device_accepts_gemm(const tl_gpu_spec *gpu, int64_t rows, tl_error *error)
{
    if (rows >= gpu->gemm_min_rows && rows % gpu->gemm_row_multiple == 0)
        return true;
    return TL_FAIL(error, TL_EXIT_SYSTEM,
                   "the accelerator refused a GEMM of %lld rows, which is not a multiple of %lld "
                   "that is at least %lld; that is a bug in tilelab, so please report this command",
                   (long long)rows, (long long)gpu->gemm_row_multiple,
                   (long long)gpu->gemm_min_rows);
}

static int64_t least_common_multiple(int64_t a, int64_t b)
{
    int64_t divisor = a;
    for (int64_t rest = b; rest > 0;) {
        const int64_t next = divisor % rest;
        divisor = rest;
        rest = next;
    }
    return tl_min(a / divisor * b, beyond_any_matrix);
}

tl_dpem tl_dpem_of(const tl_setup *setup, bool enabled)
{
    tl_dpem dpem = {.multiple = 1, .min_rows = 1, .enabled = enabled};
    for (int32_t rank = 0; rank < setup->grid.ranks; rank++) {
        for (int32_t device = 0; device < setup->devices; device++) {
            const tl_gpu_spec *const gpu = tl_gpu_spec_of(setup, rank, device);
            dpem.multiple = least_common_multiple(dpem.multiple, gpu->gemm_row_multiple);
            dpem.min_rows = tl_max(dpem.min_rows, gpu->gemm_min_rows);
        }
    }
    dpem.chunk = dpem.min_rows = tl_divide_up(dpem.min_rows, dpem.multiple) * dpem.multiple;
    return dpem;
}

int64_t tl_dpem_legal_rows(const tl_dpem *dpem, int64_t rows)
{
    return rows < dpem->min_rows ? 0 : rows - rows % dpem->multiple;
}

int64_t tl_dpem_device_rows(const tl_dpem *dpem, int64_t rows)
{
    const int64_t legal = tl_dpem_legal_rows(dpem, rows);
    return dpem->enabled || legal == rows ? legal : 0;
}

static int32_t legal_chunk_count(const tl_dpem *dpem, int64_t legal)
{
    return (int32_t)(legal / dpem->chunk + (legal % dpem->chunk >= dpem->min_rows));
}

int32_t tl_dpem_chunk_count(const tl_dpem *dpem, int64_t rows)
{
    const int64_t legal = tl_dpem_legal_rows(dpem, rows);
    return legal_chunk_count(dpem, legal) + (legal < rows);
}

int64_t tl_dpem_chunk_start(const tl_dpem *dpem, int64_t rows, int32_t chunk)
{
    const int64_t legal = tl_dpem_legal_rows(dpem, rows);
    const int32_t count = legal_chunk_count(dpem, legal);
    if (chunk < count)
        return chunk * dpem->chunk;
    return chunk == count ? legal : rows;
}

int64_t tl_dpem_tallest_chunk(const tl_dpem *dpem, int64_t rows)
{
    const int64_t legal = tl_dpem_legal_rows(dpem, rows);
    if (legal == 0)
        return rows;
    const int64_t last = legal - (legal_chunk_count(dpem, legal) - 1) * dpem->chunk;
    return tl_max(last, tl_min(legal, dpem->chunk));
}
