/* `tilelab sim --replay TRACE`: checks that the engine repeats a recorded run's decisions. */
#ifndef TL_SIM_REPLAY_REPLAY_H
#define TL_SIM_REPLAY_REPLAY_H

#include "base/error.h"

/* Whether the arguments of `sim` ask for it. */
bool tl_is_replay(int count, const char *const *arguments);

/* The run is the one in the trace's header, with the arguments' options in place of its own. The
 * workload need not be named. Prints the summary, even if the replay differs, which is an
 * error of status 1. */
bool tl_replay(int count, const char *const *arguments, tl_error *error);

#endif
