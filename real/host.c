#include "real/host.h"

#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The number after `label` on the first line that starts with it; INFINITY if there is none. */
static double number_in_file(const char *path, const char *label)
{
    FILE *const file = fopen(path, "r");
    if (!file)
        return INFINITY;
    double number = 0;
    char line[256];
    while (number == 0 && fgets(line, sizeof line, file))
        if (strncmp(line, label, strlen(label)) == 0)
            number = strtod(line + strlen(label), NULL);
    fclose(file);
    return number > 0 ? number : INFINITY;
}

static double memory_bytes(void)
{
    const double physical = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    const double container =
        fmin(number_in_file("/sys/fs/cgroup/memory.max", ""),
             number_in_file("/sys/fs/cgroup/memory/memory.limit_in_bytes", ""));
    return fmin(physical, container);
}

/* The ranks of a host may be bound to cores of their own, or all share the same. */
static double cores_of_rank(const tl_team *team)
{
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) != 0)
        memset(&cores, 0xff, sizeof cores);
    const double own = fmin(CPU_COUNT(&cores), (double)sysconf(_SC_NPROCESSORS_ONLN));
    if (team->size > 1)
        MPI_Allreduce(MPI_IN_PLACE, &cores, sizeof cores, MPI_BYTE, MPI_BOR, team->host);
    return fmin(own, (double)CPU_COUNT(&cores) / team->host_size);
}

tl_host_share tl_host_share_of(const tl_team *team)
{
    const double total = memory_bytes();
    const double available = fmin(total, 1024 * number_in_file("/proc/meminfo", "MemAvailable:"));
    tl_host_share share;
    share.cores = tl_team_min(team, cores_of_rank(team));
    share.memory_bytes = (int64_t)tl_team_min(team, total / team->host_size);
    share.free_bytes = (int64_t)tl_team_min(team, available / team->host_size);
    return share;
}
