/* This host's monotonic clock, in seconds. */
#ifndef TL_BASE_MONOTONIC_H
#define TL_BASE_MONOTONIC_H

#include <time.h>

static inline double tl_monotonic_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static inline struct timespec tl_timespec_of(double seconds)
{
    const time_t whole = (time_t)seconds;
    return (struct timespec){whole, (long)((seconds - (double)whole) * 1e9)};
}

#endif
