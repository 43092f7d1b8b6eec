#include "cell/nearby.h"

/* In mean spacings. Few cells of evenly random sites are cut from further away. */
#define RADIUS 2.6
#define GROUP_SITES 24
#define SAMPLE_SITES 96 /* The spacing is that of a node with at most so many. */
#define TRIES 3         /* Each with half the radius of the last. */
#define RINGS 64        /* Sites are sorted into so many, by squared distance. */
#define FLOAT_MARGIN 0.99

static uint32_t descend(const fr_site_tree *tree, uint32_t node, uint32_t index, uint32_t most_sites)
{
    while (node < tree->first_leaf && tree->nodes[node].count > most_sites)
        node = 2 * node + 1 + (index >= tree->nodes[2 * node + 2].first);
    return node;
}

/* The side of a cube that holds one site, whether they fill a volume, a sheet or a line. */
static double mean_spacing(const fr_site_node *node)
{
    fr_vec3 size = fr_bounds_size(node->bounds);
    double low = 0, high = size.at[fr_vec3_dominant(size)];
    for (int i = 0; i < 10; i++) {
        double side = (low + high) / 2;
        if (fr_max(size.x, side) * fr_max(size.y, side) * fr_max(size.z, side) > node->count * side * side * side)
            low = side;
        else
            high = side;
    }
    return high;
}

static double squared_gap(const fr_bounds *a, const fr_bounds *b)
{
    double sum = 0;
    for (int k = 0; k < 3; k++) {
        double gap = fr_max(a->low.at[k], b->low.at[k]) - fr_min(a->high.at[k], b->high.at[k]);
        gap += fabs(gap);
        sum += gap * gap;
    }
    return sum / 4;
}

static void gather_leaf(fr_nearby *self, const fr_site_node *leaf)
{
    fr_bounds bounds = self->group->bounds;
    double limit = self->radius * self->radius;
    size_t count = self->count;
    for (uint32_t i = leaf->first; i < leaf->first + leaf->count; i++) {
        self->indices[count] = i;
        count += fr_bounds_squared_distance(&bounds, self->tree->sites[i].position) < limit;
    }
    self->count = count;
}

/* False if there is no room for them all. */
static bool gather(fr_nearby *self)
{
    const fr_site_tree *tree = self->tree;
    uint32_t pending[FR_SITE_TREE_MOST_DEPTH] = {0};
    self->count = 0;
    for (size_t waiting = 1; waiting;) {
        uint32_t node = pending[--waiting];
        if (node < tree->first_leaf) {
            for (uint32_t child = 2 * node + 1; child <= 2 * node + 2; child++) {
                pending[waiting] = child;
                waiting += squared_gap(&tree->nodes[child].bounds, &self->group->bounds) < self->radius * self->radius;
            }
        } else if (self->count + tree->nodes[node].count <= FR_NEARBY_MOST) {
            gather_leaf(self, &tree->nodes[node]);
        } else {
            return false;
        }
    }
    return true;
}

static void move_to(fr_nearby *self, const fr_site_tree *tree, uint32_t index)
{
    uint32_t sample = descend(tree, 0, index, SAMPLE_SITES);
    self->tree = tree;
    self->group = &tree->nodes[descend(tree, sample, index, GROUP_SITES)];
    self->radius = RADIUS * mean_spacing(&tree->nodes[sample]);
    for (int tries = 1; !gather(self); tries++)
        self->radius = tries < TRIES ? self->radius / 2 : 0;
    fr_vec3 low = self->group->bounds.low;
    for (size_t i = 0; i < self->count; i++) {
        fr_vec3 place = fr_vec3_sub(tree->sites[self->indices[i]].position, low);
        self->places[0][i] = (float)place.x;
        self->places[1][i] = (float)place.y;
        self->places[2][i] = (float)place.z;
    }
}

/* Fills `rings` with squared distances from a position, scaled so that the radius has RINGS. */
static void measure(const fr_nearby *self, fr_vec3 position, float *rings)
{
    fr_vec3 own = fr_vec3_sub(position, self->group->bounds.low);
    float own_x = (float)own.x, own_y = (float)own.y, own_z = (float)own.z;
    float scale = (float)(RINGS / (self->radius * self->radius));
    for (size_t i = 0; i < self->count; i += FR_FLOAT_LANES) {
        fr_floats x = fr_floats_at(self->places[0], i) - own_x, y = fr_floats_at(self->places[1], i) - own_y,
                  z = fr_floats_at(self->places[2], i) - own_z;
        fr_floats_at(rings, i) = (x * x + y * y + z * z) * scale;
    }
}

size_t fr_nearby_list(fr_nearby *self, const fr_site_tree *tree, uint32_t index, uint32_t *found, double *covered)
{
    if (self->tree != tree || index - self->group->first >= self->group->count)
        move_to(self, tree, index);
    *covered = FLOAT_MARGIN * self->radius * self->radius;
    if (self->radius == 0)
        return 0;

    float rings[FR_NEARBY_MOST + FR_FLOAT_LANES];
    uint16_t within[FR_NEARBY_MOST], starts[RINGS] = {0};
    measure(self, tree->sites[index].position, rings);
    size_t within_count = 0, count = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < self->count; i++) {
        within[within_count] = (uint16_t)i;
        within_count += rings[i] < RINGS;
    }
    for (size_t i = 0; i < within_count; i++)
        starts[(int)rings[within[i]]] += self->indices[within[i]] != index;
#pragma GCC unroll 8
    for (int ring = 0; ring < RINGS; ring++) {
        count += starts[ring];
        starts[ring] = (uint16_t)count;
    }
    for (size_t i = 0; i < within_count; i++)
        if (self->indices[within[i]] != index)
            found[--starts[(int)rings[within[i]]]] = self->indices[within[i]];
    return count;
}
