/* Each flat face becomes a wall of even triangles, which its two sides share. One field moves all the walls'
 * points, and the fragments are then put together again. */
#include "shape/rough/rough.h"

#include "base/elementary.h"
#include "base/numbering.h"
#include "base/parallel.h"
#include "base/random.h"
#include "shape/rough/bend.h"
#include "shape/rough/fragment.h"
#include "shape/rough/junctions.h"
#include "shape/rough/weld.h"

#define LEAST_SPACING 64        /* In lattice steps. */
#define BEND_SIZE 8             /* In heights. It stands in for the default size, which is known only after the cut. */
#define MATCHING_ROUNDS 16      /* A corner passes to one more fragment in each. */
#define MATCHING_WORK 100000000 /* In edges visited. */
#define BYTES_PER_TRIANGLE 160  /* With the walls and their numbering. */

typedef struct source {
    const fr_fragment *fragment;
    const fr_face *face;
    uint64_t outline;
    bool is_shared;
} source;

typedef struct roughener {
    fr_arena scratch;
    fr_arena *lanes;
    fr_wall_set set;
    FR_LIST(source) sources; /* For each wall. */
} roughener;

void fr_rough_fill_defaults(fr_options *options, const fr_solid *solid, size_t fragment_count)
{
    if (options->roughness > 0 && !(options->roughness_size > 0))
        options->roughness_size =
            fr_max(6 * options->roughness, fr_cube_root(solid->volume / fr_max((double)fragment_count, 1)) / 3);
}

static double estimate_triangles(const fr_fragment_list *fragments, double spacing)
{
    double twice_area = 0;
    for (const fr_fragment *f = fragments->items; f < fragments->items + fragments->count; f++) {
        for (uint32_t t = f->shaded_triangle_count; t < f->triangle_count; t++) {
            fr_vec3 at[3];
            fr_fragment_corners(f, t, at);
            twice_area += fr_vec3_length(fr_vec3_normal(at[0], at[1], at[2]));
        }
    }
    return twice_area / (sqrt(0.75) * spacing * spacing);
}

static fr_status check_size(fr_context *context, double triangles, double size)
{
    double most = FR_MOST_ROUGH_TRIANGLES;
    size_t budget = context->call.memory_budget, held = atomic_load(&context->held_bytes);
    if (triangles > most)
        return fr_fail_parameter(context, FR_ERR_JOB, "too_many_triangles", "roughness_size",
                                 "With a 'roughness_size' of %.3g the cuts would have about %.0f triangles, and the "
                                 "limit is %.0f. Raise it to %.3g or more.",
                                 size, triangles, most, 1.01 * size * sqrt(triangles / most));
    if (budget && (double)held + triangles * BYTES_PER_TRIANGLE > (double)budget)
        return fr_fail_parameter(context, FR_ERR_JOB, "too_many_triangles", "roughness_size",
                                 "With a 'roughness_size' of %.3g the cuts would have about %.0f triangles, which do "
                                 "not fit in the job's memory. Raise it.",
                                 size, triangles);
    return FR_OK;
}

static uint64_t hash_point(fr_point point)
{
    return fr_scramble(fr_scramble((uint64_t)(uint32_t)point.at[0] << 32 | (uint32_t)point.at[1]) +
                       (uint32_t)point.at[2] + 1);
}

/* Opposite edges cancel, so this depends on the outline alone, and the other side's is its negative. */
static uint64_t hash_outline(const fr_fragment *fragment, const fr_face *face)
{
    uint64_t sum = 0;
    for (uint32_t t = face->first; t < face->first + face->count; t++) {
        uint64_t hashes[3];
        for (int k = 0; k < 3; k++)
            hashes[k] = hash_point(fragment->points[fragment->triangles[t].at[k]]);
        for (int k = 0; k < 3; k++)
            sum += fr_scramble(3 * hashes[k] + hashes[(k + 1) % 3]) - fr_scramble(3 * hashes[(k + 1) % 3] + hashes[k]);
    }
    return sum;
}

