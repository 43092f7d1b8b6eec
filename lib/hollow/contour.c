/* Marching tetrahedra over a grid that is bisected where the depth field needs it (Maubach, 1995). All tetrahedra round
 * an edge are split together, so the contour is a closed 2-manifold that does not cross itself.
 *
 * Tetrahedra are visited in batches. One thread numbers what a batch needs, and all threads then read the field. */
#include "base/hash_table.h"
#include "base/parallel.h"
#include "base/random.h"
#include "base/sort.h"
#include "hollow/cavity.h"

/* As multiples of the wall's `detail`. */
#define SPACING 2.0     /* Of the grid along creases. The simplifier restores what this cuts off them. */
#define CREASE_EDGE 3.5 /* The diagonal of such a cube. */
#define SLIT_EDGE 0.9   /* To which edges are split that pass right through a thin cavity. */
#define FLATNESS 0.1    /* A contour that bends less within a tetrahedron is flat. */
#define PRECISION 0.01  /* Of a vertex. */

#define UNITS_IN_SPACING 64
#define COORDINATE_BITS 20
#define LEAST_DIVISIONS 8 /* Of the body's longest side, before the field's gradients are trusted. */
#define MOST_ROOT_STEPS 24
#define BATCH 16384
#define GRAIN 256
#define ORDER_BITS 10   /* For each axis, of the curve along which leaves are sorted. */
#define END_MARGIN 1e-4 /* Keeps a vertex off the ends of its edge. */

/* A point of the grid. */
typedef struct node {
    fr_point at;
    bool is_split; /* The edge of which it is the middle. */
    bool is_read;
    fr_depth field;
} node;

/* Its next split is of the edge from corner 0 to corner `far`. */
typedef struct tetrahedron {
    uint32_t corners[4], far;
    uint32_t middle; /* FR_NONE until it has been judged. */
} tetrahedron;

/* The cavity's part of a tetrahedron. */
typedef struct section {
    uint32_t inner[4], outer[4], crossings[4]; /* The crossings are in order round their polygon. */
    int inner_count, outer_count, crossing_count;
} section;

typedef enum verdict {
    UNDECIDED,
    DROP,
    KEEP,
    SPLIT
} verdict;

/* A tetrahedron of the batch. */
typedef struct visit {
    tetrahedron cell;
    verdict result;
    section part; /* Found only if the result is not plain from the middle. */
} visit;

/* A node to read, and one near it that has been read. */
typedef struct reading {
    uint32_t node, known;
} reading;

/* Gives 64-bit keys the numbers from 0 on. */
typedef struct key_index {
    fr_hash_table table;
    FR_LIST(uint64_t) keys;
} key_index;

typedef struct grid {
    fr_arena *arena;
    const fr_wall *wall;
    fr_vec3 origin;
    double unit, trusted_edge;
    int32_t side;
    bool has_split;
    FR_LIST(node) nodes;
    FR_LIST(fr_depth) crossings;
    key_index node_index, crossing_index;
    FR_LIST(tetrahedron) leaves, pending;
    FR_LIST(fr_point) forced;
    FR_LIST(visit) batch;
    FR_LIST(reading) readings;
} grid;

/* A parallel loop of queries, over the items from `first` on. */
typedef struct queries {
    grid *grid;
    void (*run)(grid *self, fr_wall *wall, size_t item);
    size_t first;
} queries;

static fr_status query_range(void *job, size_t first, size_t end, unsigned lane)
{
    (void)lane;
    const queries *loop = job;
    fr_wall wall = *loop->grid->wall;
    for (size_t i = first; i < end; i++) {
        loop->run(loop->grid, &wall, loop->first + i);
        FR_TRY(fr_wall_tick(&wall));
    }
    return fr_wall_charge(&wall);
}

static fr_status query_all(queries loop, size_t end)
{
    return fr_parallel_within(loop.grid->arena->context, end - loop.first, GRAIN, query_range, &loop);
}

