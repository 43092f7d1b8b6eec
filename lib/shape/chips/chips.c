#include "shape/chips/chips.h"

#include <string.h>

#include "base/elementary.h"
#include "clip/check.h"
#include "mesh/substance.h"
#include "pattern/hit.h"
#include "physics/compound/compound.h"
#include "shape/breakage.h"
#include "shape/chips/cones.h"
#include "shape/crumbs.h"

#define CHIPS_PER_SIZE 1.1 /* At full chipping, along cracks as long as the fragment is wide. */
#define FULL_REACH 1.5     /* In radii of a hit. Further from it, chips grow rarer. */
#define STOUT_AREA 9       /* In faces of a cube of equal volume. A fragment with more area has fewer chips. */
#define SPECK_SHARE 0.05   /* Of the mean volume. A smaller fragment has fewer chips. */
#define TRIALS_PER_CHIP 5
#define MOST_SHARE 0.04 /* Of a fragment's volume, or of the mean if that is less, in one chip. */
#define MOST_BEVEL 0.2  /* Of a fragment's volume, that its single hull gives up to clear one chip. */

typedef struct chipper {
    fr_result *result;
    uint32_t count; /* Of the finest level, without chips. */
    double mean_volume, mass;
    bool has_bodies;
    fr_fragment_list chips;
    fr_arena *scratch;

    /* Of the fragment that is being chipped. */
    fr_fragment *host;
    double volume_left;
    fr_carver mesh, shape; /* With compound colliders, each chip is also carved from the shape that they will fill. */
    fr_splitter splitter;
    fr_chunk bevelled; /* With one hull for each fragment: what the chips so far have left of it. */
} chipper;

static fr_status begin_shape(chipper *self, fr_arena *scratch)
{
    const fr_collider *collider = self->host->collider;
    fr_fragment shape = {.points = collider->points,
                         .point_count = collider->point_count,
                         .triangles = collider->triangles,
                         .triangle_count = collider->triangle_count,
                         .faces = &(fr_face){.count = collider->triangle_count},
                         .face_count = 1};
    return fr_carver_begin(&self->shape, scratch, self->mesh.layout, &shape);
}

/* The chip's or the host's part of the shape that compound colliders will fill. */
static fr_status pack_shape(chipper *self, const fr_carved_triangles *triangles, fr_fragment *fragment)
{
    fr_fragment packed = {0};
    FR_TRY(fr_carver_pack(&self->shape, triangles, 1, &self->result->arena, &packed));
    fr_collider shape = {packed.points, packed.triangles, packed.point_count, packed.triangle_count};
    fragment->collider = fr_arena_copy(&self->result->arena, &shape, 1, sizeof shape);
    return fragment->collider ? FR_OK : FR_ERR_MEMORY;
}

static fr_status keep_hull(const chipper *self, const fr_collider *hull, fr_fragment *fragment)
{
    fr_collider *copy = fr_arena_array(&self->result->arena, 1, sizeof *copy);
    fragment->collider = copy;
    return copy ? fr_collider_copy(&self->result->arena, hull, copy) : FR_ERR_MEMORY;
}

/* With one hull for each fragment, the chip's stays within the one that its host had, and the host's is bevelled. */
static fr_status divide_hull(chipper *self, const fr_cone *cone, fr_fragment *chip)
{
    fr_splitter *splitter = &self->splitter;
    const fr_collider *whole = self->host->collider;
    fr_chunk own = {0};
    bool is_gone;
    FR_TRY(fr_hull_make(&splitter->hull, chip->points, chip->point_count, splitter->most_vertices, splitter->arena,
                        &own.hull));
    for (uint32_t t = 0; t < whole->triangle_count; t++) {
        fr_vec3 normal = fr_vec3_unit(fr_collider_normal(whole, t));
        fr_half_space face = {normal, fr_vec3_dot(normal, fr_collider_corner(whole, t, 0)) + 1};
        FR_TRY(fr_chunk_trim(splitter, &own, face, &is_gone));
    }
    fr_half_space behind = {cone->axis, fr_vec3_dot(cone->axis, fr_point_vector(cone->apex))};
    double step = self->result->solid->lattice.step;
    if (fr_volume_beyond(&self->bevelled.hull, behind) * step * step * step < MOST_BEVEL * self->host->volume)
        FR_TRY(fr_chunk_trim(splitter, &self->bevelled, behind, &is_gone));
    return keep_hull(self, &own.hull, chip);
}

