/* Two runs side by side: totals, kernels, links and idle time, and where they differ most. */
#ifndef TL_ANALYSIS_TRACE_COMPARE_H
#define TL_ANALYSIS_TRACE_COMPARE_H

#include "analysis/trace/analysis.h"

/* Changes are of the second against the first. */
void tl_compare_print(const tl_analysis *first, const tl_analysis *second, bool as_json,
                      FILE *stream);

#endif
