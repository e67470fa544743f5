#include "cli/trace_operands.h"

bool tl_parse_with_traces(const tl_option *options, size_t traces, int count,
                          const char *const *arguments, tl_settings **settings, tl_error *error)
{
    const tl_option *const tables[] = {options, NULL};
    if (!tl_settings_parse(tables, count, arguments, settings, error))
        return false;
    if (tl_settings_operand(*settings, traces - 1) && !tl_settings_operand(*settings, traces))
        return true;
    tl_settings_destroy(*settings);
    return TL_FAIL(error, TL_EXIT_USAGE,
                   "name exactly %s; sim and run record one with --trace FILE",
                   traces == 1 ? "one trace" : "two traces");
}
