#include "analysis/trace/compare.h"

#include "analysis/figures/labels.h"
#include "traces/format.h"
#include "traces/summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* An activity in both runs; zeroed for one that lacks it. */
typedef struct pair {
    const char *name;
    bool is_kernel;
    tl_activity in[2];
} pair;

typedef struct comparison {
    const tl_analysis *runs[2];
    TL_ARRAY(pair) pairs; /* by falling difference in time */
} comparison;

static const struct {
    const char *key, *name;
    tl_unit unit;
} totals[] = {
    {"seconds", "time", TL_UNIT_SECONDS},
    {"gflops", "Gflop/s", TL_UNIT_NONE},
    {"tasks", "tasks", TL_UNIT_NONE},
    {"pcie_bytes", "PCIe bytes", TL_UNIT_BYTES},
    {"h2d_bytes", "  host to device", TL_UNIT_BYTES},
    {"d2h_bytes", "  device to host", TL_UNIT_BYTES},
    {"p2p_bytes", "device to device", TL_UNIT_BYTES},
    {"network_bytes", "network bytes", TL_UNIT_BYTES},
    {"evictions", "evictions", TL_UNIT_NONE},
};

static double gap_of(const pair *activity)
{
    return activity->in[1].seconds - activity->in[0].seconds;
}

static int by_falling_gap(const void *first, const void *second)
{
    const pair *const a = first;
    const pair *const b = second;
    if (fabs(gap_of(a)) != fabs(gap_of(b)))
        return fabs(gap_of(a)) > fabs(gap_of(b)) ? -1 : 1;
    return strcmp(a->name, b->name);
}

static void pair_activities(comparison *both)
{
    TL_RESERVE(both->pairs, 1);
    for (int run = 0; run < 2; run++) {
        for (size_t i = 0; i < both->runs[run]->activities.count; i++) {
            const tl_activity *const activity = &both->runs[run]->activities.items[i];
            size_t at = 0;
            while (at < both->pairs.count &&
                   strcmp(both->pairs.items[at].name, activity->name) != 0)
                at++;
            if (at == both->pairs.count)
                TL_APPEND(both->pairs,
                          (pair){.name = activity->name, .is_kernel = tl_is_kernel(activity)});
            both->pairs.items[at].in[run] = *activity;
        }
    }
    qsort(both->pairs.items, both->pairs.count, sizeof(pair), by_falling_gap);
}

static double rate_of(const tl_activity *activity)
{
    return activity->seconds > 0 && activity->amount > 0 ? activity->amount / activity->seconds
                                                         : NAN;
}

static tl_quantity_text format_value(double value, tl_unit unit)
{
    tl_quantity_text text = {"-"};
    if (unit == TL_UNIT_NONE && isfinite(value))
        snprintf(text.text, sizeof text.text, value == floor(value) ? "%.0f" : "%.5g", value);
    else if (isfinite(value))
        text = tl_format_quantity(value, unit);
    return text;
}

static tl_quantity_text format_change(double from, double to)
{
    tl_quantity_text text = {"-"};
    if (from > 0 && isfinite(to))
        snprintf(text.text, sizeof text.text, to > 10 * from ? "x%.0f" : "%+.1f%%",
                 to > 10 * from ? to / from : 100 * (to / from - 1));
    return text;
}

static void print_row(FILE *stream, const char *name, double a, double b, tl_unit unit)
{
    if (a > 0 || b > 0)
        fprintf(stream, "  %-26s %14s %14s %9s\n", name, format_value(a, unit).text,
                format_value(b, unit).text, format_change(a, b).text);
}

static void print_heading(FILE *stream, const char *heading)
{
    fprintf(stream, "\n%-28s %14s %14s %9s\n", heading, "A", "B", "B vs A");
}

static double mean_seconds(const tl_worker_time *time, tl_cause cause)
{
    return time->workers > 0 ? time->seconds[cause] / (double)time->workers : 0;
}

static void print_time(FILE *stream, const char *heading, const tl_worker_time *a,
                       const tl_worker_time *b)
{
    if (a->workers + b->workers == 0)
        return;
    print_heading(stream, heading);
    for (tl_cause cause = 0; cause < TL_CAUSES; cause++)
        print_row(stream, tl_cause_name(cause), mean_seconds(a, cause), mean_seconds(b, cause),
                  TL_UNIT_SECONDS);
}