static fr_status number_key(fr_arena *arena, key_index *index, uint64_t key, uint32_t *number)
{
    if (index->keys.count >= fr_hash_table_room(&index->table)) {
        FR_TRY(fr_hash_table_reset(&index->table, arena, 4 * index->keys.count + 1024));
        for (uint32_t i = 0; i < index->keys.count; i++)
            *fr_hash_table_free_slot(&index->table, fr_scramble(index->keys.items[i])) = i;
    }
    uint32_t *slot = fr_hash_table_slot(&index->table, fr_scramble(key));
    while (*slot != FR_NONE && index->keys.items[*slot] != key)
        slot = fr_hash_table_next(&index->table, slot);
    bool is_new = *slot == FR_NONE;
    *number = *slot = is_new ? (uint32_t)index->keys.count : *slot;
    return !is_new || fr_list_push(arena, &index->keys, key) ? FR_OK : FR_ERR_MEMORY;
}

static fr_status find_node(grid *self, fr_point at, uint32_t *number)
{
    uint64_t key = ((uint64_t)at.at[0] << COORDINATE_BITS | (uint64_t)at.at[1]) << COORDINATE_BITS | (uint64_t)at.at[2];
    FR_TRY(number_key(self->arena, &self->node_index, key, number));
    bool is_there = *number < self->nodes.count || fr_list_push(self->arena, &self->nodes, (node){.at = at});
    return is_there ? FR_OK : FR_ERR_MEMORY;
}

static const fr_depth *field_of(const grid *self, uint32_t number)
{
    return &self->nodes.items[number].field;
}

static bool is_hollow(const grid *self, uint32_t number)
{
    return field_of(self, number)->depth > self->wall->thickness;
}

static fr_vec3 place_of(const grid *self, uint32_t number)
{
    return fr_vec3_step(self->origin, fr_point_vector(self->nodes.items[number].at), self->unit);
}

static void read_node(grid *self, fr_wall *wall, size_t item)
{
    reading own = self->readings.items[item];
    self->nodes.items[own.node].field = fr_depth_at(wall, place_of(self, own.node), field_of(self, own.known));
}

/* Newton's method from the end in the cavity, with bisection where that strays. */
static void find_root(grid *self, fr_wall *wall, size_t crossing)
{
    uint64_t ends = self->crossing_index.keys.items[crossing];
    const fr_depth *from = field_of(self, (uint32_t)(ends >> 32));
    fr_vec3 edge = fr_vec3_sub(field_of(self, (uint32_t)ends)->place, from->place);
    double low = 0, high = 1, along = 0, goal = wall->thickness;
    fr_depth at = *from;
    for (int step = 0; step < MOST_ROOT_STEPS; step++) {
        double slope = fr_vec3_dot(at.inward, edge), next = slope < 0 ? along + (goal - at.depth) / slope : -1;
        along = next > low && next < high && step % 4 != 3 ? next : (low + high) / 2;
        along = fr_clamp(along, END_MARGIN, 1 - END_MARGIN);
        at = fr_depth_at(wall, fr_vec3_step(from->place, edge, along), &at);
        if (fabs(at.depth - goal) < PRECISION * wall->detail)
            break;
        *(at.depth > goal ? &low : &high) = along;
    }
    self->crossings.items[crossing] = at;
}

/* Its crossings get numbers, and find_root places the new ones later. */
static fr_status find_section(grid *self, const tetrahedron *cell, section *part)
{
    *part = (section){0};
    for (int k = 0; k < 4; k++)
        if (is_hollow(self, cell->corners[k]))
            part->inner[part->inner_count++] = cell->corners[k];
        else
            part->outer[part->outer_count++] = cell->corners[k];
    for (int i = 0; i < part->inner_count; i++)
        for (int j = 0; j < part->outer_count; j++) {
            uint32_t outer = part->outer[i == 1 ? part->outer_count - 1 - j : j];
            FR_TRY(number_key(self->arena, &self->crossing_index, (uint64_t)part->inner[i] << 32 | outer,
                              &part->crossings[part->crossing_count++]));
        }
    return FR_OK;
}

