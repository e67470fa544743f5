/* Any arguments, one a line, give an error or a config that can be written as JSON. Each is also
 * tried as a quantity in every unit. */
#include "base/memory.h"
#include "base/options.h"
#include "base/units.h"
#include "tests/fuzz/input.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const tl_option one_of_each_kind[] = {
    {.name = "json", .kind = TL_OPTION_SWITCH},
    {.name = "n", .value_name = "N", .kind = TL_OPTION_INTEGER},
    {.name = "tol", .value_name = "T", .kind = TL_OPTION_NUMBER, .max = 1},
    {.name = "device-mem", .value_name = "SIZE", .kind = TL_OPTION_SIZE},
    {.name = "matrix", .value_name = "FILE", .kind = TL_OPTION_TEXT},
    {.name = "precision", .value_name = "single|double", .kind = TL_OPTION_CHOICE},
    {.name = "plugin", .value_name = "FILE", .kind = TL_OPTION_LIST},
    {.name = "set", .value_name = "KEY=VALUE", .kind = TL_OPTION_PAIRS},
    {0},
};

static void try_units(const char *text)
{
    for (tl_unit unit = TL_UNIT_NONE; unit <= TL_UNIT_FLOPS_PER_SECOND; unit++) {
        double value;
        tl_error error;
        if (tl_parse_quantity(text, unit, &value, &error))
            assert(isfinite(value) && *tl_format_quantity(value, unit).text);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    char *const text = memcpy(tl_allocate(count + 1, 1), bytes, count);
    TL_ARRAY(const char *) arguments = {0};
    for (char *rest = text; rest;) {
        TL_APPEND(arguments, strsep(&rest, "\n"));
        try_units(arguments.items[arguments.count - 1]);
    }
    tl_settings *settings;
    tl_error error;
    if (tl_settings_parse((const tl_option *const[]){one_of_each_kind, NULL}, (int)arguments.count,
                          arguments.items, &settings, &error)) {
        json_t *const config = tl_settings_config(settings);
        assert(json_dumpb(config, NULL, 0, 0) > 0);
        json_decref(config);
        tl_settings_destroy(settings);
    }
    free(arguments.items);
    free(text);
    return 0;
}
