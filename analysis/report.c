#include "analysis/report.h"

#include "analysis/columns.h"
#include "analysis/figures/figure.h"
#include "base/numbers.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const standard_kinds[] = {"pcie", "gflops"};

void tl_report_print_table(const json_t *rows, FILE *stream)
{
    tl_columns columns = tl_columns_for(rows);
    const size_t count = columns.list.count;
    int *const widths = tl_allocate(count, sizeof *widths);
    for (size_t c = 0; c + 1 < count; c++) {
        const tl_column *const column = &columns.list.items[c];
        widths[c] = (int)strlen(column->heading);
        for (size_t r = 0; r < json_array_size(rows); r++)
            widths[c] = (int)tl_max(
                widths[c], (int64_t)strlen(tl_column_text(column, json_array_get(rows, r)).text));
    }
    for (size_t line = 0; line <= json_array_size(rows); line++) {
        for (size_t c = 0; c < count; c++) {
            const tl_column *const column = &columns.list.items[c];
            fprintf(stream, "%*s%s", column->is_setting ? -widths[c] : widths[c],
                    line == 0 ? column->heading
                              : tl_column_text(column, json_array_get(rows, line - 1)).text,
                    c + 1 < count ? "  " : "\n");
        }
    }
    free(widths);
    tl_columns_free(&columns);
}

static bool read_figure(const json_t *experiment, size_t index, tl_figure *figure,
                        const char **file, tl_error *error)
{
    if (tl_figure_from_json(json_array_get(json_object_get(experiment, "figures"), index), figure,
                            file, error) &&
        (!*file || !strchr(*file, '/') ||
         TL_FAIL(error, TL_EXIT_USAGE, "'%s' goes in the sweep's folder; give a name without /",
                 *file)))
        return true;
    tl_error_prefix(error, "figure %zu of the experiment", index + 1);
    return false;
}

bool tl_report_check_figures(const json_t *experiment, tl_error *error)
{
    for (size_t i = 0; i < json_array_size(json_object_get(experiment, "figures")); i++) {
        tl_figure figure;
        const char *file = NULL;
        if (!read_figure(experiment, i, &figure, &file, error))
            return false;
    }
    return true;
}

typedef struct gallery {
    const json_t *rows;
    const char *folder;
    json_t *paths; /* of the figures drawn */
    tl_error first_error;
} gallery;

/* KIND.svg, then KIND-2.svg and so on. */
static char *free_path(const gallery *figures, const char *kind)
{
    char *path = tl_format("%s/%s.svg", figures->folder, kind);
    for (int number = 2; tl_keys_contain(figures->paths, path); number++) {
        free(path);
        path = tl_format("%s/%s-%d.svg", figures->folder, kind, number);
    }
    return path;
}

/* Takes over the path. A standard figure that does not suit the results is only worth a warning. */
static void draw(gallery *figures, const tl_figure *figure, char *path, bool asked_for)
{
    tl_error error;
    if (tl_figure_of_results(figure, figures->rows, path, &error)) {
        json_array_append_new(figures->paths, json_string_nocheck(path));
    } else if (!asked_for && error.status == TL_EXIT_USAGE) {
        /* One from an earlier sweep would pass for this one's. */
        unlink(path);
        tl_warn("no %s: %s", path, error.message);
    } else if (figures->first_error.status == TL_EXIT_OK) {
        figures->first_error = error;
    }
    free(path);
}

bool tl_report_write(const json_t *experiment, const json_t *rows, const char *folder,
                     tl_error *error)
{
    if (!tl_report_check_figures(experiment, error))
        return false;
    gallery figures = {rows, folder, json_array(), {.status = TL_EXIT_OK}};
    for (size_t i = 0; i < json_array_size(json_object_get(experiment, "figures")); i++) {
        tl_figure figure;
        const char *file = NULL;
        if (read_figure(experiment, i, &figure, &file, error))
            draw(&figures, &figure,
                 file ? tl_format("%s/%s", folder, file) : free_path(&figures, figure.kind), true);
    }
    for (size_t i = 0; i < TL_COUNT_OF(standard_kinds); i++) {
        char *const path = tl_format("%s/%s.svg", folder, standard_kinds[i]);
        if (tl_keys_contain(figures.paths, path))
            free(path);
        else
            draw(&figures, &(tl_figure){.kind = standard_kinds[i]}, path, false);
    }
    char *const path = tl_format("%s/report.html", folder);
    const bool written = tl_report_write_html(experiment, rows, figures.paths, path, error);
    free(path);
    json_decref(figures.paths);
    if (written && figures.first_error.status != TL_EXIT_OK)
        *error = figures.first_error;
    return written && figures.first_error.status == TL_EXIT_OK;
}
