/* The threads that wait for the workers' operations. */
#include "base/monotonic.h"
#include "real/driver/internal.h"

#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

static const double LINGER_SECONDS = 2e-3;

static int32_t lane_count(const tl_driver *driver)
{
    return tl_worker_count(driver->setup) * TL_QUEUE_COUNT;
}

/* Called without the lock. A device that times its operations began this one when it was issued or
 * when the one before it ended, however late this thread came to wait for it. */
static bool wait_for(tl_lane *lane, tl_errand *errand, tl_input *done, tl_error *error)
{
    const tl_clock *const clock = &lane->driver->clock;
    tl_operation *const operation = &errand->operation;
    done->type = lane->queue == TL_QUEUE_COMPUTE ? TL_INPUT_TASK_DONE : TL_INPUT_COPY_DONE;
    done->ticket = errand->ticket;
    done->start = tl_clock_now(clock);
    const bool ok = lane->device->type->wait(lane->device, operation, error);
    done->end = tl_clock_now(clock);
    done->payload = operation->payload;
    if (operation->device_seconds > 0) {
        done->start = fmax(errand->issued, lane->free_at);
        done->end = fmin(done->start + operation->device_seconds, done->end);
    }
    lane->free_at = done->end;
    return ok;
}

static void see_through_first(tl_lane *lane)
{
    tl_driver *const driver = lane->driver;
    tl_errand *const errand = lane->first;
    tl_input done = {0};
    tl_error error;
    pthread_mutex_unlock(&driver->lock);
    const bool ok = wait_for(lane, errand, &done, &error);
    pthread_mutex_lock(&driver->lock);

    lane->first = errand->next;
    free(errand);
    driver->errands--;
    driver->busy_workers -= lane->queue == TL_QUEUE_COMPUTE && !lane->first;
    if (ok)
        tl_driver_feed(driver, done);
    else
        tl_driver_fail(driver, &error);
}

/* Another worker's task may soon give this one work, and a core that sleeps is slow to wake. */
static void linger(tl_lane *lane)
{
    tl_driver *const driver = lane->driver;
    if (lane->first || lane->queue != TL_QUEUE_COMPUTE || driver->busy_workers == 0)
        return;
    lane->called = false;
    pthread_mutex_unlock(&driver->lock);
    const double deadline = tl_monotonic_seconds() + LINGER_SECONDS;
    while (!lane->called && tl_monotonic_seconds() < deadline)
        sched_yield();
    while (pthread_mutex_trylock(&driver->lock) != 0) /* the caller holds it for a moment more */
        sched_yield();
}

static void *run_lane(void *argument)
{
    tl_lane *const lane = argument;
    tl_driver *const driver = lane->driver;
    prctl(PR_SET_TIMERSLACK, 1UL); /* the default would add 50 us to a paced copy */
    pthread_mutex_lock(&driver->lock);
    while (lane->first || !driver->over) {
        if (lane->first) {
            see_through_first(lane);
            tl_poll_after_errand(driver);
            linger(lane);
        } else {
            pthread_cond_wait(&lane->wake, &driver->lock);
        }
    }
    pthread_mutex_unlock(&driver->lock);
    return NULL;
}

static bool is_needed(const tl_setup *setup, int32_t worker, tl_queue queue)
{
    if (queue == TL_QUEUE_COMPUTE)
        return true;
    return worker < setup->devices && (queue != TL_QUEUE_FROM_PEER || setup->devices > 1);
}

bool tl_lanes_start(tl_driver *driver, tl_error *error)
{
    driver->lanes = tl_allocate((size_t)lane_count(driver), sizeof *driver->lanes);
    for (int32_t i = 0; i < lane_count(driver); i++) {
        const int32_t worker = i / TL_QUEUE_COUNT;
        tl_lane *const lane = &driver->lanes[i];
        *lane = (tl_lane){.driver = driver,
                          .device = driver->assignment->workers[worker],
                          .queue = (tl_queue)(i % TL_QUEUE_COUNT),
                          .wake = PTHREAD_COND_INITIALIZER};
        if (!is_needed(driver->setup, worker, lane->queue))
            continue;
        const int failure = pthread_create(&lane->thread, NULL, run_lane, lane);
        if (failure)
            return TL_FAIL(error, TL_EXIT_SYSTEM,
                           "cannot start a worker thread: %s; use fewer --cpus or --gpus",
                           strerror(failure));
        lane->running = true;
    }
    return true;
}

void tl_lanes_stop(tl_driver *driver)
{
    pthread_mutex_unlock(&driver->lock);
    for (int32_t i = 0; i < lane_count(driver); i++) {
        tl_lane *const lane = &driver->lanes[i];
        if (lane->running) {
            pthread_cond_signal(&lane->wake);
            pthread_join(lane->thread, NULL);
        }
    }
    pthread_mutex_lock(&driver->lock);
    free(driver->lanes);
}

bool tl_lanes_issue(tl_driver *driver, int32_t worker, int32_t ticket,
                    const tl_operation *operation, tl_error *error)
{
    tl_lane *const lane = &driver->lanes[worker * TL_QUEUE_COUNT + (int32_t)operation->queue];
    tl_errand *const errand = tl_allocate(1, sizeof *errand);
    errand->ticket = ticket;
    errand->issued = tl_clock_now(&driver->clock);
    errand->operation = *operation;
    if (!lane->device->type->start(lane->device, &errand->operation, error)) {
        free(errand);
        return false;
    }
    driver->errands++;
    if (lane->first) {
        lane->last->next = errand;
    } else {
        lane->first = errand;
        lane->called = true;
        driver->busy_workers += lane->queue == TL_QUEUE_COMPUTE;
        pthread_cond_signal(&lane->wake);
    }
    lane->last = errand;
    return true;
}
