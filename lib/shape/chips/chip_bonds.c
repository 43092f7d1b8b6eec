/* A chip takes some of its host's cuts with it. Each triangle of those goes to the fragment or chip that is nearest
 * across the crack, and its area leaves the bond between the two hosts. */
#include <stdlib.h>

#include "base/sort.h"
#include "shape/bonds.h"
#include "shape/chips/carve.h"
#include "shape/chips/chips.h"
#include "shape/overlap.h"

typedef struct bonder {
    fr_result *result;
    const uint32_t *starts;
    fr_overlaps made;      /* The chips' bonds, as the sums that fr_bond_finish takes. */
    FR_LIST(uint32_t) old; /* The bonds of the current host. */
    uint32_t host;
} bonder;

/* What lies across the crack from a place. */
typedef struct target {
    double squared_distance;
    uint32_t fragment;
    fr_bond *old;
} target;

static void approach(const bonder *self, uint32_t number, fr_bond *old, fr_vec3 place, target *best)
{
    const fr_fragment *fragment = &self->result->fragments.items[number];
    for (const fr_face *face = fragment->faces; face < fragment->faces + fragment->face_count; face++)
        for (uint32_t t = face->first; face->material == FR_MATERIAL_INTERIOR && t < face->first + face->count; t++) {
            double squared = fr_triangle_squared_distance(fragment->points, fragment->triangles[t].at, place,
                                                          best->squared_distance);
            if (squared < best->squared_distance)
                *best = (target){squared, number, old};
        }
}

/* A face that was inherited from a coarser level names no neighbour, and all are searched. */
static target find_target(const bonder *self, uint32_t neighbour, fr_vec3 place)
{
    const fr_result *result = self->result;
    double gap = fr_group_options(result, result->fragments.items[self->host].group)->gap;
    double reach = 4 * gap / result->solid->lattice.step + 8;
    target best = {neighbour == FR_NONE ? reach * reach : INFINITY, FR_NONE, NULL};
    for (size_t i = 0; i < self->old.count; i++) {
        fr_bond *old = &result->bonds.items[self->old.items[i]];
        uint32_t other = old->a == self->host ? old->b : old->a;
        if (neighbour != FR_NONE && neighbour != other)
            continue;
        for (uint32_t chip = self->starts[other]; chip < self->starts[other + 1]; chip++)
            approach(self, chip, old, place, &best);
        approach(self, other, old, place, &best);
    }
    return best;
}

/* `normal` has unit length, and points out of the chip. */
static fr_status add_area(bonder *self, uint32_t chip, uint32_t other, fr_vec3 middle, fr_vec3 normal,
                          double twice_area)
{
    fr_bond *bond;
    FR_TRY(fr_overlaps_bond(&self->made, chip < other ? chip : other, chip < other ? other : chip, &bond));
    bond->area += twice_area;
    bond->centroid = fr_vec3_step(bond->centroid, middle, 3 * twice_area);
    bond->normal = fr_vec3_step(bond->normal, normal, chip < other ? twice_area : -twice_area);
    return FR_OK;
}

static fr_status bond_triangle(bonder *self, uint32_t chip, const fr_face *face, uint32_t triangle, bool is_scar)
{
    const fr_lattice *lattice = &self->result->solid->lattice;
    fr_vec3 at[3];
    fr_fragment_corners(&self->result->fragments.items[chip], triangle, at);
    fr_vec3 middle = fr_vec3_scale(fr_vec3_add(at[0], fr_vec3_add(at[1], at[2])), 1.0 / 3);
    fr_vec3 own = fr_vec3_normal(at[0], at[1], at[2]), normal = fr_face_normal(face);
    normal = fr_vec3_length(normal) > 0 ? normal : fr_vec3_unit(own);
    double twice_area = fabs(fr_vec3_dot(own, normal)), scale = lattice->step * lattice->step / 2;
    if (is_scar)
        return add_area(self, chip, self->host, middle, normal, twice_area);
    target across = find_target(self, face->neighbour, middle);
    if (!across.old)
        return FR_OK;
    /* Two chips find each other, and each counts half. */
    twice_area /= self->result->fragments.items[across.fragment].is_chip ? 2 : 1;
    /* The hosts stay bonded. */
    double area = fr_min(twice_area * scale, across.old->area / 2);
    if (!(area > 0))
        return FR_OK;
    across.old->area -= area;
    fr_vec3 away = fr_vec3_sub(across.old->centroid, fr_lattice_to_world(lattice, middle));
    across.old->centroid = fr_vec3_step(across.old->centroid, away, fr_min(area / across.old->area, 0.25));
    return add_area(self, chip, across.fragment, middle, normal, area / scale);
}

/* A chip's last faces are the sides of its cone. */
static fr_status bond_chip(bonder *self, uint32_t number)
{
    const fr_fragment *chip = &self->result->fragments.items[number];
    for (uint32_t f = 0; f < chip->face_count; f++) {
        const fr_face *face = &chip->faces[f];
        for (uint32_t t = face->first; face->material == FR_MATERIAL_INTERIOR && t < face->first + face->count; t++)
            FR_TRY(bond_triangle(self, number, face, t, f + FR_CONE_SIDES >= chip->face_count));
    }
    return FR_OK;
}

/* For each end of a bond that has chips: the fragment, and the bond. They are sorted by fragment. */
static fr_status list_ends(const bonder *self, fr_arena *scratch, fr_keyed **ends, size_t *count)
{
    const fr_bond_list *bonds = &self->result->bonds;
    *ends = fr_arena_array(scratch, bonds->count, 4 * sizeof **ends);
    if (!*ends)
        return FR_ERR_MEMORY;
    for (size_t i = 0; i < 2 * bonds->count; i++) {
        uint32_t end = i % 2 ? bonds->items[i / 2].b : bonds->items[i / 2].a;
        if (self->starts[end] < self->starts[end + 1])
            (*ends)[(*count)++] = (fr_keyed){end, (uint32_t)(i / 2)};
    }
    fr_keyed_sort(*ends, *ends + *count, *count);
    return FR_OK;
}

fr_status fr_chips_bond(fr_result *result, fr_arena *scratch, const uint32_t *starts)
{
    bonder self = {.result = result, .starts = starts, .made.arena = scratch};
    fr_keyed *ends;
    size_t end_count = 0;
    FR_TRY(list_ends(&self, scratch, &ends, &end_count));
    for (size_t at = 0; self.host < starts[0]; self.host++) {
        for (self.old.count = 0; at < end_count && ends[at].key == self.host; at++)
            if (!fr_list_push(scratch, &self.old, ends[at].index))
                return FR_ERR_MEMORY;
        for (uint32_t chip = starts[self.host]; chip < starts[self.host + 1]; chip++) {
            FR_TRY(fr_context_check(scratch->context));
            FR_TRY(bond_chip(&self, chip));
        }
    }
    for (size_t i = 0; i < self.made.bonds.count; i++)
        if (!fr_list_push(&result->arena, &result->bonds,
                          fr_bond_finish(self.made.bonds.items[i], &result->solid->lattice)))
            return FR_ERR_MEMORY;
    qsort(result->bonds.items, result->bonds.count, sizeof(fr_bond), fr_bonds_compare);
    return FR_OK;
}