static void print_activities(FILE *stream, const comparison *both)
{
    print_heading(stream, "Time in kernels and on links");
    for (size_t i = 0; i < both->pairs.count; i++) {
        const pair *const each = &both->pairs.items[i];
        print_row(stream, each->name, each->in[0].seconds, each->in[1].seconds, TL_UNIT_SECONDS);
    }
    print_heading(stream, "Their rates");
    for (size_t i = 0; i < both->pairs.count; i++) {
        const pair *const each = &both->pairs.items[i];
        print_row(stream, each->name, rate_of(&each->in[0]), rate_of(&each->in[1]),
                  each->is_kernel ? TL_UNIT_FLOPS_PER_SECOND : TL_UNIT_BYTES_PER_SECOND);
    }
}

static void print_largest_differences(FILE *stream, const comparison *both)
{
    const pair *const most = both->pairs.items;
    if (both->pairs.count == 0 || gap_of(most) == 0)
        fputs("\nKernels and links take the same time in both.\n", stream);
    else if (most->in[0].count == 0 || most->in[1].count == 0)
        fprintf(stream, "\nThey differ most in %s, which only %s has.\n", most->name,
                most->in[0].count ? "A" : "B");
    else
        fprintf(stream, "\nThey differ most in %s: B spends %s %s on it (%s %s, rate %s).\n",
                most->name, format_value(fabs(gap_of(most)), TL_UNIT_SECONDS).text,
                gap_of(most) > 0 ? "more" : "less", most->is_kernel ? "flops" : "bytes",
                format_change(most->in[0].amount, most->in[1].amount).text,
                format_change(rate_of(&most->in[0]), rate_of(&most->in[1])).text);

    const bool on_devices =
        both->runs[0]->devices.workers > 0 && both->runs[1]->devices.workers > 0;
    const tl_worker_time *const a = on_devices ? &both->runs[0]->devices : &both->runs[0]->cpus;
    const tl_worker_time *const b = on_devices ? &both->runs[1]->devices : &both->runs[1]->cpus;
    tl_cause widest = TL_BUSY;
    double gap = 0;
    for (tl_cause cause = 0; a->workers > 0 && b->workers > 0 && cause < TL_CAUSES; cause++) {
        if (fabs(mean_seconds(b, cause) - mean_seconds(a, cause)) > fabs(gap)) {
            gap = mean_seconds(b, cause) - mean_seconds(a, cause);
            widest = cause;
        }
    }
    if (gap != 0)
        fprintf(stream, "A %s of B is %s for %s %s, the largest change in its time.\n",
                on_devices ? "device" : "CPU worker", tl_cause_name(widest),
                format_value(fabs(gap), TL_UNIT_SECONDS).text, gap > 0 ? "more" : "less");
}

static void print_table(FILE *stream, const comparison *both)
{
    const tl_analysis *const a = both->runs[0];
    const tl_analysis *const b = both->runs[1];
    for (int run = 0; run < 2; run++) {
        json_t *const rows = json_pack("[O]", both->runs[run]->summary);
        fprintf(stream, "%c  %s: %s\n", 'A' + run, both->runs[run]->path,
                tl_common_label(rows).text);
        json_decref(rows);
    }
    print_heading(stream, "Totals");
    for (size_t i = 0; i < TL_COUNT_OF(totals); i++)
        print_row(stream, totals[i].name, tl_summary_number(a->summary, totals[i].key),
                  tl_summary_number(b->summary, totals[i].key), totals[i].unit);
    print_activities(stream, both);
    print_time(stream, "Time of the average device", &a->devices, &b->devices);
    print_time(stream, "Time of the average CPU", &a->cpus, &b->cpus);
    print_largest_differences(stream, both);
}

static void print_json(FILE *stream, const comparison *both)
{
    json_t *const differences = json_array();
    for (size_t i = 0; i < both->pairs.count; i++) {
        json_t *const entry = json_pack("{s:s}", "activity", both->pairs.items[i].name);
        tl_summary_set_number(entry, "seconds", gap_of(&both->pairs.items[i]));
        json_array_append_new(differences, entry);
    }
    json_t *const object = json_pack(
        "{s:s, s:i, s:o, s:o, s:o}", "type", "comparison", "format", TL_FORMAT, "differences",
        differences, "a", tl_analysis_json(both->runs[0]), "b", tl_analysis_json(both->runs[1]));
    tl_summary_print(object, true, stream);
    json_decref(object);
}

void tl_compare_print(const tl_analysis *first, const tl_analysis *second, bool as_json,
                      FILE *stream)
{
    comparison both = {.runs = {first, second}};
    for (int run = 0; run < 2; run++)
        if (!tl_analysis_is_sound(both.runs[run]))
            tl_warn("%s fails a check, so its figures may mislead; see tilelab analyze",
                    both.runs[run]->path);
    pair_activities(&both);
    if (as_json)
        print_json(stream, &both);
    else
        print_table(stream, &both);
    free(both.pairs.items);
}
