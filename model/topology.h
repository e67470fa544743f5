/* The links of a run's machine that transfers may have to share. */
#ifndef TL_MODEL_TOPOLOGY_H
#define TL_MODEL_TOPOLOGY_H

#include "engine/setup.h"
#include "model/fabric.h"

typedef struct tl_path {
    tl_route route; /* `first` is -1 if nothing else can use the way */
    double latency_seconds;
} tl_path;

/* By link, 0 for one that no path uses; the caller frees them. */
double *tl_link_bandwidths(const tl_setup *setup, size_t *count);

/* `from` and `to` are TL_HOST or a device. */
tl_path tl_copy_path(const tl_setup *setup, int32_t rank, int32_t from, int32_t to);
tl_path tl_message_path(const tl_setup *setup, int32_t from_rank, int32_t to_rank);

#endif
