#include "cli/sweep_setup.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char this_program[] = "/proc/self/exe";

/* What each launcher tells its ranks: their number, how many there are, and how many on this node.
 * SLURM_NTASKS would not do, as it is also set for the one process of a batch script. */
static const char *const launcher_variables[][3] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_SIZE"},
    {"PMI_RANK", "PMI_SIZE", "MPI_LOCALNRANKS"},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_STEP_TASKS_PER_NODE"},
};

static int run_this_program(const char *const *words)
{
    TL_ARRAY(const char *) arguments = {0};
    TL_APPEND(arguments, "tilelab");
    do
        TL_APPEND(arguments, *words);
    while (*words++);
    /* By its real name the process is listed as tilelab; the link still serves if that is gone. */
    char *const path = realpath(this_program, NULL);
    if (path)
        execv(path, (char *const *)arguments.items);
    execv(this_program, (char *const *)arguments.items);
    fprintf(stderr, "tilelab: cannot start a run: %s\n", strerror(errno));
    free(path);
    free((void *)arguments.items);
    return TL_EXIT_SYSTEM;
}

/* -1 if it is not set to a count. */
static int32_t count_in(const char *variable)
{
    const char *const text = getenv(variable);
    char *end = NULL;
    const long count = text ? strtol(text, &end, 10) : -1;
    return end != text && count >= 0 && count <= INT32_MAX ? (int32_t)count : -1;
}

static int32_t share_of_cores(int32_t ranks_here)
{
    const int64_t share = sysconf(_SC_NPROCESSORS_ONLN) / tl_max(1, ranks_here);
    cpu_set_t allowed;
    const bool bound = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
    return (int32_t)tl_max(1, bound ? tl_min(share, CPU_COUNT(&allowed)) : share);
}

tl_sweep_setup tl_sweep_setup_here(const char *folder, int32_t jobs)
{
    tl_sweep_setup setup = {run_this_program, this_program, folder, jobs, .rank = 0, .ranks = 1};
    int32_t ranks_here = 1;
    for (size_t i = 0; setup.ranks == 1 && i < TL_COUNT_OF(launcher_variables); i++) {
        const int32_t rank = count_in(launcher_variables[i][0]);
        const int32_t ranks = count_in(launcher_variables[i][1]);
        if (rank >= 0 && rank < ranks) {
            setup.rank = rank;
            setup.ranks = ranks;
            ranks_here = count_in(launcher_variables[i][2]);
        }
    }
    if (jobs == 0)
        setup.jobs = share_of_cores(ranks_here);
    return setup;
}
