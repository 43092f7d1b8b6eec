/* A cell is first cut by the sites near it. Only vertices far from its own site can then still be cut off. Those
 * are tried against the other sites around its group, and the k-d tree is searched for the few that are left. */
#include "cell/diagram.h"

#include "cell/poles.h"

#define FEW 32       /* Far vertices that are worth a list of their own. */
#define BATCH 16     /* Room for the sites of a leaf, in whole vectors. */
#define RUN_SITES 64 /* The sites of a node with at most so many are tried without a look at its children. */

#define SITES_PER_TRIAL 256
#define MOST_MEAN_VISITS 48 /* Nodes visited for a cell, above which tight bounds pay. */

/* Coordinates, padded with repeats to a whole number of SIMD vectors. */
typedef struct vertices {
    const double *x, *y, *z;
    size_t count;
} vertices;

typedef struct builder {
    const fr_diagram *diagram;
    const fr_site *own;
    fr_cell *cell;
    double radius;        /* No vertex is further from the site. */
    double reach;         /* The squared distance beyond which no site cuts the cell. */
    double done;          /* Sites at a smaller squared distance have cut the cell already. */
    double safe;          /* The squared distance up to which a vertex is not far. */
    bool has_used_around; /* Whether all the sites around the group have cut the cell. */
    vertices far;         /* The far vertices, or all if there are more than FEW. */
    double few[3][FEW + FR_DOUBLE_LANES];
    size_t visits;
} builder;

/* Walls as seen from the cell's site: a place is inside where normal · place ≤ offset. */
typedef struct float_walls {
    float x[BATCH], y[BATCH], z[BATCH], offsets[BATCH];
} float_walls;

/* Sites in columns. Without `indices`, they are the tree's own from `first` on. */
typedef struct site_run {
    const float *x, *y, *z, *weights;
    const uint32_t *indices;
    uint32_t first;
    size_t count;
} site_run;

typedef struct candidate {
    double lead; /* See rate_node. Above 0 if a site of the node may cut the cell. */
    uint32_t node;
    size_t plane_count; /* Of the cell, when it was measured. */
} candidate;

/* A bit for each of the 64 vertices from `first` on that is far. */
FR_SIMD_INLINE uint64_t far_vertices(const builder *self, size_t first)
{
    const fr_cell *cell = self->cell;
    fr_vec3 site = self->own->position;
    uint64_t bits = 0;
    for (size_t v = first; v < cell->vertices.count && v < first + 64; v += FR_DOUBLE_LANES) {
        fr_doubles x = fr_doubles_at(cell->x, v) - site.x, y = fr_doubles_at(cell->y, v) - site.y,
                   z = fr_doubles_at(cell->z, v) - site.z, rooms = self->safe - (x * x + y * y + z * z);
        bits |= fr_doubles_signs(&rooms) << (v - first);
    }
    return bits & fr_first_bits(cell->vertices.count - first);
}

/* Finds the reach, and the vertices that a site which has not been tried could take. */
FR_SIMD_INLINE void measure(builder *self)
{
    const fr_cell *cell = self->cell;
    fr_vec3 site = self->own->position;
    double most = 0, lead = self->diagram->slack + self->diagram->tree.nodes[0].most_weight - self->own->weight;
    size_t count = 0;
    for (size_t first = 0; first < cell->vertices.count; first += 64) {
        for (uint64_t bits = far_vertices(self, first); bits; bits &= bits - 1) {
            uint32_t far = (uint32_t)first + (uint32_t)__builtin_ctzll(bits);
            fr_vec3 place = fr_cell_position(cell, far), offset = fr_vec3_sub(place, site);
            double squared = fr_vec3_dot(offset, offset);
            if (self->has_used_around && fr_nearby_covers(cell->nearby, place, sqrt(squared + lead)))
                continue;
            most = fr_max(most, squared);
            self->few[0][count % FEW] = cell->x[far];
            self->few[1][count % FEW] = cell->y[far];
            self->few[2][count++ % FEW] = cell->z[far];
        }
    }
    self->far = count <= FEW ? (vertices){self->few[0], self->few[1], self->few[2], count}
                             : (vertices){cell->x, cell->y, cell->z, cell->vertices.count};
    for (int k = 0; k < 3 && count - 1 < FEW; k++)
        fr_doubles_at(self->few[k], count) = (fr_doubles){0} + self->few[k][0];
    self->radius = sqrt(most + self->diagram->slack);
    double reach = self->radius + sqrt(most + lead);
    self->reach = reach * reach;
}

