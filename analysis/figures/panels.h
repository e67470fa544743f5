/* Panels of one size in rows, each under its label, with one colour scale beside them. */
#ifndef TL_ANALYSIS_FIGURES_PANELS_H
#define TL_ANALYSIS_FIGURES_PANELS_H

#include "analysis/figures/canvas.h"

enum {
    TL_MOST_PANELS = 36,
};

typedef struct tl_panels {
    size_t count;
    int top;
    int width, height; /* of each */
    int left_room;     /* for its y axis */
    int label_width;   /* the widest */
    const char *scale_label;
    double scale_low, scale_high;
} tl_panels;

/* Starts the index-th panel; the scale is drawn with the first. */
void tl_panels_begin(tl_canvas *canvas, const tl_panels *panels, size_t index, const char *label);

#endif