/* The depth at a place, if the field went on as it does at `from`. */
static double extrapolate(const fr_depth *from, fr_vec3 place)
{
    return from->depth + fr_vec3_dot(from->inward, fr_vec3_sub(place, from->place));
}

/* Whether the gradients at the corners in the wall point to a cavity that no corner is in. With `only_slits`, they
 * must do so from opposite sides. */
static bool may_hide_cavity(const grid *self, const section *part, bool only_slits)
{
    double deep = self->wall->thickness + FLATNESS * self->wall->detail;
    for (int i = 0; i < part->outer_count; i++)
        for (int j = 0; j < part->outer_count; j++) {
            const fr_depth *a = field_of(self, part->outer[i]), *b = field_of(self, part->outer[j]);
            double at_b = extrapolate(a, b->place);
            if (at_b <= deep)
                continue;
            double at_a = extrapolate(b, a->place);
            bool is_slit = fr_vec3_dot(a->inward, b->inward) < -0.5 && at_a > deep &&
                           (deep - a->depth) / (at_b - a->depth) + (deep - b->depth) / (at_a - b->depth) < 1;
            if (is_slit || !only_slits)
                return true;
        }
    return false;
}

static bool is_bent(const grid *self, const section *part)
{
    const fr_depth *crossings = self->crossings.items;
    for (int i = 0; i < part->crossing_count; i++)
        for (int j = 0; j < part->crossing_count; j++) {
            double depth = extrapolate(&crossings[part->crossings[i]], crossings[part->crossings[j]].place);
            if (fabs(depth - self->wall->thickness) > FLATNESS * self->wall->detail)
                return true;
        }
    return false;
}

static bool is_too_near(const grid *self, fr_wall *wall, const section *part, double share)
{
    fr_vec3 points[6];
    int count = 0;
    for (int i = 0; i < part->crossing_count; i++)
        points[count++] = self->crossings.items[part->crossings[i]].place;
    for (int i = 0; i < part->inner_count; i++)
        points[count++] = field_of(self, part->inner[i])->place;
    return part->inner_count && !fr_hull_is_clear(wall, points, count, share * wall->thickness);
}

/* The length of the edge that is split next. */
static double edge_of(const grid *self, const tetrahedron *cell)
{
    return 2 *
           fr_vec3_length(fr_vec3_sub(field_of(self, cell->corners[0])->place, field_of(self, cell->middle)->place));
}

/* Of a ball about the middle that holds the tetrahedron. */
static double radius_of(const grid *self, const tetrahedron *cell)
{
    return (cell->far == 1 ? 0.71 : 0.501) * edge_of(self, cell);
}

static verdict judge_middle(const grid *self, const tetrahedron *cell)
{
    if (fabs(field_of(self, cell->middle)->depth - self->wall->thickness) > radius_of(self, cell))
        return DROP;
    return self->nodes.items[cell->middle].is_split || edge_of(self, cell) > self->trusted_edge ? SPLIT : UNDECIDED;
}

static verdict judge_section(const grid *self, fr_wall *wall, const tetrahedron *cell, const section *part)
{
    double edge = edge_of(self, cell);
    bool is_coarse = edge > CREASE_EDGE * wall->detail;
    if (is_coarse && is_bent(self, part))
        return SPLIT;
    if (edge > SLIT_EDGE * wall->detail && may_hide_cavity(self, part, !is_coarse || part->inner_count))
        return SPLIT;
    /* Each point of the section is within the radius of one that is as deep as the wall. */
    double share = is_coarse ? 1 - 1.5 * FLATNESS : FR_LEAST_WALL;
    return radius_of(self, cell) < (1 - share) * wall->thickness || !is_too_near(self, wall, part, share) ? KEEP
                                                                                                          : SPLIT;
}