/* Whether a chip of this volume, or what it leaves, would be too light for a rigid body. More chips only lower the
 * mean, so what is no crumb now stays none. */
static bool makes_crumb(const chipper *self, double volume)
{
    double density = fr_group_options(self->result, self->host->group)->density;
    return fr_min(volume, self->volume_left - volume) * density <
           FR_CRUMB_SHARE * self->mass / (double)(self->count + self->chips.count);
}

static fr_status try_chip(chipper *self, const fr_cone *cone)
{
    fr_result *result = self->result;
    double step = result->solid->lattice.step, volume, shape_volume;
    FR_TRY(fr_carver_try(&self->mesh, cone, &volume));
    double taken = volume * step * step * step;
    if (taken == 0 || taken > MOST_SHARE * fr_min(self->host->volume, self->mean_volume))
        return FR_OK;
    uint32_t number = self->count + (uint32_t)self->chips.count;
    if (self->has_bodies) {
        if (makes_crumb(self, taken))
            return FR_OK;
        FR_TRY(fr_carver_try(&self->shape, cone, &shape_volume));
        if (shape_volume < volume / 2)
            return FR_OK;
        FR_TRY(fr_carver_take(&self->shape, number));
    }
    FR_TRY(fr_carver_take(&self->mesh, number));
    self->volume_left -= taken;
    fr_fragment chip = *self->host;
    chip.is_chip = true;
    FR_TRY(fr_carver_pack(&self->mesh, &self->mesh.chip, step, &result->arena, &chip));
    FR_TRY(fr_check_closed(result->arena.context, &chip));
    if (chip.collider)
        FR_TRY(self->has_bodies ? pack_shape(self, &self->shape.chip, &chip) : divide_hull(self, cone, &chip));
    return fr_list_push(self->scratch, &self->chips, chip) ? FR_OK : FR_ERR_MEMORY;
}

static fr_status finish_host(chipper *self)
{
    fr_result *result = self->result;
    fr_fragment *host = self->host;
    FR_TRY(fr_carver_pack(&self->mesh, &self->mesh.triangles, result->solid->lattice.step, &result->arena, host));
    FR_TRY(fr_check_closed(result->arena.context, host));
    if (self->has_bodies)
        return pack_shape(self, &self->shape.triangles, host);
    return host->collider ? keep_hull(self, &self->bevelled.hull, host) : FR_OK;
}

/* From 0 to 1, and 1 without a hit. */
static double nearness_to_hit(const fr_solid *solid, const fr_options *options, const fr_fragment *fragment)
{
    if (options->pattern != FR_PATTERN_HIT)
        return 1;
    fr_vec3 pivot = fr_lattice_to_world(&solid->lattice, fr_point_vector(fragment->pivot));
    double distance = fr_vec3_length(fr_vec3_sub(pivot, fr_landing_find(solid, options->center).point));
    return FULL_REACH * options->radius / fr_max(distance, FULL_REACH * options->radius);
}

/* 1 for a chunk, and near 0 for a leaf or a thin shell, whose cracks are long but whose chips would be specks. */
static double stoutness(double volume, double area)
{
    double side = fr_cube_root(volume), share = fr_min(STOUT_AREA * side * side / area, 1);
    return share * share;
}

