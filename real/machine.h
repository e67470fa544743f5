/* All that a real run learns of its hosts before it is resolved. */
#ifndef TL_REAL_MACHINE_H
#define TL_REAL_MACHINE_H

#include "real/devices/choice.h"
#include "real/host.h"
#include "real/numerics.h"

typedef struct tl_machine {
    const tl_team *team;
    tl_host_share share;
    tl_device_choice devices;
} tl_machine;

static inline bool tl_machine_emulates(const tl_machine *machine)
{
    return machine->devices.type == &tl_emulated_device;
}

static inline tl_pinning tl_machine_pinning(const tl_machine *machine)
{
    return machine->devices.type ? machine->devices.type->pinning : (tl_pinning){0};
}

/* Collective. */
bool tl_machine_inspect(const tl_team *team, const tl_settings *settings, tl_machine *machine,
                        tl_error *error);

/* The defaults that suit this machine; `platform` is left NULL. */
tl_surroundings tl_machine_surroundings(const tl_machine *machine);

/* Refuses a run that the hosts' memory cannot hold, and warns of one that is short of cores. */
bool tl_machine_admits(const tl_machine *machine, const tl_run *run, tl_error *error);

/* Opens this rank's workers, as the engine numbers them. Close them even after a failure. */
bool tl_workers_open(const tl_machine *machine, const tl_run *run, const tl_numerics *numerics,
                     tl_device ***workers, tl_error *error);
void tl_workers_close(tl_device **workers);

/* Collective: the summary's `hardware`. */
bool tl_machine_describe(const tl_machine *machine, json_t **hardware, tl_error *error);

#endif
