/* The kinds of figure. Each lays itself out on a canvas. */
#ifndef TL_ANALYSIS_FIGURES_KINDS_H
#define TL_ANALYSIS_FIGURES_KINDS_H

#include "analysis/figures/canvas.h"
#include "analysis/figures/chart.h"

/* Of results. */
bool tl_draw_bars(tl_canvas *canvas, const tl_chart *chart, tl_error *error);
bool tl_draw_lines(tl_canvas *canvas, const tl_chart *chart, bool with_ideal, tl_error *error);
bool tl_draw_tradeoff(tl_canvas *canvas, const tl_chart *chart, tl_error *error);
bool tl_draw_heatmap(tl_canvas *canvas, const tl_chart *chart, tl_error *error);

/* Of the traces in `paths`, which ends with NULL. */
typedef bool tl_trace_drawing(tl_canvas *canvas, const tl_figure *figure, const char *const *paths,
                              tl_error *error);
tl_trace_drawing tl_draw_gantt, tl_draw_timeline, tl_draw_tiles, tl_draw_residual;

#endif
