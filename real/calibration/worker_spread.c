#include "real/calibration/worker_spread.h"

#include <math.h>
#include <stdlib.h>

typedef struct pace {
    double usual_seconds;
    double ratio;    /* of a worker's time to the usual */
    double variance; /* of that ratio, from the scatter of its tasks */
} pace;

static int by_run_and_worker(const void *first, const void *second)
{
    const tl_worker_task *const a = first, *const b = second;
    return a->run != b->run ? a->run - b->run : a->worker - b->worker;
}

static pace pace_of(const tl_worker_task *tasks, size_t count)
{
    double seconds = 0, usual = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        seconds += tasks[i].seconds;
        usual += tasks[i].usual_seconds;
    }
    const double ratio = seconds / usual;
    for (size_t i = 0; i < count; i++)
        squares += pow((tasks[i].seconds - ratio * tasks[i].usual_seconds) / usual, 2);
    return (pace){usual, ratio, squares * (double)count / (double)(count - 1)};
}

/* Of the run that starts at *next, which moves past it. *weight is 0 if it tells nothing. */
static double variance_in_run(const tl_worker_task **next, const tl_worker_task *end,
                              double *weight)
{
    const int32_t run = (*next)->run;
    double workers = 0, sum = 0, squares = 0, scatter = 0, seconds = 0;
    while (*next < end && (*next)->run == run) {
        const tl_worker_task *const first = *next;
        while (*next < end && by_run_and_worker(first, *next) == 0)
            ++*next;
        if (*next - first < 2)
            continue;
        const pace each = pace_of(first, (size_t)(*next - first));
        workers++;
        sum += each.ratio;
        squares += each.ratio * each.ratio;
        scatter += each.variance;
        seconds += each.usual_seconds;
    }
    *weight = workers > 1 && sum > 0 ? seconds : 0;
    if (*weight <= 0)
        return 0;
    const double mean = sum / workers;
    return ((squares - sum * mean) / (workers - 1) - scatter / workers) / (mean * mean);
}

double tl_worker_spread(tl_worker_task *tasks, size_t count)
{
    qsort(tasks, count, sizeof *tasks, by_run_and_worker);
    double weights = 0, variances = 0;
    for (const tl_worker_task *next = tasks; next < tasks + count;) {
        double weight = 0;
        const double variance = variance_in_run(&next, tasks + count, &weight);
        variances += weight * variance;
        weights += weight;
    }
    return variances > 0 ? sqrt(variances / weights) : 0;
}
