#include "cell/nearby.h"

#include "base/sort.h"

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

static inline double squared_gap(const fr_bounds *a, const fr_bounds *b)
{
    double sum = 0;
#pragma GCC unroll 3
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
    uint32_t near = 0;
    for (uint32_t i = 0; i < leaf->count; i++)
        near |= (uint32_t)(fr_bounds_squared_distance(&bounds, self->tree->sites[leaf->first + i].position) < limit)
                << i;
    for (; near; near &= near - 1)
        self->indices[self->count++] = leaf->first + (uint32_t)__builtin_ctz(near);
}

/* False if there is no room for them all. */
static bool gather(fr_nearby *self)
{
    const fr_site_tree *tree = self->tree;
    uint32_t pending[FR_SITE_TREE_MOST_DEPTH] = {0};
    double limit = self->radius * self->radius;
    self->count = 0;
    for (size_t waiting = 1; waiting;) {
        uint32_t node = pending[--waiting];
        if (node < tree->first_leaf) {
            bool first = squared_gap(&tree->nodes[2 * node + 1].bounds, &self->group->bounds) < limit;
            bool second = squared_gap(&tree->nodes[2 * node + 2].bounds, &self->group->bounds) < limit;
            pending[waiting] = 2 * node + 1;
            pending[waiting + first] = 2 * node + 2;
            waiting += (size_t)first + second;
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

/* Fills `rings` for up to 64 sites from `first` on with their squared distances from `own`, scaled so that the radius
 * has RINGS. Returns a bit for each that is within it. */
static uint64_t measure(const fr_nearby *self, size_t first, const float own[3], float *rings)
{
    float scale = (float)(RINGS / (self->radius * self->radius));
    size_t count = self->count - first < 64 ? self->count - first : 64;
    uint64_t within = 0;
    for (size_t i = 0; i < count; i += FR_FLOAT_LANES) {
        fr_floats x = fr_floats_at(self->places[0], first + i) - own[0],
                  y = fr_floats_at(self->places[1], first + i) - own[1],
                  z = fr_floats_at(self->places[2], first + i) - own[2], ring = (x * x + y * y + z * z) * scale;
        fr_floats_at(rings, i) = ring;
        ring -= RINGS;
        within |= fr_floats_signs(&ring) << i;
    }
    return within & UINT64_MAX >> (64 - count);
}

size_t fr_nearby_list(fr_nearby *self, const fr_site_tree *tree, uint32_t index, uint32_t *found, double *covered)
{
    if (self->tree != tree || index - self->group->first >= self->group->count)
        move_to(self, tree, index);
    *covered = FLOAT_MARGIN * self->radius * self->radius;
    if (self->radius == 0)
        return 0;

    fr_vec3 place = fr_vec3_sub(tree->sites[index].position, self->group->bounds.low);
    float own[3] = {(float)place.x, (float)place.y, (float)place.z}, rings[64];
    fr_keyed within[FR_NEARBY_MOST];
    uint16_t starts[RINGS] = {0};
    size_t count = 0;
    for (size_t first = 0; first < self->count; first += 64) {
        for (uint64_t bits = measure(self, first, own, rings); bits; bits &= bits - 1) {
            size_t i = (size_t)__builtin_ctzll(bits);
            if (self->indices[first + i] != index)
                within[count++] = (fr_keyed){(uint32_t)(int)rings[i], self->indices[first + i]};
        }
    }
    for (size_t i = 0; i < count; i++)
        starts[within[i].key]++;
    unsigned sum = 0;
#pragma GCC unroll 8
    for (int ring = 0; ring < RINGS; ring++) {
        sum += starts[ring];
        starts[ring] = (uint16_t)sum;
    }
    for (size_t i = 0; i < count; i++)
        within[i].key = --starts[within[i].key];
    for (size_t i = 0; i < count; i++)
        found[within[i].key] = within[i].index;
    return count;
}