static void judge(grid *self, fr_wall *wall, size_t item)
{
    visit *own = &self->batch.items[item];
    if (own->result == UNDECIDED)
        own->result = judge_section(self, wall, &own->cell, &own->part);
}

/* How many coordinates are odd multiples of `size`: 1 for the middle of a cube's edge, 2 of a face, 3 of a cube. */
static int odd_count(fr_point at, int32_t size)
{
    return !!(at.at[0] & size) + !!(at.at[1] & size) + !!(at.at[2] & size);
}

/* Lists the splits that make the tetrahedra round a node's edge. */
static fr_status force_parents(grid *self, fr_point at)
{
    int32_t bits = at.at[0] | at.at[1] | at.at[2], size = bits & -bits;
    int kind = odd_count(at, size);
    for (int i = 0; i < (kind == 3 ? 8 : 6); i++) {
        fr_point parent = at;
        bool is_within = true;
        for (int k = 0; k < 3; k++) {
            int sign = kind == 3 ? (i >> k & 1) * 2 - 1 : (k == i / 2) * (i % 2 * 2 - 1);
            parent.at[k] += sign * size;
            is_within &= parent.at[k] >= 0 && parent.at[k] <= self->side;
        }
        bool is_parent = kind == 3 ? odd_count(parent, 2 * size) == 1 : odd_count(parent, size) == kind + 1;
        if (is_within && is_parent && !fr_list_push(self->arena, &self->forced, parent))
            return FR_ERR_MEMORY;
    }
    return FR_OK;
}

static fr_status mark_split(grid *self, uint32_t number)
{
    self->has_split = true;
    while (true) {
        if (!self->nodes.items[number].is_split) {
            self->nodes.items[number].is_split = true;
            FR_TRY(force_parents(self, self->nodes.items[number].at));
        }
        if (self->forced.count == 0)
            return FR_OK;
        FR_TRY(find_node(self, self->forced.items[--self->forced.count], &number));
    }
}

static fr_status find_middle(grid *self, tetrahedron *cell)
{
    fr_point at = self->nodes.items[cell->corners[0]].at, end = self->nodes.items[cell->corners[cell->far]].at;
    for (int k = 0; k < 3; k++) {
        assert((at.at[k] + end.at[k]) % 2 == 0);
        at.at[k] = (at.at[k] + end.at[k]) / 2;
    }
    FR_TRY(find_node(self, at, &cell->middle));
    if (self->nodes.items[cell->middle].is_read)
        return FR_OK;
    self->nodes.items[cell->middle].is_read = true;
    reading next = {cell->middle, cell->corners[cell->far % 3 + 1]};
    return fr_list_push(self->arena, &self->readings, next) ? FR_OK : FR_ERR_MEMORY;
}

static fr_status keep_or_split(grid *self, tetrahedron cell)
{
    if (!self->nodes.items[cell.middle].is_split)
        return fr_list_push(self->arena, &self->leaves, cell) ? FR_OK : FR_ERR_MEMORY;
    tetrahedron first = cell;
    first.corners[cell.far] = cell.middle;
    first.far = cell.far == 1 ? 3 : cell.far - 1;
    first.middle = FR_NONE;
    tetrahedron second = first;
    for (uint32_t k = 0; k < cell.far; k++)
        second.corners[k] = cell.corners[k + 1];
    bool added = fr_list_push(self->arena, &self->pending, first) && fr_list_push(self->arena, &self->pending, second);
    return added ? FR_OK : FR_ERR_MEMORY;
}

