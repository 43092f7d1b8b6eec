/* The mean material of a surface, which its cut faces get by default. The surface is sampled evenly by area.
 * An image's own mean would not do: props use a few spots of a shared palette. */
#include "read/material/mean.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "base/color.h"
#include "base/random.h"
#include "base/sort.h"
#include "read/material/texels.h"

#define MOST_DECODED_PIXELS ((uint64_t)2 * 4096 * 4096)
#define LEAST_ALPHA 0.02      /* Below this, a blended surface is a hole. */
#define MOST_GLASS_ALPHA 0.95 /* Above this, it is opaque. */

enum {
    MOST_GROUP_SAMPLES = 256,
    MOST_SAMPLES = 65536, /* Unless there are more groups than this: each gets one at least. */
};

typedef struct sample {
    const fr_material *material;
    double color[4];
    uint32_t image; /* Of its colour map, or FR_NONE. */
    double at[2];   /* In that image. */
} sample;

/* Consecutive triangles of one group. */
typedef struct run {
    size_t first, end;
    uint32_t group;
} run;

typedef struct group_samples {
    double area, passed_area; /* Both doubled. */
    uint32_t first, count;
} group_samples;

/* What the samples of one material share. */
typedef struct sampled_material {
    const fr_material *material;
    const fr_channel *colors, *uvs;
    double cosine, sine; /* Of its colour map's rotation. */
} sampled_material;

/* Of a model's surface, which is one group, or of a solid's. */
typedef struct sampling {
    fr_arena *scratch;
    const fr_model *model;
    const fr_solid *solid; /* NULL for the model's surface. */
    const fr_triangle *triangles;
    const float *attributes;
    FR_LIST(run) runs;
    group_samples *groups;
    uint32_t per_group;
    sample *samples;
    size_t sample_count;
    fr_keyed *order, *spare;
    fr_texel *texels;
    bool has_passed_over; /* An image, which may have been for want of the allowance. */
    sampled_material last;
    double linear[UINT8_MAX + 1]; /* Of each sRGB level, or zero until it is needed. */
} sampling;

static bool has_colors(const fr_model *model)
{
    for (uint32_t m = 0; m < model->materials.count; m++)
        if (model->materials.items[m].is_defined || fr_material_channel(model, m, "COLOR_0"))
            return true;
    return false;
}

static inline fr_vec3 place_of(const sampling *work, uint32_t point)
{
    return work->solid ? fr_point_vector(work->solid->points.items[point]) : work->model->positions.items[point];
}

/* Zero for the inner face of a hollow wall. */
static inline double doubled_area(const sampling *work, const fr_triangle *triangle)
{
    if (triangle->material == FR_MATERIAL_INTERIOR)
        return 0;
    fr_vec3 a = place_of(work, triangle->points[0]), b = place_of(work, triangle->points[1]),
            c = place_of(work, triangle->points[2]);
    return fr_vec3_length(fr_vec3_cross(fr_vec3_sub(b, a), fr_vec3_sub(c, a)));
}

/* Leaves alone what the channel lacks. */
static void interpolate(const sampling *work, const fr_triangle *triangle, const double weights[3],
                        const fr_channel *channel, double values[4])
{
    const fr_model *model = work->model;
    for (uint32_t k = 0; channel && k < channel->width && k < 4; k++) {
        values[k] = 0;
        for (int c = 0; c < 3; c++)
            values[k] +=
                weights[c] * work->attributes[(size_t)triangle->rows[c] * model->layout.stride + channel->offset + k];
    }
}

static double wrap(double value, fr_wrap mode)
{
    if (mode == FR_WRAP_MIRROR)
        value = 1 - fabs(value - 2 * floor(value / 2) - 1);
    return fr_unit_clamp(mode == FR_WRAP_REPEAT ? value - floor(value) : value);
}

/* By the series at a small angle, doubled back up, since libm's results differ between machines. fr_turn_make differs
 * from about the eighth digit, which would move some samples of a rotated texture to other texels, and so change
 * results. */
static void find_turn(double angle, double *cosine, double *sine)
{
    double small = (angle - floor(angle / (2 * M_PI)) * 2 * M_PI) / 1024;
    *cosine = 1 - small * small / 2;
    *sine = small - small * small * small / 6;
    for (int i = 0; i < 10; i++) {
        double doubled = 2 * *sine * *cosine;
        *cosine = *cosine * *cosine - *sine * *sine;
        *sine = doubled;
    }
}

