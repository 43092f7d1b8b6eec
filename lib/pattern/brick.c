/* Bricks in running bond. The bounds are divided into half bricks, which pair up differently in odd and even courses.
 * The top and bottom of a whole brick each name only one of their two neighbours. Some numbers have no cell. */
#include "pattern/cuts.h"

#define USUAL_BRICKS 100

typedef struct brickwork {
    int along, across;  /* The axes of a brick's length and depth. */
    uint32_t counts[3]; /* Of half bricks along each axis. */
    uint32_t row;       /* Bricks in a shifted course, which has the most. */
    const double *places[3];
    bool halves;
} brickwork;

/* Of the cell that holds the half brick at this place in the lattice. */
static uint32_t number_at(const brickwork *self, const uint32_t at[3])
{
    uint32_t half = 2 * self->row * (at[1] + self->counts[1] * at[self->across]) + at[self->along] + at[1] % 2;
    return self->halves ? half : half / 2;
}

/* Ends the cell at the low or high side of the half brick `at`, unless the bounds end there. */
static fr_status cut_side(const brickwork *self, const uint32_t at[3], int axis, bool low, fr_cell *cell)
{
    if (at[axis] == (low ? 0 : self->counts[axis] - 1))
        return FR_OK;
    uint32_t next[3] = {at[0], at[1], at[2]};
    next[axis] = low ? at[axis] - 1 : at[axis] + 1;
    fr_plane plane = fr_plane_across(axis, self->places[axis][at[axis] - low]);
    return fr_cell_keep_side(cell, plane, low, number_at(self, next));
}

static fr_status build_cell(const void *maker, uint32_t number, fr_cell *cell)
{
    const brickwork *self = maker;
    uint32_t half = self->halves ? number : 2 * number, course = half / (2 * self->row), first[3], last[3];
    first[1] = last[1] = course % self->counts[1];
    first[self->across] = last[self->across] = course / self->counts[1];
    uint32_t column = half % (2 * self->row), shift = first[1] % 2, end = column + !self->halves - shift;
    first[self->along] = column < shift ? 0 : column - shift;
    last[self->along] = end < self->counts[self->along] ? end : end - 1;
    for (int axis = 0; axis < 3; axis++) {
        FR_TRY(cut_side(self, first, axis, true, cell));
        FR_TRY(cut_side(self, last, axis, false, cell));
    }
    return FR_OK;
}

static double count_layers(const fr_cut_box *box, int axis, double pitch)
{
    return fr_max(1, ceil((box->size.at[axis] - fr_min(box->rounding.at[axis], pitch / 4)) / pitch));
}

static double count_cells(const brickwork *self, fr_vec3 layers)
{
    double columns = layers.at[self->along];
    if (self->halves || isinf(layers.x * layers.y * layers.z))
        return layers.x * layers.y * layers.z;
    double plain = ceil(layers.y / 2) * ceil(columns / 2), shifted = floor(layers.y / 2) * ceil((columns + 1) / 2);
    return (plain + shifted) * layers.at[self->across];
}

static fr_status list_cells(const brickwork *self, fr_arena *arena, size_t count, fr_cells *cells)
{
    uint32_t *order = fr_arena_array(arena, count, sizeof *order), at[3];
    if (!order)
        return FR_ERR_MEMORY;
    for (uint32_t course = 0; course < self->counts[1] * self->counts[self->across]; course++) {
        FR_TRY(fr_context_tick(arena->context, course, SIZE_MAX));
        at[1] = course % self->counts[1];
        at[self->across] = course / self->counts[1];
        at[self->along] = 0;
        uint32_t number = number_at(self, at);
        at[self->along] = self->counts[self->along] - 1;
        for (uint32_t last = number_at(self, at); number <= last; number++)
            order[cells->count++] = number;
        cells->number_count = number + (self->halves ? number % 2 : 0);
    }
    cells->order = order;
    return FR_OK;
}

static fr_status make_cells(const fr_setting *setting, fr_arena *arena, bool halves, fr_cells *cells)
{
    brickwork *self = fr_arena_array(arena, 1, sizeof *self);
    if (!self)
        return FR_ERR_MEMORY;
    fr_vec3 brick = setting->options->brick, layers;
    int along = brick.z > brick.x ? 2 : 0;
    *self = (brickwork){.along = along, .across = 2 - along, .halves = halves};

    fr_cut_box box = fr_cut_box_make(setting->solid);
    fr_vec3 pitch = fr_vec3_scale(brick, box.grid.scale);
    pitch.at[along] /= 2;
    for (int axis = 0; axis < 3; axis++)
        layers.at[axis] = count_layers(&box, axis, pitch.at[axis]);
    double count = count_cells(self, layers);
    FR_TRY(fr_cuts_check_count(arena->context, "brick", count));

    *cells = (fr_cells){.grid = box.grid, .build = build_cell, .maker = self};
    for (int axis = 0; axis < 3; axis++) {
        self->counts[axis] = (uint32_t)layers.at[axis];
        FR_TRY(fr_cuts_add_layers(&box, arena, "brick", axis, pitch.at[axis], self->counts[axis], cells));
        self->places[axis] = cells->walls[axis].items;
    }
    self->row = self->counts[along] / 2 + 1;
    return list_cells(self, arena, (size_t)count, cells);
}

static void complete(fr_options *options, fr_vec3 size)
{
    if (isnan(options->brick.x))
        options->brick = fr_brick_fit(size, USUAL_BRICKS);
}

/* Bricks of the default size are fitted to each piece anew. */
static double estimate_cells(const fr_options *options, const fr_solid *solid, double piece_count)
{
    double count = solid->volume / (options->brick.x * options->brick.y * options->brick.z);
    return fr_option_is_given(options, FR_OPTION(brick)) ? count / piece_count : count;
}

const fr_pattern fr_pattern_brick = {
    .takes = {FR_OPTION(brick), FR_OPTION(crater)},
    .selected_by = FR_OPTION(brick),
    .is_staggered = true,
    .make_cells = make_cells,
    .complete = complete,
    .estimate_cells = estimate_cells,
};
