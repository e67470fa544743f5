#include "analysis/sweep/progress.h"

#include <math.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

double tl_wall_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void tl_progress_clear(void)
{
    if (isatty(STDERR_FILENO))
        fputs("\r\033[K", stderr);
}

void tl_progress_show(size_t done, size_t total, size_t timed, double seconds)
{
    if (!isatty(STDERR_FILENO))
        return;
    tl_progress_clear();
    fprintf(stderr, "%zu of %zu runs done", done, total);
    if (timed == 0)
        return;
    const long left = lround(ceil(seconds / (double)timed * (double)(total - done)));
    fprintf(stderr, ", about %ld:%02ld:%02ld remaining ", left / 3600, left / 60 % 60, left % 60);
}
