/* Short real runs of every workload at rising sizes. Kernels are timed inside runs, and not alone,
 * so that they meet the shapes, the cold caches and the busy neighbours that they will meet later.
 */
#ifndef TL_REAL_CALIBRATION_PROBES_H
#define TL_REAL_CALIBRATION_PROBES_H

#include "real/calibration/timings.h"

typedef struct tl_probe_request {
    const tl_team *team;
    tl_processor processor;
    int32_t cpus;   /* per rank, when timing CPU workers */
    double seconds; /* to spend; the smallest run of each workload is made in any case */
} tl_probe_request;

/* Collective: adds this rank's timings. */
bool tl_probe(const tl_probe_request *request, tl_timings *timings, tl_error *error);

#endif