static void turn_to_material(sampling *work, uint32_t number)
{
    const fr_material *material = &work->model->materials.items[number];
    if (work->last.material == material)
        return;
    work->last =
        (sampled_material){.material = material, .colors = fr_material_channel(work->model, number, "COLOR_0")};
    const fr_map *map = &material->maps[FR_MAP_COLOR];
    if (map->texture == FR_NONE)
        return;
    char name[sizeof work->model->layout.channels->name];
    (void)snprintf(name, sizeof name, "TEXCOORD_%u", map->uv_set);
    work->last.uvs = fr_material_channel(work->model, number, name);
    find_turn(map->rotation, &work->last.cosine, &work->last.sine);
}

static void place_in_image(const sampling *work, const double uv[2], sample *taken)
{
    const fr_model *model = work->model;
    const fr_map *map = &taken->material->maps[FR_MAP_COLOR];
    const fr_texture *texture = &model->textures.items[map->texture];
    double cosine = work->last.cosine, sine = work->last.sine;
    double at[2] = {cosine * map->scale[0] * uv[0] + sine * map->scale[1] * uv[1] + map->offset[0],
                    -sine * map->scale[0] * uv[0] + cosine * map->scale[1] * uv[1] + map->offset[1]};
    for (int k = 0; k < 2; k++)
        taken->at[k] = wrap(at[k], texture->sampler == FR_NONE ? FR_WRAP_REPEAT
                                                               : model->samplers.items[texture->sampler].wraps[k]);
    /* To the precision of a sort key, so that sorted samples never step back up the image. */
    taken->at[1] = floor(taken->at[1] * 0x1p30) * 0x1p-30;
    taken->image = texture->image;
}

static sample take_sample(sampling *work, const fr_triangle *triangle, uint32_t number)
{
    turn_to_material(work, triangle->material);
    fr_random random = fr_random_make(0, "look", number);
    double reach = sqrt(fr_random_unit(&random));
    double side = fr_random_unit(&random);
    double weights[3] = {1 - reach, reach * side, reach * (1 - side)}, uv[4] = {0};
    const fr_material *material = work->last.material;
    sample taken = {.material = material, .color = {1, 1, 1, 1}, .image = FR_NONE};
    interpolate(work, triangle, weights, work->last.colors, taken.color);
    for (int k = 0; k < 4; k++)
        taken.color[k] = fr_unit_clamp(taken.color[k]) * material->color[k];
    if (material->maps[FR_MAP_COLOR].texture == FR_NONE)
        return taken;
    interpolate(work, triangle, weights, work->last.uvs, uv);
    place_in_image(work, uv, &taken);
    return taken;
}

static fr_status measure_run(sampling *work, run triangles)
{
    double area = work->groups[triangles.group].area;
    for (size_t t = triangles.first; t < triangles.end; t++) {
        if (t % 65536 == 65535)
            FR_TRY(fr_context_check(work->scratch->context));
        area += doubled_area(work, &work->triangles[t]);
    }
    work->groups[triangles.group].area = area;
    return FR_OK;
}

static fr_status sample_run(sampling *work, run triangles)
{
    group_samples *group = &work->groups[triangles.group];
    double spacing = group->area / work->per_group;
    for (size_t t = triangles.first; t < triangles.end; t++) {
        if (t % 65536 == 65535)
            FR_TRY(fr_context_check(work->scratch->context));
        group->passed_area += doubled_area(work, &work->triangles[t]);
        for (; group->count < work->per_group && (group->count + 0.5) * spacing < group->passed_area; group->count++)
            work->samples[group->first + group->count] = take_sample(work, &work->triangles[t], group->count);
    }
    return FR_OK;
}

