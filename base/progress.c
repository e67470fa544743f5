#include "base/progress.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

void tl_progress_clear(void)
{
    if (isatty(STDERR_FILENO))
        fputs("\r\033[K", stderr);
}

void tl_progress_show(const char *things, size_t done, size_t total, size_t timed, double seconds)
{
    if (!isatty(STDERR_FILENO))
        return;
    tl_progress_clear();
    fprintf(stderr, "%zu of %zu %s done", done, total, things);
    if (timed == 0)
        return;
    const long left = lround(ceil(seconds / (double)timed * (double)(total - done)));
    fprintf(stderr, ", about %ld:%02ld:%02ld remaining ", left / 3600, left / 60 % 60, left % 60);
}