static fr_status add_side(roughener *r, fr_numbering *outlines, const fr_fragment *fragment, const fr_face *face)
{
    uint64_t outline = hash_outline(fragment, face), either = outline >> 63 ? 0 - outline : outline;
    uint32_t wall;
    FR_TRY(fr_numbering_intern(outlines, &r->scratch, &either, sizeof either, &wall));
    if (wall == r->sources.count && !fr_list_push(&r->scratch, &r->sources, (source){fragment, face, outline, false}))
        return FR_ERR_MEMORY;
    fr_wall_side side = {wall, outline != r->sources.items[wall].outline};
    r->sources.items[wall].is_shared |= side.is_back;
    return fr_list_push(&r->scratch, &r->set.sides, side) ? FR_OK : FR_ERR_MEMORY;
}

static fr_status find_walls(roughener *r)
{
    fr_numbering outlines = {0};
    r->sources.count = r->set.sides.count = 0;
    r->set.first_sides = fr_arena_array(&r->scratch, r->set.fragments->count, sizeof *r->set.first_sides);
    if (!r->set.first_sides || !fr_list_reserve(&r->scratch, &r->set.sides, 1))
        return FR_ERR_MEMORY;
    for (size_t i = 0; i < r->set.fragments->count; i++) {
        const fr_fragment *fragment = &r->set.fragments->items[i];
        FR_TRY(fr_context_check(r->scratch.context));
        r->set.first_sides[i] = r->set.sides.count;
        for (const fr_face *face = fragment->faces; face < fragment->faces + fragment->face_count; face++)
            if (fr_face_is_flat(fragment, face))
                FR_TRY(add_side(r, &outlines, fragment, face));
    }
    r->set.count = r->sources.count;
    r->lanes = fr_lane_arenas_make(&r->scratch);
    r->set.walls = fr_arena_array(&r->scratch, r->sources.count, sizeof *r->set.walls);
    return r->lanes && r->set.walls ? FR_OK : FR_ERR_MEMORY;
}

static fr_status weld_corners(roughener *r)
{
    fr_welds welds = {0};
    for (size_t w = 0; w < r->sources.count; w++) {
        const source *from = &r->sources.items[w];
        if (!from->is_shared && from->face->neighbour != FR_NONE)
            FR_TRY(fr_welds_add(&r->scratch, &welds, from->fragment, from->face));
    }
    if (welds.points.count == 0)
        return FR_OK;
    for (size_t i = 0; i < r->set.fragments->count; i++) {
        FR_TRY(fr_context_check(r->scratch.context));
        fr_welds_apply(&welds, &r->set.fragments->items[i]);
    }
    return find_walls(r);
}

/* Gives the two sides of each wall the same corners, where they lack only that. */
static fr_status match_sides(roughener *r, fr_arena *arena)
{
    FR_TRY(weld_corners(r));
    int64_t work_left = MATCHING_WORK;
    bool has_split = true;
    for (int round = 0; has_split && round < MATCHING_ROUNDS; round++) {
        has_split = false;
        for (size_t w = 0; w < r->sources.count; w++) {
            const source *from = &r->sources.items[w];
            uint32_t number = (uint32_t)(from->fragment - r->set.fragments->items), before = from->face->count;
            if (!from->is_shared)
                FR_TRY(fr_junctions_split(arena, r->set.fragments, number, from->face, &work_left));
            has_split |= from->face->count > before;
        }
        if (has_split)
            FR_TRY(find_walls(r));
    }
    return FR_OK;
}

static fr_status make_walls(void *job, size_t first, size_t end, unsigned lane)
{
    roughener *r = job;
    const fr_solid *cut = r->set.field->bent ? r->set.field->bent : r->set.solid;
    for (size_t w = first; w < end; w++) {
        const source *from = &r->sources.items[w];
        fr_wall_mesh *wall = &r->set.walls[w];
        FR_TRY(fr_wall_mesh_make(&r->lanes[lane], from->fragment, from->face, cut, r->set.spacing, wall));
        wall->rest = fr_arena_array(&r->lanes[lane], wall->point_count, sizeof *wall->rest);
        if (!wall->rest)
            return FR_ERR_MEMORY;
    }
    return FR_OK;
}