/* Gives each group that has area its places among the samples. */
static fr_status place_samples(sampling *work, size_t group_count)
{
    size_t sampled = 0, count = 0;
    for (size_t g = 0; g < group_count; g++)
        sampled += work->groups[g].area > 0;
    work->per_group = MOST_GROUP_SAMPLES;
    while (work->per_group > 1 && sampled * work->per_group > MOST_SAMPLES)
        work->per_group /= 2;
    for (size_t g = 0; g < group_count; g++) {
        work->groups[g].first = (uint32_t)count;
        count += work->groups[g].area > 0 ? work->per_group : 0;
    }
    work->sample_count = count;
    work->samples = fr_arena_array(work->scratch, count, sizeof *work->samples);
    work->order = fr_arena_array(work->scratch, count, sizeof *work->order);
    work->spare = fr_arena_array(work->scratch, count, sizeof *work->spare);
    work->texels = fr_arena_array(work->scratch, count, sizeof *work->texels);
    if (!work->order || !work->spare || !work->texels || !work->samples)
        return FR_ERR_MEMORY;
    for (size_t i = 0; i < count; i++)
        work->samples[i] = (sample){.image = FR_NONE};
    return FR_OK;
}

static void order_by_image_and_row(sampling *work)
{
    const sample *samples = work->samples;
    uint32_t count = (uint32_t)work->sample_count;
    for (uint32_t i = 0; i < count; i++)
        work->order[i] = (fr_keyed){(uint32_t)(samples[i].at[1] * 0x1p30), i};
    fr_keyed_sort(work->order, work->spare, count);
    for (uint32_t i = 0; i < count; i++)
        work->order[i].key = samples[work->order[i].index].image;
    fr_keyed_sort(work->order, work->spare, count);
}

static double to_linear(sampling *work, unsigned char level)
{
    if (work->linear[level] == 0)
        work->linear[level] = fr_srgb_to_linear(level / 255.0);
    return work->linear[level];
}

static fr_status apply_images(sampling *work)
{
    uint64_t allowance = MOST_DECODED_PIXELS;
    sample *samples = work->samples;
    size_t count = work->sample_count;
    order_by_image_and_row(work);
    for (uint32_t first = 0, end = 0; first < count && work->order[first].key != FR_NONE; first = end) {
        uint32_t image = work->order[first].key;
        for (; end < count && work->order[end].key == image; end++) {
            const double *at = samples[work->order[end].index].at;
            work->texels[end] = (fr_texel){.at = {at[0], at[1]}};
        }
        bool found;
        FR_TRY(fr_texels_find(work->scratch->context, &work->model->images.items[image], work->texels + first,
                              end - first, &allowance, &found));
        work->has_passed_over |= !found;
        for (uint32_t i = first; found && i < end; i++) {
            const unsigned char *levels = work->texels[i].color;
            for (int k = 0; k < 4; k++)
                samples[work->order[i].index].color[k] *= k < 3 ? to_linear(work, levels[k]) : levels[k] / 255.0;
        }
    }
    return FR_OK;
}

static fr_status take_samples(sampling *work, size_t group_count)
{
    work->groups = fr_arena_zeroed(work->scratch, group_count, sizeof *work->groups);
    if (!work->groups)
        return FR_ERR_MEMORY;
    for (size_t r = 0; r < work->runs.count; r++)
        FR_TRY(measure_run(work, work->runs.items[r]));
    FR_TRY(place_samples(work, group_count));
    for (size_t r = 0; r < work->runs.count; r++)
        FR_TRY(sample_run(work, work->runs.items[r]));
    return apply_images(work);
}

static double rounded_mean(double sum, uint32_t count)
{
    return floor(sum / count * 1e4 + 0.5) / 1e4;
}

/* Indices of refraction, volumes and masks have no useful mean, so they are those of one material. */
static void copy_optics(const fr_material *glass, fr_material *mean)
{
    mean->ior = glass->ior;
    mean->thickness = glass->thickness;
    mean->attenuation_distance = glass->attenuation_distance;
    memcpy(mean->attenuation_color, glass->attenuation_color, sizeof mean->attenuation_color);
    if (glass->alpha_mode != FR_ALPHA_MASK)
        return;
    mean->alpha_mode = FR_ALPHA_MASK;
    mean->alpha_cutoff = glass->alpha_cutoff;
    mean->color[3] = 1;
    if (glass->maps[FR_MAP_COLOR].texture == FR_NONE)
        return;
    /* The mask is the alpha of the colour map, which brings its colours with it. */
    mean->maps[FR_MAP_COLOR] = glass->maps[FR_MAP_COLOR];
    mean->maps[FR_MAP_COLOR].uv_set = 0;
    memcpy(mean->color, glass->color, sizeof mean->color);
}

/* Boyer and Moore's majority vote: if most votes are for one material, that one is the leader at the end. */
typedef struct majority {
    const fr_material *leader;
    uint32_t lead;
} majority;

