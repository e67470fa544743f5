#include "analysis/finding.h"

#include "analysis/figures/chart.h"

#include <math.h>
#include <stdlib.h>

/* The best and the worst of a chart's series, over the cases in which all of them ran. */
typedef struct ranking {
    tl_result_text best, worst;
    double ratio;       /* of the best's figure to the worst's, as a geometric mean; NAN for none */
    double bound_ratio; /* of the best's figure to its bound */
    size_t cases;
} ranking;

static const double noticeable = 0.005;

static ranking rank_groups(const tl_chart *chart, const tl_groups *series, const tl_groups *cases)
{
    size_t *const members = tl_allocate(cases->count, sizeof *members);
    double *const logs = tl_allocate(series->count, sizeof *logs);
    double *const bound_logs = tl_allocate(series->count, sizeof *bound_logs);
    ranking result = {.ratio = NAN, .bound_ratio = NAN};
    for (size_t i = 0; i < chart->cells.count; i++)
        if (chart->cells.items[i].value > 0 && ++members[cases->of_cell[i]] == series->count)
            result.cases++;
    for (size_t i = 0; i < chart->cells.count; i++) {
        const tl_cell *const cell = &chart->cells.items[i];
        if (members[cases->of_cell[i]] != series->count)
            continue;
        logs[series->of_cell[i]] += log(cell->value) / (double)result.cases;
        bound_logs[series->of_cell[i]] += log(cell->value / cell->bound) / (double)result.cases;
    }
    const double sign = tl_is_cost(chart->figure.value) ? -1 : 1;
    size_t best = 0;
    size_t worst = 0;
    for (size_t i = 0; i < series->count; i++) {
        best = sign * logs[i] > sign * logs[best] ? i : best;
        worst = sign * logs[i] < sign * logs[worst] ? i : worst;
    }
    if (result.cases > 0) {
        result.ratio = exp(logs[best] - logs[worst]);
        result.bound_ratio = exp(bound_logs[best]);
    }
    result.best = tl_group_label(chart, series, best);
    result.worst = tl_group_label(chart, series, worst);
    free(members);
    free(logs);
    free(bound_logs);
    return result;
}

static ranking rank(const json_t *rows, const char *key, size_t *series_count)
{
    ranking result = {.ratio = NAN};
    tl_chart chart;
    tl_error ignored;
    if (tl_chart_make(&(tl_figure){.value = key}, rows, &chart, &ignored)) {
        tl_groups series = tl_group_by(&chart, chart.figure.series, NULL);
        tl_groups cases = tl_group_without(&chart, chart.figure.series, NULL);
        *series_count = series.count;
        result = rank_groups(&chart, &series, &cases);
        tl_groups_free(&series);
        tl_groups_free(&cases);
    }
    tl_chart_free(&chart);
    return result;
}

static char *volume_clause(const ranking *volume)
{
    if (isnan(volume->ratio))
        return tl_copy_string("");
    char bound[64] = "";
    if (!isnan(volume->bound_ratio))
        snprintf(bound, sizeof bound, " (%.2f times the lower bound)", volume->bound_ratio);
    if (volume->ratio > 1 - noticeable)
        return tl_format("; all move the same bytes over PCIe%s", bound);
    return tl_format("; %s moves the fewest bytes over PCIe, %.0f%% of what %s moves%s",
                     volume->best.text, 100 * volume->ratio, volume->worst.text, bound);
}

char *tl_finding(const json_t *rows)
{
    size_t series = 0;
    const ranking volume = rank(rows, "pcie_bytes", &series);
    const ranking speed = rank(rows, "gflops", &series);
    if (series == 0)
        return tl_copy_string("No run ended well.");
    if (series == 1)
        return tl_format("Only one setting (%s) ended well, so there is nothing to compare.",
                         speed.best.text);
    if (speed.cases == 0)
        return tl_copy_string(
            "The settings have no case in common that ended well, so they cannot be ranked.");
    char opening[64] = "In this sweep";
    if (speed.cases > 1)
        snprintf(opening, sizeof opening, "In the geometric mean of %zu cases", speed.cases);
    char *const ending = volume_clause(&volume);
    char *const sentence =
        speed.ratio < 1 + noticeable
            ? tl_format("%s, all are equally fast%s.", opening, ending)
            : tl_format("%s, %s is fastest, %.2f times as fast as %s%s.", opening, speed.best.text,
                        speed.ratio, speed.worst.text, ending);
    free(ending);
    return sentence;
}
