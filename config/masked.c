#include "config/masked.h"

#include "base/decimal.h"
#include "base/units.h"

#include <stdlib.h>
#include <string.h>

/* Moves past "SECTION." and any number after it, which it gives; -1 if there is no number. */
static bool enter(const char **key, const char *section, long *number)
{
    const size_t length = strlen(section);
    if (strncmp(*key, section, length) != 0 || (*key)[length] != '.')
        return false;
    *key += length + 1;
    *number = -1;
    if (tl_is_digit(**key)) {
        char *end;
        *number = strtol(*key, &end, 10);
        *key = end + (*end == '.');
    }
    return true;
}

/* NULL if the key may matter. */
static const char *reason_masked(const char *key, const tl_setup *setup)
{
    long number;
    if (enter(&key, "node", &number) && number >= setup->nodes)
        return "the run does not use that node (see --nodes)";
    if (enter(&key, "network", &number))
        return setup->nodes == 1 ? "the run has one node (see --nodes)" : NULL;
    const bool of_gpu = enter(&key, "gpu", &number);
    if (!of_gpu && !enter(&key, "pcie", &number) && !enter(&key, "p2p", &number))
        return NULL;
    if (setup->devices == 0 || number >= (long)setup->devices * setup->ranks_per_node)
        return "the run does not use that accelerator (see --gpus)";
    if (of_gpu && strcmp(key, "memory") == 0 && setup->device_bytes > 0)
        return "--device-mem sets the room on each device";
    return NULL;
}

void tl_warn_of_masked_overrides(const tl_settings *settings, const tl_setup *setup)
{
    const char *key;
    const json_t *value;
    json_object_foreach ((json_t *)tl_setting_json(settings, "set"), key, value) {
        const char *const reason = reason_masked(key, setup);
        if (reason)
            tl_warn("--set %s has no effect, since %s", key, reason);
    }
    const int64_t memory_bytes =
        setup->devices > 0 ? tl_gpu_spec_of(setup, 0, 0)->memory_bytes : INT64_MAX;
    if (setup->device_bytes > memory_bytes)
        tl_warn("--device-mem %s is more than the %s of an accelerator of %s",
                tl_format_size((double)setup->device_bytes).text,
                tl_format_size((double)memory_bytes).text, tl_platform_name(setup->platform));
}
