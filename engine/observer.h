/* Lets a driver show each of an engine's steps to someone else: a journal, or a calibration. */
#ifndef TL_ENGINE_OBSERVER_H
#define TL_ENGINE_OBSERVER_H

#include "engine/engine.h"

typedef struct tl_step {
    int32_t rank;
    const tl_engine *engine; /* as the step left it */
    const tl_input *input;
    tl_actions actions;
} tl_step;

typedef struct tl_observer {
    void (*on_step)(void *context, const tl_step *step); /* NULL to observe nothing */
    void *context;
} tl_observer;

static inline void tl_observe(tl_observer observer, const tl_step *step)
{
    if (observer.on_step)
        observer.on_step(observer.context, step);
}

#endif
