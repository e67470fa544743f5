/* Which kind of device a run uses, and which of a host's devices each rank gets. */
#ifndef TL_REAL_DEVICES_CHOICE_H
#define TL_REAL_DEVICES_CHOICE_H

#include "real/devices/device.h"
#include "real/team.h"

typedef struct tl_device_choice {
    const tl_device_type *type; /* NULL for a run without devices */
    int32_t per_rank;
    int32_t first;   /* this rank's devices follow each other from here, going round */
    int32_t on_host; /* how many there are to go round */
    int32_t sharers; /* the most ranks that use any one device of this host */
} tl_device_choice;

/* Collective. `kind` is the value of --device. */
bool tl_device_choose(const tl_team *team, const char *kind, int32_t per_rank,
                      tl_device_choice *choice, tl_error *error);

/* The host's index of this rank's device. */
static inline int32_t tl_device_index(const tl_device_choice *choice, int32_t device)
{
    return (choice->first + device) % choice->on_host;
}

#endif
