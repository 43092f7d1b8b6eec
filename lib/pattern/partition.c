#include "pattern/partition.h"

#include "pattern/span.h"

/* A region yet to be split, and the run of candidates that may cross it. */
typedef struct task {
    uint32_t region, first, end;
} task;

typedef struct splitter {
    fr_partition *partition;
    fr_arena *arena;
    fr_cell cell;
    uint32_t *candidates;
} splitter;

/* Each plane's `neighbour` becomes the region on its other side. */
static fr_status cut_to_region(const fr_partition *self, uint32_t region, fr_cell *cell)
{
    const fr_region *regions = self->regions.items;
    for (; region > 0; region = regions[region].parent) {
        bool beyond = region % 2 == 0;
        fr_plane plane = self->planes[regions[regions[region].parent].plane];
        FR_TRY(fr_cell_keep_side(cell, plane, beyond, beyond ? region - 1 : region + 1));
    }
    return FR_OK;
}

static bool crosses(const fr_plane *plane, const fr_cell *cell, double tolerance)
{
    double margin = tolerance * fr_vec3_sum_of_sizes(plane->normal);
    bool below = false, above = false;
    for (uint32_t v = 0; v < cell->vertices.count && !(below && above); v++) {
        double height = fr_vec3_dot(plane->normal, fr_cell_position(cell, v)) - plane->offset;
        below |= height < -margin;
        above |= height > margin;
    }
    return below && above;
}

static void swap(uint32_t *a, uint32_t *b)
{
    uint32_t held = *a;
    *a = *b;
    *b = held;
}

/* Narrows the task to the planes that cross its region, with the earliest in front. */
static fr_status narrow(splitter *self, task *next)
{
    const fr_partition *partition = self->partition;
    if (next->first == next->end)
        return FR_OK;
    FR_TRY(fr_cell_reset(&self->cell, &partition->box));
    FR_TRY(cut_to_region(partition, next->region, &self->cell));
    uint32_t *candidates = self->candidates, kept = next->first;
    for (uint32_t i = next->first; i < next->end; i++) {
        if (!crosses(&partition->planes[candidates[i]], &self->cell, partition->tolerance))
            continue;
        swap(&candidates[i], &candidates[kept]);
        if (candidates[kept] < candidates[next->first])
            swap(&candidates[kept], &candidates[next->first]);
        kept++;
    }
    next->end = kept;
    return FR_OK;
}

static fr_status split_all(splitter *self, size_t plane_count, size_t most)
{
    fr_partition *partition = self->partition;
    task *tasks = fr_arena_array(self->cell.arena, plane_count + 1, sizeof *tasks);
    self->candidates = fr_arena_array(self->cell.arena, plane_count, sizeof *self->candidates);
    if (!tasks || !self->candidates ||
        !fr_list_push(self->arena, &partition->regions, (fr_region){FR_NONE, FR_NONE, 0}))
        return FR_ERR_MEMORY;
    for (uint32_t i = 0; i < plane_count; i++)
        self->candidates[i] = i;
    tasks[0] = (task){0, 0, (uint32_t)plane_count};
    for (size_t pending = 1, done = 0; pending > 0 && partition->leaves.count <= most; done++) {
        if (done % 64 == 0)
            FR_TRY(fr_context_check(self->arena->context));
        task next = tasks[--pending];
        FR_TRY(narrow(self, &next));
        fr_region *region = &partition->regions.items[next.region];
        if (next.first == next.end) {
            region->first = (uint32_t)partition->leaves.count;
            if (!fr_list_push(self->arena, &partition->leaves, next.region))
                return FR_ERR_MEMORY;
            continue;
        }
        uint32_t child = region->first = (uint32_t)partition->regions.count;
        region->plane = self->candidates[next.first];
        for (uint32_t i = 0; i < 2; i++) {
            if (!fr_list_push(self->arena, &partition->regions, (fr_region){next.region, FR_NONE, 0}))
                return FR_ERR_MEMORY;
            tasks[pending++] = (task){child + 1 - i, next.first + 1, next.end};
        }
    }
    return FR_OK;
}

fr_status fr_partition_split(fr_partition *partition, fr_arena *arena, size_t plane_count, size_t most)
{
    fr_arena scratch = fr_arena_make(arena->context);
    splitter self = {.partition = partition, .arena = arena, .cell = {.arena = &scratch}};
    partition->regions.count = partition->leaves.count = 0;
    fr_status status = split_all(&self, plane_count, most);
    fr_arena_release(&scratch);
    return status;
}

/* The number of the leaf of `region` that lies against the middle of a face. */
static uint32_t leaf_across(const fr_partition *self, uint32_t region, const fr_cell *cell, uint32_t face)
{
    fr_vec3 sum = fr_vec3_make(0, 0, 0);
    double count = 0;
    for (uint32_t v = 0; v < cell->vertices.count; v++) {
        const uint32_t *planes = cell->vertices.items[v].planes;
        if (planes[0] == face || planes[1] == face || planes[2] == face) {
            sum = fr_vec3_add(sum, fr_cell_position(cell, v));
            count++;
        }
    }
    if (count == 0)
        return FR_NONE;
    const fr_region *at = &self->regions.items[region];
    while (at->plane != FR_NONE) {
        const fr_plane *plane = &self->planes[at->plane];
        at = &self->regions.items[at->first + (fr_vec3_dot(plane->normal, sum) > plane->offset * count)];
    }
    return at->first;
}

fr_status fr_partition_build(const void *maker, uint32_t number, fr_cell *cell)
{
    const fr_partition *self = maker;
    FR_TRY(cut_to_region(self, self->leaves.items[number], cell));
    for (uint32_t face = 0; face < cell->planes.count; face++) {
        fr_plane *plane = &cell->planes.items[face];
        if (plane->neighbour != FR_NONE)
            plane->neighbour = leaf_across(self, plane->neighbour, cell, face);
    }
    return FR_OK;
}
