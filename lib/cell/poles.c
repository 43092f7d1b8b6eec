#include "cell/poles.h"

#define SLOT_BITS 10 /* The lowest bits of a product give way to its pole's slot. */
#define ONE_AS_BITS 0x3f800000

_Static_assert(FR_NEARBY_MOST + FR_FLOAT_LANES <= 1 << SLOT_BITS, "a slot must fit");

typedef struct cutter {
    const fr_diagram *diagram;
    const fr_site *own;
    fr_site_columns *poles; /* In place of positions. That of a wall that has been used is zero. */
    fr_cell *cell;
} cutter;

FR_LANES_INLINE fr_status use_wall(const cutter *self, size_t slot)
{
    fr_site_columns *poles = self->poles;
    poles->x[slot] = poles->y[slot] = poles->z[slot] = 0;
    const fr_site *other = &self->diagram->tree.sites[poles->indices[slot]];
    return other == self->own ? FR_OK : fr_diagram_cut(self->diagram, self->own, other, self->cell);
}

/* Each wall is moved inward by more than floats can err in a product with any vertex. One that then has the site
 * outside has no pole, and cuts at once. */
FR_LANES_INLINE fr_status find_poles(const cutter *self)
{
    fr_site_columns *poles = self->poles;
    fr_vec3 site = self->own->position;
    float margin = (float)(0x1p-20 * (fabs(site.at[fr_vec3_dominant(site)]) + FR_GRID_REACH));
    float lead = (float)(self->own->weight * (1 + 0x1p-20)) - 1;
    size_t count = poles->count;
    fr_floats_at(poles->x, count) = (fr_floats){0} + (float)site.x;
    fr_floats_at(poles->y, count) = (fr_floats){0} + (float)site.y;
    fr_floats_at(poles->z, count) = (fr_floats){0} + (float)site.z;
    fr_floats_at(poles->weights, count) = (fr_floats){0} + (2 * lead - 1);
    for (size_t i = 0; i < count; i += FR_FLOAT_LANES) {
        fr_floats x = fr_floats_at(poles->x, i) - (float)site.x, y = fr_floats_at(poles->y, i) - (float)site.y,
                  z = fr_floats_at(poles->z, i) - (float)site.z;
        fr_floats offsets = ((x * x + y * y + z * z) - fr_floats_at(poles->weights, i)) * (1 - 0x1p-19F) + lead -
                            (fr_floats_abs(x) + fr_floats_abs(y) + fr_floats_abs(z)) * margin;
        fr_floats factors = 2 / offsets, shortfalls = offsets - 1;
        fr_floats_at(poles->x, i) = x * factors;
        fr_floats_at(poles->y, i) = y * factors;
        fr_floats_at(poles->z, i) = z * factors;
        for (uint64_t bits = fr_floats_signs(&shortfalls); bits; bits &= bits - 1)
            FR_TRY(use_wall(self, i + (unsigned)__builtin_ctzll(bits)));
    }
    return FR_OK;
}

/* The greatest product as an integer, which orders positive floats as they are ordered, with the slot in it. */
FR_LANES_INLINE int32_t greatest_product(const cutter *self, uint32_t vertex)
{
    const fr_site_columns *poles = self->poles;
    fr_vec3 place = fr_vec3_sub(fr_cell_position(self->cell, vertex), self->own->position);
    float x = (float)place.x, y = (float)place.y, z = (float)place.z;
    fr_float_bits slots = {0, 1, 2, 3, 4, 5, 6, 7};
    fr_ints best = {0};
    for (size_t i = 0; i < poles->count; i += FR_FLOAT_LANES, slots += FR_FLOAT_LANES) {
        fr_floats products =
            fr_floats_at(poles->x, i) * x + fr_floats_at(poles->y, i) * y + fr_floats_at(poles->z, i) * z;
        fr_ints keys = (fr_ints)(((fr_float_bits)products & UINT32_MAX << SLOT_BITS) | slots);
        fr_ints_raise(&best, &keys);
    }
    return fr_ints_greatest(&best);
}

static uint64_t first_bits(size_t count)
{
    return count < 64 ? ((uint64_t)1 << count) - 1 : UINT64_MAX;
}

/* For a cell with more vertices than a word has bits. */
static fr_status use_every_wall(const cutter *self)
{
    const fr_site_columns *poles = self->poles;
    for (size_t i = 0; i < poles->count; i++)
        if (poles->x[i] != 0 || poles->y[i] != 0 || poles->z[i] != 0)
            FR_TRY(use_wall(self, i));
    return FR_OK;
}

FR_LANES_INLINE fr_status choose_in_lanes(const cutter *self)
{
    fr_cell *cell = self->cell;
    FR_TRY(find_poles(self));
    for (uint64_t untried = first_bits(cell->vertices.count); untried;) {
        size_t count = cell->vertices.count;
        if (count > 64)
            return use_every_wall(self);
        int32_t best = greatest_product(self, (uint32_t)__builtin_ctzll(untried));
        if (best < ONE_AS_BITS) {
            untried &= untried - 1;
            continue;
        }
        FR_TRY(use_wall(self, (uint32_t)best % (1U << SLOT_BITS)));
        untried = (untried | cell->replaced | ~first_bits(count)) & first_bits(cell->vertices.count);
    }
    return FR_OK;
}

FR_AVX2 static fr_status choose_with_avx2(const cutter *self)
{
    return choose_in_lanes(self);
}

fr_status fr_poles_cut(const fr_diagram *diagram, const fr_site *own, fr_site_columns *sites, fr_cell *cell)
{
    cutter self = {diagram, own, sites, cell};
    return fr_cell_uses_avx2(cell) ? choose_with_avx2(&self) : choose_in_lanes(&self);
}