static fr_status chip_fragment(chipper *self, uint32_t index, fr_arena *scratch)
{
    const fr_solid *solid = self->result->solid;
    fr_fragment *host = self->host = &self->result->fragments.items[index];
    const fr_options *options = fr_group_options(self->result, host->group);
    fr_cracks cracks;
    FR_TRY(fr_cracks_find(scratch, host, &cracks));
    if (cracks.edges.count == 0)
        return FR_OK;
    FR_TRY(fr_carver_begin(&self->mesh, scratch, &solid->model->layout, host));
    if (self->has_bodies)
        FR_TRY(begin_shape(self, scratch));
    else if (host->collider)
        self->bevelled.hull = *host->collider;
    self->splitter = (fr_splitter){
        .arena = scratch, .most_vertices = (uint32_t)self->result->options.hull_vertices, .hull.scratch = scratch};
    self->volume_left = host->volume;

    double step = solid->lattice.step, size = fr_cube_root(fr_min(host->volume, 1.5 * self->mean_volume)) / step;
    double most_depth = 1.2 * host->volume / (step * step * step) / cracks.area;
    fr_random random = fr_random_make((uint64_t)options->seed, "chipping", index);
    double rate = CHIPS_PER_SIZE * options->chipping * cracks.lengths.items[cracks.lengths.count - 1] / size;
    rate *= nearness_to_hit(solid, options, host) * stoutness(host->volume, cracks.area * step * step);
    rate *= fr_min(host->volume / (SPECK_SHARE * self->mean_volume), 1);
    size_t wanted = (size_t)fr_min(rate + fr_random_unit(&random), FR_MOST_CHIPS), first = self->chips.count;
    for (size_t trial = 0; trial < TRIALS_PER_CHIP * wanted && self->chips.count < first + wanted; trial++) {
        /* Most chips are small, and a few large. */
        double lot = fr_random_unit(&random), length = size * (0.35 + (0.4 + 0.35 * options->chipping) * lot * lot);
        fr_cone cone;
        FR_TRY(fr_context_check(scratch->context));
        if (fr_cone_draw(&cracks, length, most_depth, &random, &cone))
            FR_TRY(try_chip(self, &cone));
    }
    return self->chips.count > first ? finish_host(self) : FR_OK;
}

static bool can_chip(const fr_result *result, const fr_fragment *fragment)
{
    /* Outer faces come first. */
    return fr_group_options(result, fragment->group)->chipping > 0 && !fr_fragment_is_kept_whole(result, fragment) &&
           fragment->faces[0].material != FR_MATERIAL_INTERIOR;
}

/* Puts the chips between the finest level and the coarser ones. */
static fr_status insert_chips(const chipper *self)
{
    fr_result *result = self->result;
    size_t added = self->chips.count, total = result->fragments.count + added;
    fr_fragment *all = fr_arena_array(&result->arena, total, sizeof *all);
    if (!all)
        return FR_ERR_MEMORY;
    memcpy(all, result->fragments.items, self->count * sizeof *all);
    memcpy(all + self->count, self->chips.items, added * sizeof *all);
    memcpy(all + self->count + added, result->fragments.items + self->count, result->coarse_count * sizeof *all);
    for (size_t i = 0; i < total; i++) {
        all[i].parent += all[i].level > 0 ? (uint32_t)added : 0;
        if (i >= self->count + added && fr_options_need_links(&result->options))
            fr_fragment_shift_neighbours(&all[i], added);
    }
    result->fragments = (fr_fragment_list){all, total, total};
    return FR_OK;
}

fr_status fr_chips_take(fr_result *result, fr_arena *scratch)
{
    if (!(fr_result_most(result, FR_OPTION(chipping)) > 0))
        return FR_OK;
    chipper self = {.result = result,
                    .count = (uint32_t)fr_result_finest_count(result),
                    .has_bodies = fr_has_compound_colliders(&result->options),
                    .scratch = scratch};
    uint32_t *starts = fr_arena_array(scratch, (size_t)self.count + 1, sizeof *starts);
    if (!starts)
        return FR_ERR_MEMORY;
    size_t candidate_count = 0;
    for (uint32_t i = 0; i < self.count; i++) {
        self.mean_volume += result->fragments.items[i].volume / self.count;
        self.mass += fr_fragment_mass(result, &result->fragments.items[i]);
        candidate_count += can_chip(result, &result->fragments.items[i]);
    }
    if (candidate_count == 0)
        return FR_OK;
    /* Past the limit, the fragments that are chipped are spread evenly over the candidates. */
    for (size_t i = 0, seen = 0; i < self.count; i++) {
        starts[i] = self.count + (uint32_t)self.chips.count;
        if (!can_chip(result, &result->fragments.items[i]) ||
            seen++ * FR_MOST_CHIPPED % candidate_count >= FR_MOST_CHIPPED)
            continue;
        fr_arena own = fr_arena_make(scratch->context);
        fr_status status = chip_fragment(&self, (uint32_t)i, &own);
        fr_arena_release(&own);
        FR_TRY(status);
    }
    starts[self.count] = self.count + (uint32_t)self.chips.count;
    if (self.chips.count == 0)
        return FR_OK;
    FR_TRY(insert_chips(&self));
    return fr_options_need_bonds(&result->options) ? fr_chips_bond(result, scratch, starts) : FR_OK;
}
