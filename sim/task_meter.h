/* Shows how far a long simulation has come. A short one shows nothing. */
#ifndef TL_SIM_TASK_METER_H
#define TL_SIM_TASK_METER_H

#include "engine/observer.h"

typedef struct tl_task_meter {
    tl_observer next; /* sees every step too */
    size_t expected, done;
    double began_seconds;
} tl_task_meter;

/* `expected_tasks` may be an estimate. */
tl_observer tl_task_meter_start(tl_task_meter *meter, double expected_tasks, tl_observer next);

/* Takes its line off the terminal. */
void tl_task_meter_stop(const tl_task_meter *meter);

#endif
