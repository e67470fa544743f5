#include "workloads/cholesky/candidates.h"

size_t tl_cholesky_candidates(const void *problem, const tl_setup *setup, tl_strategy *candidates)
{
    (void)problem;
    (void)setup;
    candidates[0] =
        (tl_strategy){.select = "blocked", .evict = "furthest", .split = "affinity", .window = 4};
    return 1;
}
