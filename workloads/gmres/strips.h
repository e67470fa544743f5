/* GMRES's inner loops, on strips of rows that fit the registers. */
#ifndef TL_WORKLOADS_GMRES_STRIPS_H
#define TL_WORKLOADS_GMRES_STRIPS_H

#include "workloads/gmres/method.h"

/* Sums are taken in a fixed order and nothing is contracted, so every clone gives the same bits.
 * The choice of a clone runs before ThreadSanitizer has started, and would crash under it. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__SANITIZE_THREAD__)
#define TL_VECTORISED __attribute__((target_clones("avx2", "default")))
#else
#define TL_VECTORISED
#endif
/* So that a loop is compiled for each clone that uses it. */
#define TL_INNER_LOOP static inline __attribute__((always_inline))

enum {
    TL_LANES = 4,
    TL_STRIP_ROWS = 4 * TL_LANES,
    TL_LINE_BYTES = 64,
    TL_AHEAD_ENTRIES = 512,
    TL_AHEAD_BYTES = 1024, /* in each column: the hardware does not follow so many streams */
};

typedef double tl_lanes
    __attribute__((vector_size(TL_LANES * sizeof(double)), aligned(8), may_alias));

typedef struct tl_gmres_strip {
    tl_lanes a, b, c, d;
} tl_gmres_strip;

/* Dot products in the making. */
typedef struct tl_lane_sums {
    _Alignas(TL_LINE_BYTES) tl_lanes of[TL_GMRES_MAX_RESTART + 1];
} tl_lane_sums;

/* Into the second-level cache, which can wait for more lines at once than the first. */
TL_INNER_LOOP void tl_prefetch_lines(const void *start, size_t offset_bytes, size_t lines)
{
    for (size_t line = 0; line < lines; line++)
        __builtin_prefetch((const char *)start + offset_bytes + line * TL_LINE_BYTES, 0, 2);
}

TL_INNER_LOOP tl_gmres_strip tl_load_strip(const double *elements)
{
    const tl_lanes *const lanes = (const tl_lanes *)elements;
    return (tl_gmres_strip){lanes[0], lanes[1], lanes[2], lanes[3]};
}

TL_INNER_LOOP void tl_store_strip(double *elements, tl_gmres_strip strip)
{
    tl_lanes *const lanes = (tl_lanes *)elements;
    lanes[0] = strip.a;
    lanes[1] = strip.b;
    lanes[2] = strip.c;
    lanes[3] = strip.d;
}

TL_INNER_LOOP tl_gmres_strip tl_scale_strip(double weight, tl_gmres_strip strip)
{
    return (tl_gmres_strip){weight * strip.a, weight * strip.b, weight * strip.c, weight * strip.d};
}

TL_INNER_LOOP tl_gmres_strip tl_add_strip(tl_gmres_strip sum, double weight, tl_gmres_strip term)
{
    return (tl_gmres_strip){sum.a + weight * term.a, sum.b + weight * term.b,
                            sum.c + weight * term.c, sum.d + weight * term.d};
}

TL_INNER_LOOP void tl_dot_strips(tl_gmres_strip left, tl_gmres_strip right, tl_lanes *sum)
{
    *sum += (left.a * right.a + left.b * right.b) + (left.c * right.c + left.d * right.d);
}

TL_INNER_LOOP void tl_clear_lanes(tl_lane_sums *lanes, int32_t count)
{
    for (int32_t dot = 0; dot < count; dot++)
        lanes->of[dot] = (tl_lanes){0};
}

TL_INNER_LOOP void tl_add_lanes(const tl_lane_sums *lanes, int32_t count, double *sums)
{
    for (int32_t dot = 0; dot < count; dot++)
        sums[dot] +=
            (lanes->of[dot][0] + lanes->of[dot][1]) + (lanes->of[dot][2] + lanes->of[dot][3]);
}

/* A sparse matrix's entries, from some row on. */
typedef struct tl_entries {
    const double *values;
    const int32_t *columns;
} tl_entries;

/* These two move `entries` past the rows that they multiply. */
TL_INNER_LOOP double tl_multiply_row(tl_entries *entries, int64_t length, const double *source,
                                     double sum)
{
    for (int64_t at = 0; at < length; at++)
        sum += *entries->values++ * source[*entries->columns++];
    return sum;
}

/* TL_LANES rows. If they are of one length they share a loop, which hides each sum's latency. */
TL_INNER_LOOP void tl_multiply_abreast(tl_entries *entries, const int32_t *lengths,
                                       const double *source, double *target)
{
    const int64_t length = lengths[0];
    const double *value = entries->values;
    const int32_t *column = entries->columns;
    tl_prefetch_lines(value, TL_AHEAD_ENTRIES * sizeof *value, 3);
    tl_prefetch_lines(column, TL_AHEAD_ENTRIES * sizeof *column, 2);
    if (lengths[1] != length || lengths[2] != length || lengths[3] != length) {
        for (int64_t lane = 0; lane < TL_LANES; lane++)
            target[lane] = tl_multiply_row(entries, lengths[lane], source, 0);
        return;
    }
    *entries = (tl_entries){value + TL_LANES * length, column + TL_LANES * length};
    double first = 0, second = 0, third = 0, fourth = 0;
    for (const double *const end = value + length; value < end; value++, column++) {
        first += value[0] * source[column[0]];
        second += value[length] * source[column[length]];
        third += value[2 * length] * source[column[2 * length]];
        fourth += value[3 * length] * source[column[3 * length]];
    }
    *(tl_lanes *)target = (tl_lanes){first, second, third, fourth};
}

#endif