static fr_status rebuild_fragments(void *job, size_t first, size_t end, unsigned lane)
{
    roughener *r = job;
    for (size_t i = first; i < end; i++)
        FR_TRY(fr_walls_apply(&r->lanes[lane], &r->set, i));
    return FR_OK;
}

/* The two sides of a staggered joint have different points, so sliding would open slits in the surface. */
static bool cracks_wander(const fr_options *options)
{
    return !fr_patterns[options->pattern]->is_staggered || options->gap > 0;
}

static fr_status run(roughener *r, fr_rough_field *field, const fr_options *options, fr_arena *arena)
{
    fr_context *context = arena->context;
    double from = context->progress_from, until = context->progress_to;
    bool slides = cracks_wander(options);
    FR_TRY(find_walls(r));
    if (slides && !(options->gap > 0))
        FR_TRY(match_sides(r, arena));
    if (r->set.count == 0 && !field->bent)
        return FR_OK;
    context->progress_to = from + (until - from) / 3;
    fr_status status = fr_parallel_for(context, r->set.count, 8, make_walls, r);
    fr_lane_arenas_adopt(&r->scratch, r->lanes);
    FR_TRY(status);

    fr_context_phase(context, until - (until - from) / 3);
    fr_arena moving = fr_arena_make(context);
    fr_regions regions;
    field->regions = slides ? &regions : NULL;
    status = slides ? fr_regions_find(&moving, field->solid, &regions) : FR_OK;
    if (status == FR_OK)
        status = fr_walls_move(&moving, &r->set);
    field->regions = NULL;
    fr_arena_release(&moving);
    FR_TRY(status);

    fr_context_phase(context, until);
    status = fr_parallel_for(context, r->set.fragments->count, 2, rebuild_fragments, r);
    fr_lane_arenas_adopt(arena, r->lanes);
    return status;
}

static fr_rough_field make_field(const fr_setting *setting, double size)
{
    double step = setting->solid->lattice.step;
    double wavelength = fr_min(fr_max(size / step, 3 * LEAST_SPACING), 64.0 * FR_LATTICE_REACH);
    double height = fr_min(setting->options->roughness, size / FR_ROUGH_LEAST_WAVELENGTH) / step;
    return (fr_rough_field){
        .solid = setting->solid,
        .seed = fr_random_make((uint64_t)setting->options->seed, "roughness", 0).state,
        .height = fr_min(height, wavelength / FR_ROUGH_LEAST_WAVELENGTH),
        .wavelength = wavelength,
    };
}

fr_status fr_rough_bend(const fr_setting *setting, const fr_solid **bent)
{
    const fr_options *options = setting->options;
    *bent = NULL;
    if (!(options->roughness > 0) || !cracks_wander(options) || fr_patterns[options->pattern]->cut)
        return FR_OK;
    fr_rough_field field =
        make_field(setting, options->roughness_size > 0 ? options->roughness_size : BEND_SIZE * options->roughness);
    return fr_bend(setting->arena, &field, bent);
}

fr_status fr_roughen(const fr_setting *setting, const fr_solid *bent, fr_fragment_list *fragments)
{
    fr_context *context = setting->arena->context;
    const fr_options *options = setting->options;
    double step = setting->solid->lattice.step, size = options->roughness_size;
    fr_rough_field field = make_field(setting, size);
    field.bent = bent;
    double wavelength = field.wavelength, highest = size / FR_ROUGH_LEAST_WAVELENGTH;
    FR_TRY(check_size(context, estimate_triangles(fragments, wavelength / 3), wavelength * step));
    if (options->roughness > 1.001 * highest)
        FR_TRY(fr_warn(setting->arena, setting->warnings, "roughness_lowered",
                       "'roughness' was lowered to %.3g, since higher bumps would fold over at a 'roughness_size' of "
                       "%.3g.",
                       highest, size));

    roughener r = {.scratch = fr_arena_make(context),
                   .set = {setting->solid, &field, wavelength / 3, .fragments = fragments}};
    fr_status status = run(&r, &field, options, setting->arena);
    fr_arena_release(&r.scratch);
    return status;
}