/* Keeps those of up to BATCH sites whose squared distance is from `done` up to the reach, and returns how many.
 * The walls are moved inward by more than floats can err. Spare lanes get walls that have nothing outside. */
FR_SIMD_INLINE size_t approximate_walls(const builder *self, uint32_t *indices, size_t count, float_walls *out)
{
    fr_site own = *self->own;
    double reach = self->reach, lead = own.weight - self->diagram->slack - 0x1p-18 * self->radius * sqrt(reach);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const fr_site *other = &self->diagram->tree.sites[indices[i]];
        fr_vec3 normal = fr_vec3_sub(other->position, own.position);
        double squared = fr_vec3_dot(normal, normal);
        if (squared < self->done || squared >= reach)
            continue;
        out->x[kept] = (float)normal.x;
        out->y[kept] = (float)normal.y;
        out->z[kept] = (float)normal.z;
        out->offsets[kept] = (float)((squared + lead - other->weight) / 2);
        indices[kept++] = indices[i];
    }
    for (size_t i = kept; i % FR_FLOAT_LANES; i++)
        out->x[i] = out->y[i] = out->z[i] = out->offsets[i] = 0;
    return kept;
}

/* Keeps the sites whose walls have a vertex outside, and returns how many. */
FR_SIMD_INLINE size_t keep_cutting_sites(const builder *self, const float_walls *walls, uint32_t *indices, size_t count)
{
    const vertices *far = &self->far;
    fr_vec3 site = self->own->position;
    uint64_t outside = 0;
    for (size_t i = 0; i < count; i += FR_FLOAT_LANES) {
        fr_float_bits signs = {0};
        for (size_t first = 0; first < far->count; first += FR_DOUBLE_LANES) {
            fr_four_floats x = __builtin_convertvector(fr_doubles_at(far->x, first) - site.x, fr_four_floats),
                           y = __builtin_convertvector(fr_doubles_at(far->y, first) - site.y, fr_four_floats),
                           z = __builtin_convertvector(fr_doubles_at(far->z, first) - site.z, fr_four_floats);
#pragma GCC unroll 4
            for (int v = 0; v < FR_DOUBLE_LANES; v++)
                signs |= (fr_float_bits)(fr_floats_at(walls->offsets, i) - fr_floats_at(walls->x, i) * x[v] -
                                         fr_floats_at(walls->y, i) * y[v] - fr_floats_at(walls->z, i) * z[v]);
        }
        fr_floats sides = (fr_floats)signs;
        outside |= fr_floats_signs(&sides) << i;
    }
    size_t kept = 0;
    for (; outside; outside &= outside - 1)
        indices[kept++] = indices[__builtin_ctzll(outside)];
    return kept;
}

/* Cuts by up to BATCH sites, but for those at a squared distance below `done`. It overwrites `indices`. */
FR_SIMD_INLINE fr_status cut_by_batch(builder *self, uint32_t *indices, size_t count)
{
    float_walls walls;
    count = approximate_walls(self, indices, count, &walls);
    if (count)
        count = keep_cutting_sites(self, &walls, indices, count);
    size_t plane_count = self->cell->planes.count;
    for (size_t i = 0; i < count; i++) {
        fr_plane wall;
        fr_diagram_wall(self->diagram, self->own, &self->diagram->tree.sites[indices[i]], &wall);
        FR_TRY(fr_cell_cut(self->cell, &wall));
    }
    if (self->cell->planes.count != plane_count || self->cell->vertices.count == 0)
        measure(self);
    return FR_OK;
}