/* Takes pending tetrahedra, and reads the field at the middles of those that are new. */
static fr_status fill_batch(grid *self)
{
    self->batch.count = self->readings.count = 0;
    while (self->pending.count && self->batch.count < BATCH) {
        tetrahedron cell = self->pending.items[--self->pending.count];
        if (cell.middle != FR_NONE) {
            FR_TRY(keep_or_split(self, cell));
            continue;
        }
        FR_TRY(find_middle(self, &cell));
        if (!fr_list_push(self->arena, &self->batch, (visit){.cell = cell}))
            return FR_ERR_MEMORY;
    }
    return query_all((queries){self, read_node, 0}, self->readings.count);
}

static fr_status judge_batch(grid *self)
{
    for (size_t i = 0; i < self->batch.count; i++) {
        visit *own = &self->batch.items[i];
        own->result = judge_middle(self, &own->cell);
        FR_TRY(own->result == UNDECIDED ? find_section(self, &own->cell, &own->part) : FR_OK);
    }
    size_t placed = self->crossings.count;
    if (!fr_list_resize(self->arena, &self->crossings, self->crossing_index.keys.count))
        return FR_ERR_MEMORY;
    FR_TRY(query_all((queries){self, find_root, placed}, self->crossings.count));
    return query_all((queries){self, judge, 0}, self->batch.count);
}

static fr_status visit_batch(grid *self)
{
    FR_TRY(fill_batch(self));
    FR_TRY(judge_batch(self));
    for (size_t i = 0; i < self->batch.count; i++)
        if (self->batch.items[i].result == SPLIT)
            FR_TRY(mark_split(self, self->batch.items[i].cell.middle));
    for (size_t i = 0; i < self->batch.count; i++)
        if (self->batch.items[i].result != DROP)
            FR_TRY(keep_or_split(self, self->batch.items[i].cell));
    return fr_context_check(self->arena->context);
}

/* A split also splits leaves that were visited before it, so the visits repeat until none is added. */
static fr_status refine(grid *self)
{
    do {
        self->has_split = false;
        if (!fr_list_resize(self->arena, &self->pending, self->leaves.count))
            return FR_ERR_MEMORY;
        for (size_t i = 0; i < self->pending.count; i++)
            self->pending.items[i] = self->leaves.items[--self->leaves.count];
        while (self->pending.count)
            FR_TRY(visit_batch(self));
    } while (self->has_split);
    return FR_OK;
}

/* Six tetrahedra round the diagonal of a cube that holds the body. The margins keep round numbers off the grid. */
static fr_status lay_grid(grid *self)
{
    fr_bounds box = fr_bvh_bounds(&self->wall->solid->nodes.items[self->wall->root]);
    fr_vec3 size = fr_bounds_size(box);
    double longest = size.at[fr_vec3_dominant(size)], spacing = SPACING * self->wall->detail;
    self->origin = fr_vec3_step(box.low, fr_vec3_make(0.1371, 0.2113, 0.2897), -spacing);
    self->unit = spacing / UNITS_IN_SPACING;
    self->trusted_edge = fr_max(longest / LEAST_DIVISIONS, CREASE_EDGE * self->wall->detail);
    for (self->side = UNITS_IN_SPACING; self->side * self->unit < longest + spacing;)
        self->side *= 2;
    assert(self->side < 1 << COORDINATE_BITS);
    fr_wall wall = *self->wall;
    for (int order = 0; order < 6; order++) {
        tetrahedron cell = {.far = 3, .middle = FR_NONE};
        fr_point at = {{0}};
        for (int k = 0; k < 4; k++) {
            FR_TRY(find_node(self, at, &cell.corners[k]));
            node *corner = &self->nodes.items[cell.corners[k]];
            if (!corner->is_read)
                corner->field = fr_depth_at(&wall, place_of(self, cell.corners[k]), NULL);
            corner->is_read = true;
            at.at[(order + k * (1 + order / 3)) % 3] = self->side;
        }
        if (!fr_list_push(self->arena, &self->leaves, cell))
            return FR_ERR_MEMORY;
    }
    return fr_wall_charge(&wall);
}

