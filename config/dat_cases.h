/* `hpl --dat`: one command that stands for a run for each grid, N and NB of an HPL.dat. */
#ifndef TL_CONFIG_DAT_CASES_H
#define TL_CONFIG_DAT_CASES_H

#include "config/run.h"
#include "workloads/hpl/dat.h"

typedef struct tl_dat_cases {
    const tl_request *request;
    int count; /* the command's arguments, from the workload's name on */
    const char *const *arguments;
    tl_hpl_dat dat; /* with only the grid that --grid names, if it is given */
} tl_dat_cases;

bool tl_request_has_dat(const tl_request *request);

/* Reads the file, and refuses options that contradict it. */
bool tl_dat_cases_read(const tl_request *request, int count, const char *const *arguments,
                       tl_dat_cases *cases, tl_error *error);

/* Says what of the file is ignored. */
void tl_dat_cases_warn(const tl_dat_cases *cases);

/* Carries out one case, whose arguments end with NULL and include --json. It may leave a summary
 * even if it fails; the caller releases that. */
typedef bool (*tl_case_runner)(const void *context, int count, const char *const *arguments,
                               json_t **summary, tl_error *error);

/* In HPL's order, until one fails. Each result goes to the stream, in HPL's own form or as JSON,
 * and *status becomes the worst; without a stream, neither happens. The runner flushes the stream
 * before a case, as only it can make all ranks stop if that fails. */
bool tl_dat_cases_run(const tl_dat_cases *cases, tl_case_runner runner, const void *context,
                      FILE *stream, int *status, tl_error *error);

#endif
