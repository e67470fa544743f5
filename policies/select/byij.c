/* Tsujita and Endo's ByIJ: stay in the column of the task that finished last, else in its row. */
#include "base/list.h"
#include "policies/tilelab_policy.h"

#include <stdlib.h>

typedef struct lines {
    TL_ARRAY(tl_chain) tasks; /* by row or column */
    tl_links links;
} lines;

typedef struct position {
    int32_t row, column;
} position;

typedef struct byij {
    tl_list by_age;
    lines rows, columns;
    position last_done[]; /* by worker */
} byij;

static void *create(const tl_view *view, const double *parameters)
{
    const int32_t workers = view->run->devices + view->run->cpus;
    return tl_allocate(1, sizeof(byij) + (size_t)workers * sizeof(position));
}

static void destroy(void *state)
{
    byij *const self = state;
    free(self->by_age.links.items);
    free(self->rows.tasks.items);
    free(self->rows.links.items);
    free(self->columns.tasks.items);
    free(self->columns.links.items);
    free(self);
}

static tl_chain *line(lines *all, int32_t index)
{
    TL_RESERVE(all->tasks, index + 1);
    return &all->tasks.items[index];
}

static void add(void *state, const tl_view *view, tl_task_id id)
{
    byij *const self = state;
    const tl_task *const task = view->task(view, id);
    tl_list_append(&self->by_age, id);
    tl_chain_append(line(&self->rows, task->row), &self->rows.links, id);
    tl_chain_append(line(&self->columns, task->column), &self->columns.links, id);
}

static void remove_task(void *state, const tl_view *view, tl_task_id id)
{
    byij *const self = state;
    const tl_task *const task = view->task(view, id);
    tl_list_remove(&self->by_age, id);
    tl_chain_remove(line(&self->rows, task->row), &self->rows.links, id);
    tl_chain_remove(line(&self->columns, task->column), &self->columns.links, id);
}

static void on_done(void *state, const tl_view *view, tl_task_id id, int32_t worker)
{
    byij *const self = state;
    const tl_task *const task = view->task(view, id);
    self->last_done[worker] = (position){task->row, task->column};
}

static tl_task_id choose(void *state, const tl_view *view, int32_t worker)
{
    byij *const self = state;
    tl_task_id task = tl_chain_front(line(&self->columns, self->last_done[worker].column));
    if (task == TL_NONE)
        task = tl_chain_front(line(&self->rows, self->last_done[worker].row));
    return task != TL_NONE ? task : tl_list_front(&self->by_age);
}

const tl_select_policy tl_select_byij = {
    .info = {.name = "byij",
             .summary =
                 "in the column of the worker's last task, else in its row, else the oldest"},
    .create = create,
    .destroy = destroy,
    .add = add,
    .remove = remove_task,
    .choose = choose,
    .on_done = on_done,
};