static void vote(majority *votes, const fr_material *material)
{
    if (votes->lead == 0)
        votes->leader = material;
    votes->lead = votes->leader == material ? votes->lead + 1 : votes->lead - 1;
}

/* Glass and opaque surface are averaged apart, and the larger wins: a window does not make its wall clear. False if no
 * sample shows. */
static bool average(const sampling *work, size_t group, fr_material *mean)
{
    majority glass = {0};
    struct {
        uint32_t count;
        double color[4], transmission, roughness;
    } sums[2] = {{0}};
    for (uint32_t i = 0; i < work->groups[group].count; i++) {
        const sample *taken = &work->samples[work->groups[group].first + i];
        const fr_material *material = taken->material;
        double alpha =
            material->alpha_mode == FR_ALPHA_BLEND && taken->color[3] <= MOST_GLASS_ALPHA ? taken->color[3] : 1;
        if (alpha < LEAST_ALPHA || (material->alpha_mode == FR_ALPHA_MASK && taken->color[3] < material->alpha_cutoff))
            continue;
        bool is_glass = alpha < 1 || material->transmission > 0;
        if (is_glass)
            vote(&glass, material);
        sums[is_glass].count++;
        for (int k = 0; k < 4; k++)
            sums[is_glass].color[k] += k < 3 ? taken->color[k] : alpha;
        sums[is_glass].transmission += material->transmission;
        sums[is_glass].roughness += is_glass ? material->roughness : 1;
    }
    bool is_glass = sums[1].count > sums[0].count;
    uint32_t count = sums[is_glass].count;
    if (count == 0)
        return false;
    *mean = fr_material_plain("mean");
    for (int k = 0; k < 4; k++)
        mean->color[k] = rounded_mean(sums[is_glass].color[k], count);
    mean->transmission = rounded_mean(sums[is_glass].transmission, count);
    mean->roughness = rounded_mean(sums[is_glass].roughness, count);
    mean->alpha_mode = mean->color[3] < 1 ? FR_ALPHA_BLEND : FR_ALPHA_OPAQUE;
    if (is_glass && glass.leader)
        copy_optics(glass.leader, mean);
    return true;
}

fr_material fr_mean_grey(void)
{
    fr_material grey = fr_material_plain("");
    grey.color[0] = grey.color[1] = grey.color[2] = 0.5;
    return grey;
}

static fr_status find_model_mean(fr_arena *scratch, const fr_model *model, double unit, fr_material *mean)
{
    sampling work = {
        .scratch = scratch, .model = model, .triangles = model->triangles.items, .attributes = model->attributes.items};
    if (!fr_list_push(scratch, &work.runs, (run){0, model->triangles.count, 0}))
        return FR_ERR_MEMORY;
    FR_TRY(take_samples(&work, 1));
    if (!average(&work, 0, mean))
        *mean = fr_mean_grey();
    fr_material_scale(mean, unit);
    return FR_OK;
}

typedef struct found_means {
    fr_material *items; /* By group. One without a name has none. */
    bool has_passed_over;
} found_means;

static fr_status find_own_means(fr_arena *scratch, const fr_solid *solid, const bool *is_wanted, found_means *means)
{
    sampling work = {.scratch = scratch,
                     .model = solid->model,
                     .solid = solid,
                     .triangles = solid->triangles.items,
                     .attributes = solid->attributes.items};
    for (size_t b = 0; b < solid->bodies.count; b++) {
        const fr_body *body = &solid->bodies.items[b];
        const fr_bvh_node *root = &solid->nodes.items[body->root];
        if ((!is_wanted || is_wanted[body->group]) &&
            !fr_list_push(scratch, &work.runs, (run){root->first, (size_t)root->first + root->count, body->group}))
            return FR_ERR_MEMORY;
    }
    FR_TRY(take_samples(&work, solid->groups.count));
    for (size_t g = 0; g < solid->groups.count; g++)
        (void)average(&work, g, &means->items[g]);
    means->has_passed_over = work.has_passed_over;
    return FR_OK;
}

static bool is_all_one_group(const fr_solid *solid, const fr_options *options)
{
    for (size_t b = 1; b < solid->bodies.count; b++)
        if (solid->bodies.items[b].group != solid->bodies.items[0].group)
            return false;
    return options->exclude.count == 0 && !fr_has_warned(&solid->warnings, "outline_dropped") &&
           solid->model->triangles.count == fr_model_as_read(solid->model)->triangles.count;
}