FR_SIMD_INLINE fr_status cut_by_leaf(builder *self, const fr_site_node *leaf)
{
    uint32_t indices[FR_SITE_TREE_LEAF_SITES];
    for (uint32_t i = 0; i < leaf->count; i++)
        indices[i] = leaf->first + i;
    return cut_by_batch(self, indices, leaf->count);
}

static inline bool has_wall_toward(const fr_cell *cell, uint32_t number)
{
    bool has = false;
    for (size_t p = 0; p < cell->planes.count; p++)
        has |= cell->planes.items[p].neighbour == number;
    return has;
}

/* Cuts by those of the sites that were not among the ones found, and may take one of the few far vertices. */
FR_SIMD_INLINE fr_status cut_by_run(builder *self, site_run run)
{
    fr_vec3 site = self->own->position;
    float places[FEW][3];
    size_t place_count = self->far.count;
    for (size_t v = 0; v < place_count; v++) {
        places[v][0] = (float)(2 * (self->far.x[v] - site.x));
        places[v][1] = (float)(2 * (self->far.y[v] - site.y));
        places[v][2] = (float)(2 * (self->far.z[v] - site.z));
    }
    /* The margins are far more than floats can err. */
    float lead =
        (float)(self->own->weight * (1 + 0x1p-16) - self->diagram->slack - 0x1p-16 * self->radius * self->radius);
    float done = (float)(self->done * (1 - 0x1p-16));
    for (size_t first = 0; first < run.count && self->far.count; first += RUN_SITES) {
        uint64_t cutting = 0;
        for (size_t i = first; i < run.count && i < first + RUN_SITES; i += FR_FLOAT_LANES) {
            fr_floats x = fr_floats_at(run.x, i) - (float)site.x, y = fr_floats_at(run.y, i) - (float)site.y,
                      z = fr_floats_at(run.z, i) - (float)site.z, squared = x * x + y * y + z * z;
            fr_floats offsets = (squared - fr_floats_at(run.weights, i)) * (1 - 0x1p-16F) + lead;
            fr_ints signs = {0};
            for (size_t v = 0; v < place_count; v++)
                signs |= (fr_ints)((offsets - x * places[v][0]) - (y * places[v][1] + z * places[v][2]));
            fr_floats cuts = (fr_floats)(signs & (fr_ints)(done - squared));
            cutting |= fr_floats_signs(&cuts) << (i - first);
        }
        for (cutting &= fr_first_bits(run.count - first); cutting && self->far.count;) {
            uint32_t indices[BATCH];
            size_t count = 0;
            for (; cutting && count < FR_FLOAT_LANES; cutting &= cutting - 1) {
                uint32_t i = (uint32_t)first + (uint32_t)__builtin_ctzll(cutting);
                indices[count] = run.indices ? run.indices[i] : run.first + i;
                count += !has_wall_toward(self->cell, self->diagram->tree.sites[indices[count]].number);
            }
            FR_TRY(cut_by_batch(self, indices, count));
        }
    }
    return FR_OK;
}

FR_SIMD_INLINE fr_status cut_by_around(builder *self)
{
    const fr_site_columns *all = &self->cell->nearby->around;
    FR_TRY(cut_by_run(self, (site_run){all->x, all->y, all->z, all->weights, all->indices, 0, all->count}));
    self->has_used_around = true;
    measure(self);
    return FR_OK;
}

/* Whether a site in the node could be nearer to some vertex than the cell's own is. The radius alone would make
 * the work quadratic for long cells, as collinear and clustered sites have. */
