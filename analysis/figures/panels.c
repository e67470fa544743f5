#include "analysis/figures/panels.h"

#include "base/numbers.h"

enum {
    ROW_WIDTH = 1300,
    ROOM_BELOW = 66,
    SCALE_WIDTH = 14,
    SCALE_NUMBERS = 76, /* the room for them */
    TALLEST_SCALE = 300,
};

void tl_panels_begin(tl_canvas *canvas, const tl_panels *panels, size_t index, const char *label)
{
    const int pitch =
        panels->left_room + (int)tl_max(panels->width, panels->label_width) + TL_MARGIN;
    const int columns =
        (int)tl_max(1, tl_min(tl_min(ROW_WIDTH / pitch, 4), (int64_t)panels->count));
    const tl_box box = {
        .left = panels->left_room + (int)index % columns * pitch,
        .top = panels->top + TL_LINE_HEIGHT +
               (int)index / columns * (panels->height + TL_LINE_HEIGHT + ROOM_BELOW),
        .width = panels->width,
        .height = panels->height,
    };
    tl_canvas_text(canvas, box.left, box.top - TL_LINE_HEIGHT * 2 / 3, TL_TEXT_LEFT, label);
    tl_canvas_panel(canvas, box);
    canvas->y_room = panels->left_room;
    if (index > 0) {
        fputs("unset colorbox\n", canvas->script);
        return;
    }
    const int left = columns * pitch + TL_MARGIN;
    const int height = (int)tl_min(panels->height, TALLEST_SCALE);
    fprintf(canvas->script, "%sset colorbox user origin X(%d),Y(%d) size %d/W,%d/H noborder\n",
            tl_colour_scale, left, box.top + height, SCALE_WIDTH, height);
    fprintf(canvas->script, "set cbrange [%.9g:%.9g]\n", panels->scale_low,
            panels->scale_high > panels->scale_low ? panels->scale_high : panels->scale_low + 1);
    tl_canvas_text(canvas, left + SCALE_WIDTH + SCALE_NUMBERS, box.top + height / 2,
                   TL_TEXT_UPRIGHT, panels->scale_label);
}
