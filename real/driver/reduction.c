#include "real/driver/reduction.h"

#include "base/memory.h"

#include <stdlib.h>

void tl_reduction_init(tl_reduction *reduction, const tl_team *team)
{
    *reduction = (tl_reduction){.ranks = MPI_COMM_NULL, .request = MPI_REQUEST_NULL};
    if (team->size > 1)
        MPI_Comm_dup(team->all, &reduction->ranks);
}

void tl_reduction_free(tl_reduction *reduction)
{
    if (reduction->ranks != MPI_COMM_NULL)
        MPI_Comm_free(&reduction->ranks);
}

void tl_reduction_start(tl_reduction *reduction, double *values, int32_t count)
{
    reduction->active = true;
    reduction->started++;
    reduction->count = count;
    if (reduction->ranks != MPI_COMM_NULL)
        MPI_Iallreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, MPI_SUM, reduction->ranks,
                       &reduction->request);
}

bool tl_reduction_test(tl_reduction *reduction)
{
    if (!reduction->active)
        return false;
    int complete = 1;
    if (reduction->ranks != MPI_COMM_NULL)
        MPI_Test(&reduction->request, &complete, MPI_STATUS_IGNORE);
    reduction->active = !complete;
    return complete;
}

void tl_reduction_catch_up(tl_reduction *reduction, const tl_team *team)
{
    /* A rank starts one only when all have started the one before, so none is two behind. */
    const bool behind = tl_team_max(team, (double)reduction->started) > (double)reduction->started;
    const int32_t count = (int32_t)tl_team_max(team, behind ? 0 : reduction->count);
    if (!behind)
        return;
    MPI_Wait(&reduction->request, MPI_STATUS_IGNORE);
    double *const zeros = tl_allocate((size_t)count, sizeof *zeros);
    tl_reduction_start(reduction, zeros, count);
    MPI_Wait(&reduction->request, MPI_STATUS_IGNORE);
    reduction->active = false;
    free(zeros);
}