FR_SIMD_INLINE bool may_cut(const builder *self, uint32_t index)
{
    const vertices *far = &self->far;
    const fr_site_node *node = &self->diagram->tree.nodes[index];
    fr_vec3 site = self->own->position, middle = fr_bounds_middle(node->bounds),
            half = fr_vec3_sub(node->bounds.high, middle);
    double lead = self->diagram->slack - self->own->weight;
    for (uint32_t v = 0; v < far->count; v += FR_DOUBLE_LANES) {
        fr_doubles place[3] = {fr_doubles_at(far->x, v), fr_doubles_at(far->y, v), fr_doubles_at(far->z, v)};
        fr_doubles own_power = {lead, lead, lead, lead}, gaps = {0};
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++) {
            fr_doubles gap = fr_doubles_abs(place[k] - middle.at[k]) - half.at[k], offset = place[k] - site.at[k];
            gap += fr_doubles_abs(gap);
            gaps += gap * gap;
            own_power += offset * offset;
        }
        fr_doubles shortfalls = gaps / 4 - node->most_weight - own_power;
        if (fr_doubles_signs(&shortfalls))
            return true;
    }
    return false;
}

/* Cuts by every site that matters and whose squared distance is at least `done`. */
FR_SIMD_INLINE fr_status search_tree(builder *self)
{
    const fr_site_tree *tree = &self->diagram->tree;
    fr_site_walk walk;
    for (fr_site_walk_begin(&walk); walk.count && self->far.count;) {
        fr_near_site next = walk.pending[--walk.count];
        if (next.squared_distance >= self->reach || !may_cut(self, next.index))
            continue;
        self->visits++;
        const fr_site_node *node = &tree->nodes[next.index];
        if (node->count <= RUN_SITES && self->far.count <= FEW) {
            uint32_t i = node->first;
            FR_TRY(cut_by_run(
                self, (site_run){tree->x + i, tree->y + i, tree->z + i, tree->weights + i, NULL, i, node->count}));
            self->visits += node->count / FR_SITE_TREE_LEAF_SITES;
        } else if (next.index < tree->first_leaf) {
            fr_site_walk_open(&walk, tree, next.index, self->own->position);
        } else {
            FR_TRY(cut_by_leaf(self, node));
        }
    }
    return FR_OK;
}

/* The most by which a site in the node could be nearer to some vertex than the cell's own is, in squared distance. */
FR_SIMD_INLINE candidate rate_node(const builder *self, uint32_t node)
{
    const vertices *far = &self->far;
    fr_vec3 site = self->own->position;
    double most = -INFINITY;
    for (size_t v = 0; v < far->count; v += FR_DOUBLE_LANES) {
        fr_doubles place[3] = {fr_doubles_at(far->x, v), fr_doubles_at(far->y, v), fr_doubles_at(far->z, v)}, least;
        fr_tight_bounds_least_powers(&self->diagram->tight_bounds[node], place, &least);
        fr_doubles x = place[0] - site.x, y = place[1] - site.y, z = place[2] - site.z;
        fr_doubles lead = x * x + y * y + z * z - least;
        most = fr_max(most, fr_max(fr_max(lead[0], lead[1]), fr_max(lead[2], lead[3])));
    }
    return (candidate){most + self->diagram->slack - self->own->weight, node, self->cell->planes.count};
}

/* Like search_tree, with tight bounds. The node that could cut deepest goes first: the nearest sites would only shave a
 * cell that reaches through the centre of a sphere. */
FR_SIMD_INLINE fr_status search_tight_bounds(builder *self)
{
    const fr_site_tree *tree = &self->diagram->tree;
    candidate pending[FR_SITE_TREE_MOST_DEPTH];
    pending[0] = rate_node(self, 0);
    for (size_t waiting = 1; waiting && self->far.count;) {
        candidate next = pending[--waiting];
        if (next.lead > 0 && next.plane_count != self->cell->planes.count)
            next = rate_node(self, next.node);
        if (next.lead <= 0)
            continue;
        if (next.node >= tree->first_leaf) {
            FR_TRY(cut_by_leaf(self, &tree->nodes[next.node]));
            continue;
        }
        candidate first = rate_node(self, 2 * next.node + 1), second = rate_node(self, 2 * next.node + 2);
        pending[waiting++] = first.lead < second.lead ? first : second;
        pending[waiting++] = first.lead < second.lead ? second : first;
    }
    return FR_OK;
}

