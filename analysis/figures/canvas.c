#include "analysis/figures/canvas.h"

#include "base/memory.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum {
    SAMPLE_WIDTH = 30,    /* of a legend's mark */
    SUBTITLE_WIDTH = 760, /* beyond which it takes another line */
    ROOM_BELOW_PANEL = 40,
};

static bool continues_a_character(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

/* Within single quotes gnuplot expands nothing, not even backticks; a quote is doubled. */
tl_quoted tl_quote(const char *text)
{
    tl_quoted quoted = {"'"};
    size_t length = 1;
    for (; *text && (length + 8 < sizeof quoted.text ||
                     (continues_a_character(*text) && length + 3 < sizeof quoted.text));
         text++) {
        if (*text == '\'')
            quoted.text[length++] = '\'';
        quoted.text[length++] = (char)((unsigned char)*text < ' ' ? ' ' : *text);
    }
    quoted.text[length] = '\'';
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
    *canvas = (tl_canvas){0};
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
        [TL_TEXT_BOLD] = "left font 'Sans:Bold,12'",
        [TL_TEXT_FAINT] = "left textcolor rgb '#555555'",
    };
    fprintf(canvas->script, "set label %s at screen X(%d),Y(%d) %s front\n", tl_quote(text).text, x,
            y, clauses[style]);
    const int width = tl_text_width(text) * (style == TL_TEXT_BOLD ? 115 : 100) / 100;
    reach(canvas, style == TL_TEXT_RIGHT ? x : x + width, y);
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
    if (mark.dash)
        fprintf(script,
                "set arrow from screen X(%d),Y(%d) to screen X(%d),Y(%d) nohead linecolor rgb "
                "'#%06x' dashtype %d linewidth 1.8\n",
                x, *y, x + SAMPLE_WIDTH, *y, mark.colour, mark.dash);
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
    reach(canvas, box.left + box.width + TL_MARGIN, box.top + box.height + ROOM_BELOW_PANEL);
}

void tl_canvas_plot(tl_canvas *canvas, const char *format, ...)
{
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
    fprintf(canvas->script, "set %slabel %s\nset %srange [%.9g:%.9g]\n", axis, tl_quote(label).text,
            axis, low, high == low ? low + 1 : high);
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
