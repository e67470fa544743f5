/* Starts a platform from a node's topology, as hwloc saves it in XML. */
#ifndef TL_PLATFORMS_TOPOLOGY_H
#define TL_PLATFORMS_TOPOLOGY_H

#include "platforms/platform.h"

/* A topology has no rates or latencies. What it cannot tell comes from `donor`, is marked so in
 * `sources`, and is named in a warning. */
bool tl_platform_from_topology(const char *path, const tl_platform *donor, const json_t *overrides,
                               tl_platform **platform, tl_error *error);

#endif