static fr_status add_polygon(grid *self, const section *part, fr_cavity *cavity)
{
    const uint32_t *ring = part->crossings;
    const fr_depth *at = self->crossings.items;
    fr_vec3 normal = fr_vec3_normal(at[ring[0]].place, at[ring[1]].place, at[ring[2]].place);
    fr_vec3 outward = fr_vec3_sub(field_of(self, part->outer[0])->place, field_of(self, part->inner[0])->place);
    int turned = fr_vec3_dot(normal, outward) < 0;
    for (int i = 1; i + 1 < part->crossing_count; i++) {
        uint32_t corners[3] = {ring[0], ring[i + turned], ring[i + 1 - turned]};
        for (int k = 0; k < 3; k++)
            if (!fr_list_push(self->arena, &cavity->corners, corners[k]))
                return FR_ERR_MEMORY;
    }
    return FR_OK;
}

static uint32_t morton_code(const grid *self, fr_point at)
{
    uint32_t code = 0;
    for (int bit = 1; bit <= ORDER_BITS; bit++)
        for (int k = 0; k < 3; k++)
            code = code << 1 | !!(at.at[k] & self->side >> bit);
    return code;
}

static fr_status add_polygons(grid *self, fr_cavity *cavity)
{
    size_t count = 0;
    fr_keyed *order = fr_arena_array(self->arena, 2 * self->leaves.count, sizeof *order);
    if (!order)
        return FR_ERR_MEMORY;
    for (uint32_t i = 0; i < self->leaves.count; i++) {
        const tetrahedron *cell = &self->leaves.items[i];
        int inner_count = 0;
        for (int k = 0; k < 4; k++)
            inner_count += is_hollow(self, cell->corners[k]);
        if (inner_count % 4)
            order[count++] = (fr_keyed){morton_code(self, self->nodes.items[cell->middle].at), i};
    }
    fr_keyed_sort(order, order + count, count);
    for (size_t i = 0; i < count; i++) {
        FR_TRY(i % 0x4000 ? FR_OK : fr_context_check(self->arena->context));
        section part;
        FR_TRY(find_section(self, &self->leaves.items[order[i].index], &part));
        FR_TRY(add_polygon(self, &part, cavity));
    }
    return FR_OK;
}

/* Copies the triangles, and the crossings that they use in order of first use. */
static fr_status copy_out(const grid *self, fr_arena *arena, fr_cavity *cavity)
{
    uint32_t *numbers = fr_arena_array(self->arena, self->crossings.count, sizeof *numbers);
    cavity->corners.items = fr_arena_copy(arena, cavity->corners.items, cavity->corners.count, sizeof(uint32_t));
    cavity->corners.capacity = cavity->corners.count;
    if (!numbers || !cavity->corners.items)
        return FR_ERR_MEMORY;
    memset(numbers, 0xff, self->crossings.count * sizeof *numbers);
    for (size_t c = 0; c < cavity->corners.count; c++) {
        uint32_t crossing = cavity->corners.items[c];
        if (numbers[crossing] == FR_NONE) {
            numbers[crossing] = (uint32_t)cavity->vertices.count;
            if (!fr_list_push(arena, &cavity->vertices, self->crossings.items[crossing]))
                return FR_ERR_MEMORY;
        }
        cavity->corners.items[c] = numbers[crossing];
    }
    return FR_OK;
}

static fr_status contour(grid *self, fr_arena *arena, fr_cavity *cavity)
{
    FR_TRY(lay_grid(self));
    FR_TRY(refine(self));
    FR_TRY(add_polygons(self, cavity));
    return cavity->corners.count ? copy_out(self, arena, cavity) : FR_OK;
}

fr_status fr_cavity_contour(fr_arena *arena, const fr_wall *wall, fr_cavity *cavity)
{
    fr_arena scratch = fr_arena_make(arena->context);
    fr_status status = contour(&(grid){.arena = &scratch, .wall = wall}, arena, cavity);
    fr_arena_release(&scratch);
    return status;
}