typedef struct fr_group_means {
    bool is_all_one_group;
    double unit;
    atomic_bool is_claimed, is_ready;
    found_means found;
} group_means;

fr_status fr_group_means_reserve(fr_solid *solid, const fr_options *options)
{
    if (!has_colors(solid->model))
        return FR_OK;
    solid->means = fr_arena_zeroed(&solid->arena, 1, sizeof(group_means));
    if (!solid->means)
        return FR_ERR_MEMORY;
    solid->means->found.items = fr_arena_array(&solid->arena, solid->groups.count, sizeof(fr_material));
    solid->means->is_all_one_group = is_all_one_group(solid, options);
    solid->means->unit = options->unit;
    return solid->means->found.items ? FR_OK : FR_ERR_MEMORY;
}

/* The model's mean lacks the faces that repair added. It serves a group that is all of it or shows nothing. */
static fr_status find_means(fr_arena *scratch, const fr_solid *solid, const bool *is_wanted, found_means *means)
{
    *means = (found_means){.items = fr_arena_zeroed(scratch, solid->groups.count, sizeof *means->items)};
    if (!means->items)
        return FR_ERR_MEMORY;
    FR_TRY(solid->means->is_all_one_group ? FR_OK : find_own_means(scratch, solid, is_wanted, means));
    fr_material whole = {0};
    for (size_t b = 0; b < solid->bodies.count; b++) {
        uint32_t group = solid->bodies.items[b].group;
        if (means->items[group].name || (is_wanted && !is_wanted[group]))
            continue;
        if (!whole.name)
            FR_TRY(find_model_mean(scratch, fr_model_as_read(solid->model), solid->means->unit, &whole));
        means->items[group] = whole;
    }
    return FR_OK;
}

/* Of all groups. The first call to finish leaves them with the solid. */
static fr_status recall_means(fr_arena *scratch, const fr_solid *solid, found_means *means)
{
    group_means *kept = solid->means;
    if (kept->is_ready) {
        *means = kept->found;
        return FR_OK;
    }
    FR_TRY(find_means(scratch, solid, NULL, means));
    if (!atomic_exchange(&kept->is_claimed, true)) {
        memcpy(kept->found.items, means->items, solid->groups.count * sizeof *means->items);
        kept->found.has_passed_over = means->has_passed_over;
        kept->is_ready = true;
    }
    return FR_OK;
}

fr_status fr_group_means_find(fr_arena *scratch, const fr_solid *solid, const bool *is_wanted,
                              const fr_material **means)
{
    found_means found = {0};
    FR_TRY(solid->means ? recall_means(scratch, solid, &found) : FR_OK);
    bool is_any_unwanted = false;
    for (size_t b = 0; found.has_passed_over && b < solid->bodies.count; b++)
        is_any_unwanted |= !is_wanted[solid->bodies.items[b].group];
    if (is_any_unwanted) /* Its images may have used up the allowance. */
        FR_TRY(find_means(scratch, solid, is_wanted, &found));
    *means = found.items;
    return FR_OK;
}

fr_status fr_solid_average(const fr_solid *solid, const fr_call *call, fr_error *error)
{
    fr_context context;
    fr_context_begin(&context, call, fr_solid_held_bytes(solid));
    fr_arena scratch = fr_arena_make(&context);
    fr_status status = solid->means ? recall_means(&scratch, solid, &(found_means){0}) : FR_OK;
    fr_arena_release(&scratch);
    return fr_context_end(&context, status, error);
}

fr_status fr_material_means_find(fr_arena *scratch, const fr_solid *solid, const uint32_t *triangles, size_t count,
                                 fr_material *means)
{
    sampling work = {.scratch = scratch,
                     .model = solid->model,
                     .solid = solid,
                     .triangles = solid->triangles.items,
                     .attributes = solid->attributes.items};
    for (size_t i = 0; i < count; i++) {
        run single = {triangles[i], (size_t)triangles[i] + 1, work.triangles[triangles[i]].material};
        if (!fr_list_push(scratch, &work.runs, single))
            return FR_ERR_MEMORY;
    }
    FR_TRY(take_samples(&work, solid->model->materials.count));
    for (size_t m = 0; m < solid->model->materials.count; m++)
        (void)average(&work, m, &means[m]);
    return FR_OK;
}