FR_SIMD_INLINE fr_status build_inline(builder *self)
{
    const fr_site_tree *tree = &self->diagram->tree;
    fr_cell *cell = self->cell;
    if (!cell->nearby && !(cell->nearby = fr_nearby_make(cell->arena)))
        return FR_ERR_MEMORY;
    self->done = fr_nearby_find(cell->nearby, tree, (uint32_t)(self->own - tree->sites), fr_cell_uses_avx2(cell));
    fr_poles poles;
    FR_TRY(fr_poles_find(&poles, self->diagram, self->own, &cell->nearby->found, cell));
    bool is_wrapped = false;
    FR_TRY(fr_wrap_cell(&poles, cell, &is_wrapped));
    if (!is_wrapped)
        FR_TRY(fr_poles_cut(&poles, cell));
    if (self->done == INFINITY)
        return FR_OK;
    double spare = self->done - (tree->nodes[0].most_weight - self->own->weight) - 4 * self->diagram->slack;
    self->safe = spare > 0 ? spare * spare / (4 * self->done) : -1;
    self->has_used_around = false;
    if (cell->vertices.count <= 64 && !far_vertices(self, 0))
        return FR_OK;
    measure(self);
    if (self->far.count <= FEW && self->radius < cell->nearby->radius)
        FR_TRY(cut_by_around(self));
    return self->diagram->tight_bounds ? search_tight_bounds(self) : search_tree(self);
}

FR_AVX2 static fr_status build_with_avx2(builder *self)
{
    return build_inline(self);
}

static fr_status build(builder *self)
{
    return fr_cell_uses_avx2(self->cell) ? build_with_avx2(self) : build_inline(self);
}

fr_status fr_diagram_build(const void *maker, uint32_t number, fr_cell *cell)
{
    const fr_diagram *diagram = maker;
    builder self; /* The rest is written before it is read. */
    self.diagram = diagram;
    self.own = &diagram->tree.sites[diagram->index_of[number]];
    if (self.own + 1 < diagram->tree.sites + diagram->tree.site_count) /* Cells are mostly made in the tree's order. */
        __builtin_prefetch(&diagram->index_of[self.own[1].number]);
    self.cell = cell;
    self.visits = 0;
    return build(&self);
}

static fr_status try_cells(const fr_diagram *self, fr_arena *scratch, const fr_bounds *box, bool *is_slow)
{
    fr_cell cell = {.arena = scratch};
    builder trial = {.diagram = self, .cell = &cell};
    size_t count = self->tree.site_count / SITES_PER_TRIAL;
    for (size_t i = 0; i < count && !*is_slow; i++) {
        FR_TRY(fr_context_check(scratch->context));
        trial.own = &self->tree.sites[i * SITES_PER_TRIAL + SITES_PER_TRIAL / 2];
        FR_TRY(fr_cell_reset(&cell, box));
        FR_TRY(build(&trial));
        *is_slow = trial.visits > MOST_MEAN_VISITS * count;
    }
    return FR_OK;
}

fr_status fr_diagram_tune(fr_diagram *self, fr_arena *arena, const fr_bounds *box)
{
    bool is_slow = false;
    fr_arena scratch = fr_arena_make(arena->context);
    fr_status status = try_cells(self, &scratch, box, &is_slow);
    fr_arena_release(&scratch);
    FR_TRY(status);
    return is_slow ? fr_tight_bounds_make(arena, &self->tree, &self->tight_bounds) : FR_OK;
}
