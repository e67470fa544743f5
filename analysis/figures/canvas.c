#include "analysis/figures/canvas.h"

#include "base/memory.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum {
    SAMPLE_WIDTH = 30,    /* of a legend's mark */
    SUBTITLE_WIDTH = 760, /* beyond which it takes another line */
    X_LABEL_DEPTH = 42,   /* below its panel */
};

static bool continues_a_character(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

/* Within single quotes gnuplot expands nothing, not even backticks. It misreads some doubled
 * quotes, so a quote is joined on as a string of its own. */
tl_quoted tl_quote(const char *text)
{
    static const char joined_quote[] = "'.\"\\047\".'";
    tl_quoted quoted = {"'"};
    char *at = quoted.text + 1;
    const char *const last = quoted.text + sizeof quoted.text - 2;
    for (; *text && at + (continues_a_character(*text) ? 1 : sizeof joined_quote) < last; text++) {
        if (*text == '\'')
            at = stpcpy(at, joined_quote);
        else
            *at++ = (char)((unsigned char)*text < ' ' ? ' ' : *text);
    }
    *at = '\'';
    return quoted;
}

int tl_text_width(const char *text)
{
    int tenths = 0;
    for (; *text; text++) {
        if (strchr(" .,:;'!|()[]/-fijlrt", *text))
            tenths += 45;
        else if (strchr("mwMW%@", *text) || (unsigned char)*text >= 0xe0)
            tenths += 120;
        else if (!continues_a_character(*text))
            tenths += (*text >= 'a' && *text <= 'z') || (*text >= '0' && *text <= '9') ? 77 : 95;
    }
    return tenths / 10;
}

static FILE *open_text(char **text, size_t *bytes)
{
    FILE *stream = open_memstream(text, bytes);
    /* That fails only for want of memory, which tl_allocate reports in the usual way. */
    while (!stream) {
        free(tl_allocate(BUFSIZ, 2));
        stream = open_memstream(text, bytes);
    }
    return stream;
}

void tl_canvas_begin(tl_canvas *canvas)
{
    *canvas = (tl_canvas){.y_room = TL_Y_ROOM};
    canvas->script = open_text(&canvas->script_text, &canvas->script_bytes);
    canvas->data = open_text(&canvas->data_text, &canvas->data_bytes);
}

void tl_canvas_free(tl_canvas *canvas)
{
    fclose(canvas->script);
    fclose(canvas->data);
    free(canvas->script_text);
    free(canvas->data_text);
}

static void reach(tl_canvas *canvas, int x, int y)
{
    if (x + TL_MARGIN > canvas->width)
        canvas->width = x + TL_MARGIN;
    if (y + TL_MARGIN > canvas->height)
        canvas->height = y + TL_MARGIN;
}

void tl_canvas_text(tl_canvas *canvas, int x, int y, tl_text_style style, const char *text)
{
    static const char *const clauses[] = {
        [TL_TEXT_LEFT] = "left",
        [TL_TEXT_RIGHT] = "right",
        [TL_TEXT_CENTRED] = "center",
        [TL_TEXT_UPRIGHT] = "center rotate by 90",
        [TL_TEXT_BOLD] = "left font 'Sans:Bold,14'",
        [TL_TEXT_FAINT] = "left textcolor rgb '#555555'",
    };
    fprintf(canvas->script, "set label %s at screen X(%d),Y(%d) %s front\n", tl_quote(text).text, x,
            y, clauses[style]);
    const int percent_to_the_right[] = {
        [TL_TEXT_LEFT] = 100, [TL_TEXT_CENTRED] = 50, [TL_TEXT_BOLD] = 135, [TL_TEXT_FAINT] = 100};
    reach(canvas, x + tl_text_width(text) * percent_to_the_right[style] / 100, y);
}

int tl_canvas_heading(tl_canvas *canvas, const char *title, const char *subtitle)
{
    int y = TL_MARGIN + TL_LINE_HEIGHT / 2;
    tl_canvas_text(canvas, TL_MARGIN, y, TL_TEXT_BOLD, title);
    char *const copy = tl_copy_string(subtitle);
    for (char *line = copy; *line;) {
        char *next = line + strlen(line);
        for (char *blank; tl_text_width(line) > SUBTITLE_WIDTH && (blank = strrchr(line, ' '));) {
            if (*next)
                next[-1] = ' ';
            *blank = '\0';
            next = blank + 1;
        }
        tl_canvas_text(canvas, TL_MARGIN, y += TL_LINE_HEIGHT, TL_TEXT_FAINT, line);
        line = next;
    }
    free(copy);
    return y + TL_LINE_HEIGHT + TL_MARGIN / 2;
}

void tl_canvas_legend(tl_canvas *canvas, int x, int *y, tl_mark mark, const char *text)
{
    FILE *const script = canvas->script;
    if (!mark.dash && !mark.point)
        fprintf(script,
                "set object rectangle from screen X(%d),Y(%d) to screen X(%d),Y(%d) fillcolor rgb "
                "'#%06x' fillstyle solid noborder\n",
                x, *y - 6, x + SAMPLE_WIDTH, *y + 6, mark.colour);
    /* The SVG driver notices new dashes only together with a new width. */
    if (mark.dash)
        fprintf(script,
                "set arrow from screen X(%d),Y(%d) to screen X(%d),Y(%d) nohead linecolor rgb "
                "'#%06x' dashtype %d linewidth 1.8%d\n",
                x, *y, x + SAMPLE_WIDTH, *y, mark.colour, mark.dash, mark.dash);
    if (mark.point)
        fprintf(
            script,
            "set label '' at screen X(%d),Y(%d) point pointtype %d linecolor rgb '#%06x' front\n",
            x + SAMPLE_WIDTH / 2, *y, mark.point, mark.colour);
    tl_canvas_text(canvas, x + SAMPLE_WIDTH + 8, *y, TL_TEXT_LEFT, text);
    *y += TL_LINE_HEIGHT;
}

int tl_canvas_block(tl_canvas *canvas, const char *columns)
{
    fprintf(canvas->data, "%s# %d: %s\n", canvas->blocks ? "\n\n" : "", canvas->blocks, columns);
    return canvas->blocks++;
}

void tl_canvas_panel(tl_canvas *canvas, tl_box box)
{
    fprintf(canvas->script,
            "set lmargin at screen X(%d); set rmargin at screen X(%d)\n"
            "set tmargin at screen Y(%d); set bmargin at screen Y(%d)\n",
            box.left, box.left + box.width, box.top, box.top + box.height);
    canvas->box = box;
    reach(canvas, box.left + box.width + TL_MARGIN, box.top + box.height + X_LABEL_DEPTH);
}

/* Where gnuplot would put them differs from one format to the next. */
static void label_axes(tl_canvas *canvas)
{
    const tl_box box = canvas->box;
    if (*canvas->x_label)
        tl_canvas_text(canvas, box.left + box.width / 2, box.top + box.height + X_LABEL_DEPTH,
                       TL_TEXT_CENTRED, canvas->x_label);
    if (*canvas->y_label)
        tl_canvas_text(canvas, box.left - canvas->y_room + TL_LINE_HEIGHT, box.top + box.height / 2,
                       TL_TEXT_UPRIGHT, canvas->y_label);
}

void tl_canvas_plot(tl_canvas *canvas, const char *format, ...)
{
    if (canvas->elements == 0)
        label_axes(canvas);
    fputs(canvas->elements++ ? ", \\\n     " : "plot ", canvas->script);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(canvas->script, format, arguments);
    va_end(arguments);
}

void tl_canvas_end_panel(tl_canvas *canvas)
{
    if (canvas->elements == 0)
        tl_canvas_plot(canvas, "NaN");
    fputs("\nunset label; unset arrow; unset object\n", canvas->script);
    canvas->elements = 0;
}

void tl_canvas_axis(tl_canvas *canvas, const char *axis, const char *label, double low, double high)
{
    snprintf(*axis == 'x' ? canvas->x_label : canvas->y_label, sizeof canvas->x_label, "%s", label);
    fprintf(canvas->script, "set %srange [%.9g:%.9g]\n", axis, low, high == low ? low + 1 : high);
}

void tl_canvas_few_tics(tl_canvas *canvas, const char *axis, double span, double least_step)
{
    const double step = fmax(span > 0 ? span / 5 : 1, least_step);
    const double power = pow(10, floor(log10(step)));
    const double digit = step <= power ? 1 : step <= 2 * power ? 2 : step <= 5 * power ? 5 : 10;
    fprintf(canvas->script, "set %stics %g\n", axis, digit * power);
}

tl_quoted tl_mark_clause(tl_mark mark)
{
    tl_quoted clause;
    char *const end = clause.text + sizeof clause.text;
    char *at = clause.text;
    at += snprintf(at, (size_t)(end - at), "with %s%s linecolor rgb '#%06x' linewidth 1.8",
                   mark.dash ? "lines" : "", mark.point ? "points" : "", mark.colour);
    if (mark.dash)
        at += snprintf(at, (size_t)(end - at), " dashtype %d", mark.dash);
    if (mark.point)
        snprintf(at, (size_t)(end - at), " pointtype %d", mark.point);
    return clause;
}
