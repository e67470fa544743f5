/* GMRES's options, and the system that they describe. */
#ifndef TL_WORKLOADS_GMRES_INPUT_H
#define TL_WORKLOADS_GMRES_INPUT_H

#include "base/options.h"
#include "workloads/gmres/gmres.h"

extern const tl_option tl_gmres_options[];

/* Fills in all but the layout; the caller frees the problem's parts even after a failure. */
bool tl_gmres_read_input(tl_settings *settings, tl_gmres *problem, tl_error *error);

#endif
