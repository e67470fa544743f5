/* The synchronous schedules. `panel` is left-looking between panels and right-looking inside one:
 * its targets stay on the devices, and each finished column passes through them once. `sync` is one
 * panel of which nothing stays on a device across a barrier. */
#include "workloads/cholesky/graph.h"
#include "workloads/cholesky/kernels.h"

static uint64_t key_of(const tl_cholesky *problem, tl_phase phase)
{
    return (uint64_t)(phase.panel * problem->tiles + phase.step) * TL_CHOLESKY_KERNELS +
           phase.stage;
}

uint64_t tl_phase_key(const tl_cholesky *problem, int32_t row, int32_t column, int32_t step)
{
    const tl_cholesky_kernel stage =
        step < column ? TL_GEMM : tl_cholesky_kernel_of(row, column, step);
    return key_of(problem, (tl_phase){problem->panel_of_column[column], step, stage});
}

static bool is_left_looking(const tl_cholesky *problem, tl_phase phase)
{
    return phase.step < problem->panel_starts[phase.panel];
}

static tl_phase next_phase(const tl_cholesky *problem, tl_phase phase)
{
    if (phase.stage == TL_POTRF)
        return (tl_phase){phase.panel, phase.step, TL_TRSM};
    if (phase.step == problem->panel_starts[phase.panel + 1] - 1)
        return (tl_phase){phase.panel + 1, 0, TL_GEMM};
    if (phase.stage == TL_TRSM)
        return (tl_phase){phase.panel, phase.step, TL_GEMM};
    phase.step++;
    phase.stage = is_left_looking(problem, phase) ? TL_GEMM : TL_POTRF;
    return phase;
}

static void close_phase(tl_cholesky_graph *graph)
{
    tl_job barrier = {.task = {.key = key_of(graph->problem, graph->phase), .serial = UINT64_MAX},
                      .placement = TL_ALL_RANKS};
    if (graph->problem->schedule == TL_SCHEDULE_SYNC)
        barrier.flags = TL_FLUSH_ALL;
    else if (graph->phase.stage == TL_GEMM)
        barrier.flags = TL_FLUSH_PUBLISHED;
    tl_engine_submit(graph->engine, &barrier);
}

/* The tasks of a phase depend only on earlier phases, so all are ready at once. They go row by row,
 * so that a finished tile is needed either briefly or for the whole phase. */
static void open_phase(tl_cholesky_graph *graph)
{
    const tl_phase phase = graph->phase;
    const int32_t *const starts = graph->problem->panel_starts;
    const bool updates = phase.stage == TL_GEMM;
    const int32_t first_column =
        updates ? (int32_t)tl_max(starts[phase.panel], phase.step + 1) : phase.step;
    const int32_t end_column = updates ? starts[phase.panel + 1] : phase.step + 1;
    const int32_t end_row = phase.stage == TL_POTRF ? phase.step + 1 : graph->problem->tiles;
    const tl_local_tiles *const local = &graph->local;
    for (int32_t row = first_column + (phase.stage == TL_TRSM); row < end_row; row++) {
        for (int32_t tile = tl_first_tile_from(local, row, first_column);
             tile < local->row_starts[row + 1] && local->tiles[tile].column < end_column; tile++) {
            graph->left_in_phase++;
            tl_cholesky_submit(graph, tile);
        }
    }
    if (graph->left_in_phase == 0)
        close_phase(graph);
}

void tl_phases_start(tl_cholesky_graph *graph)
{
    graph->phase = (tl_phase){.stage = TL_POTRF};
    open_phase(graph);
}

void tl_phases_task_done(tl_cholesky_graph *graph)
{
    if (--graph->left_in_phase == 0)
        close_phase(graph);
}

void tl_phases_barrier_passed(tl_cholesky_graph *graph)
{
    const tl_totals *const totals = tl_engine_running_totals(graph->engine);
    const int64_t bytes = totals->h2d_bytes + totals->d2h_bytes;
    if (is_left_looking(graph->problem, graph->phase))
        graph->left_looking_bytes += bytes - graph->bytes_before_phase;
    graph->bytes_before_phase = bytes;
    if (graph->phase.step == graph->problem->tiles - 1)
        return;
    graph->phase = next_phase(graph->problem, graph->phase);
    open_phase(graph);
}
