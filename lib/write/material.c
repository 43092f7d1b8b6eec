#include "write/material.h"

#include <stdio.h>
#include <string.h>

#include "base/numbering.h"
#include "read/material/mean.h"
#include "write/finish.h"
#include "write/interior_maps.h"
#include "write/losses.h"

enum {
    MOST_LISTED_BYTES = 280,
    FINEST_SHADES = 64, /* Means that round alike to this many steps of a channel look the same. */
};

/* ---- The materials that `interior_material` names ---- */

/* Many groups follow one rule, so each name is searched for once. */
typedef struct source_cache {
    fr_arena *scratch;
    const fr_model *model;
    fr_numbering names;
    FR_LIST(uint32_t) sources;
} source_cache;

static size_t count_sources(const fr_model *model)
{
    return model->materials.count + (model->spares ? model->spares->materials.count : 0);
}

static const fr_material *source_at(const fr_model *model, size_t source)
{
    size_t own = model->materials.count;
    return source < own ? &model->materials.items[source] : &model->spares->materials.items[source - own];
}

/* Gives FR_NONE if the name is NULL, or no material has it. */
static fr_status find_source(source_cache *cache, const char *name, uint32_t *source)
{
    uint32_t number;
    *source = FR_NONE;
    if (!name)
        return FR_OK;
    FR_TRY(fr_numbering_find(&cache->names, cache->scratch, name, strlen(name), &number));
    if (number < cache->sources.count) {
        *source = cache->sources.items[number];
        return FR_OK;
    }
    for (uint32_t m = 0; *source == FR_NONE && m < count_sources(cache->model); m++)
        if (strcmp(source_at(cache->model, m)->name, name) == 0)
            *source = m;
    return fr_list_push(cache->scratch, &cache->sources, *source) ? FR_OK : FR_ERR_MEMORY;
}

static void find_vertex_color(const fr_model *model, uint32_t source, float color[4])
{
    const fr_channel *channel = source >= model->materials.count ? NULL : fr_material_channel(model, source, "COLOR_0");
    double sums[4] = {0}, count = 0;
    for (size_t t = 0; channel && t < model->triangles.count; t++) {
        const fr_triangle *triangle = &model->triangles.items[t];
        for (int c = 0; c < 3 && triangle->material == source; c++) {
            const float *row = model->attributes.items + (size_t)triangle->rows[c] * model->layout.stride;
            for (uint32_t k = 0; k < 4; k++)
                sums[k] += k < channel->width ? row[channel->offset + k] : 1;
            count++;
        }
    }
    for (int k = 0; k < 4; k++)
        color[k] = count > 0 ? (float)(sums[k] / count) : 1;
}

/* ---- The interior of each group ---- */

/* The arrays have an item for each group. */
typedef struct group_looks {
    fr_arena *scratch;
    const fr_result *result;
    size_t count;
    bool is_guess;
    bool *is_cut; /* Whether it shows an interior. */
    uint32_t *sources;
    const fr_material *means; /* NULL unless one is shown. */
    fr_image (*images)[2];    /* The user's colour and normal maps. */
} group_looks;

static size_t count_groups(const fr_result *result)
{
    size_t count = 1;
    for (size_t i = 0; i < result->fragments.count; i++)
        if (result->fragments.items[i].group >= count)
            count = (size_t)result->fragments.items[i].group + 1;
    return count;
}

/* A result always lists an interior, so if nothing was cut the first group counts as cut. */
static void find_cut_groups(group_looks *looks)
{
    const fr_fragment_list *fragments = &looks->result->fragments;
    bool is_any_cut = false;
    for (size_t i = 0; i < fragments->count; i++) {
        const fr_fragment *fragment = &fragments->items[i];
        bool *is_cut = &looks->is_cut[fragment->group];
        for (uint32_t f = 0; !*is_cut && f < fragment->face_count; f++)
            *is_cut = fragment->faces[f].material == FR_MATERIAL_INTERIOR && fragment->faces[f].count > 0;
        is_any_cut |= *is_cut;
    }
    if (!is_any_cut)
        looks->is_cut[fragments->count ? fragments->items[0].group : 0] = true;
}

static fr_status find_looks(group_looks *looks)
{
    const fr_solid *solid = looks->result->solid;
    source_cache cache = {.scratch = looks->scratch, .model = solid->model};
    bool *needs_mean = fr_arena_zeroed(looks->scratch, solid->groups.count, sizeof *needs_mean);
    looks->is_cut = fr_arena_zeroed(looks->scratch, looks->count, sizeof *looks->is_cut);
    looks->sources = fr_arena_array(looks->scratch, looks->count, sizeof *looks->sources);
    looks->images = fr_arena_zeroed(looks->scratch, looks->count, sizeof *looks->images);
    if (!looks->images || !needs_mean || !looks->is_cut || !looks->sources)
        return FR_ERR_MEMORY;
    find_cut_groups(looks);
    bool shows_mean = false;
    for (uint32_t g = 0; g < looks->count; g++) {
        const fr_options *options = fr_group_options(looks->result, g);
        FR_TRY(find_source(&cache, options->interior_material, &looks->sources[g]));
        if (g > 0 && options == fr_group_options(looks->result, g - 1))
            memcpy(looks->images[g], looks->images[g - 1], sizeof looks->images[g]);
        else
            FR_TRY(fr_interior_images_find(looks->scratch->context, solid->model, options, &looks->images[g][0],
                                           &looks->images[g][1]));
        needs_mean[g] = looks->is_cut[g] && !options->interior_texture && looks->sources[g] == FR_NONE &&
                        isnan(options->interior_color.x);
        shows_mean |= needs_mean[g];
    }
    return shows_mean && !looks->is_guess ? fr_group_means_find(looks->scratch, solid, needs_mean, &looks->means)
                                          : FR_OK;
}

/* Without its name, vertex colour and added maps. */
static fr_interior make_interior(const group_looks *looks, uint32_t group)
{
    const fr_options *options = fr_group_options(looks->result, group);
    fr_interior interior = {.source = looks->sources[group],
                            .has_own_color = !isnan(options->interior_color.x),
                            .color_image = looks->images[group][0],
                            .normal_image = looks->images[group][1]};
    fr_material *material = &interior.material;
    if (interior.source != FR_NONE)
        *material = *source_at(looks->result->solid->model, interior.source);
    else if (interior.has_own_color || options->interior_texture)
        *material = fr_material_plain("");
    else
        *material = looks->means ? looks->means[group] : fr_mean_grey();
    interior.finish = fr_material_is_see_through(material) ? FR_FINISH_NONE : fr_options_finish(options);
    if (interior.has_own_color)
        memcpy(material->color, options->interior_color.at, sizeof options->interior_color.at);
    else if (options->interior_texture)
        material->color[0] = material->color[1] = material->color[2] = 1;
    else if (interior.finish != FR_FINISH_NONE)
        fr_finish_freshen(interior.finish, material->color);
    material->needs_tangents |= fr_interior_has_own_maps(&interior);
    return interior;
}

/* Groups share an interior if these are equal, byte for byte. */
typedef struct likeness {
    double source, has_own_color, is_see_through;
    double color[4], roughness, transmission;
    double ior, thickness, attenuation_distance, attenuation_color[3], alpha_cutoff, mask;
    uint64_t finish, color_image, normal_image;
} likeness;

/* A mean is rounded to `shades` steps. With none, all that is left of it is whether it is glass. */
static likeness find_likeness(const fr_interior *interior, unsigned shades)
{
    const fr_material *material = &interior->material;
    likeness like = {.source = interior->source,
                     .has_own_color = interior->has_own_color,
                     .is_see_through = fr_material_is_see_through(material),
                     .finish = interior->finish,
                     .color_image = (uintptr_t)interior->color_image.bytes,
                     .normal_image = (uintptr_t)interior->normal_image.bytes};
    if (interior->has_own_color)
        memcpy(like.color, material->color, sizeof like.color);
    if (interior->has_own_color || interior->source != FR_NONE || shades == 0)
        return like;
    for (int k = 0; k < 4; k++) /* The root spaces the steps about as the eye does. */
        like.color[k] = floor(sqrt(material->color[k]) * shades + 0.5);
    like.roughness = floor(material->roughness * shades + 0.5);
    like.transmission = floor(material->transmission * shades + 0.5);
    like.ior = material->ior;
    like.thickness = material->thickness;
    like.attenuation_distance = material->attenuation_distance;
    memcpy(like.attenuation_color, material->attenuation_color, sizeof like.attenuation_color);
    like.alpha_cutoff = material->alpha_mode == FR_ALPHA_MASK ? material->alpha_cutoff : -1;
    like.mask = material->maps[FR_MAP_COLOR].texture;
    return like;
}

/* Numbers the interiors in the order of their first groups. It stops once they are too many, unless `shades` is 0. */
static fr_status number_interiors(const group_looks *looks, unsigned shades, uint32_t *numbers, size_t *count)
{
    fr_numbering seen = {0};
    for (uint32_t g = 0; g < looks->count && (shades == 0 || seen.keys.count <= FR_MOST_INTERIORS); g++) {
        if (!looks->is_cut[g])
            continue;
        fr_interior interior = make_interior(looks, g);
        likeness like = find_likeness(&interior, shades);
        FR_TRY(fr_numbering_intern(&seen, looks->scratch, &like, sizeof like, &numbers[g]));
    }
    *count = seen.keys.count;
    return FR_OK;
}

static fr_status add_interior(fr_arena *arena, fr_interior interior, fr_palette *palette)
{
    char name[32] = "interior";
    if (palette->interiors.count > 0)
        (void)snprintf(name, sizeof name, "interior_%zu", palette->interiors.count);
    interior.material.name = fr_arena_string(arena, name, strlen(name));
    find_vertex_color(palette->model, interior.color_image.bytes ? FR_NONE : interior.source, interior.vertex_color);
    return interior.material.name && fr_list_push(arena, &palette->interiors, interior)
               ? fr_context_check(arena->context)
               : FR_ERR_MEMORY;
}

static fr_status fill_palette(fr_arena *arena, group_looks *looks, fr_palette *palette)
{
    palette->group_interiors = fr_arena_zeroed(arena, looks->count, sizeof *palette->group_interiors);
    if (!palette->group_interiors)
        return FR_ERR_MEMORY;
    FR_TRY(find_looks(looks));
    for (unsigned shades = FINEST_SHADES;; shades = shades * 3 / 4) {
        size_t count;
        FR_TRY(number_interiors(looks, shades, palette->group_interiors, &count));
        if (count <= FR_MOST_INTERIORS || shades == 0)
            break;
    }
    for (uint32_t g = 0; g < looks->count; g++)
        if (looks->is_cut[g] && palette->group_interiors[g] == palette->interiors.count)
            FR_TRY(add_interior(arena, make_interior(looks, g), palette));
    return FR_OK;
}

static fr_status make_palette(fr_arena *arena, group_looks looks, fr_palette *palette)
{
    fr_arena scratch = fr_arena_make(arena->context);
    looks.scratch = &scratch;
    *palette = (fr_palette){.model = looks.result->solid->model};
    fr_status status = fill_palette(arena, &looks, palette);
    fr_arena_release(&scratch);
    return status;
}

fr_status fr_palette_make(fr_arena *arena, const fr_result *result, fr_palette *palette)
{
    return make_palette(arena, (group_looks){.result = result, .count = count_groups(result)}, palette);
}

fr_status fr_palette_guess(fr_arena *arena, const fr_result *result, fr_palette *palette)
{
    return make_palette(arena, (group_looks){.result = result, .count = result->solid->groups.count, .is_guess = true},
                        palette);
}

/* ---- Checks ---- */

static fr_status refuse_name(fr_context *context, const fr_model *model, const char *name)
{
    char names[MOST_LISTED_BYTES + 64];
    size_t length = 0, listed = 0;
    for (; listed < count_sources(model) && length < MOST_LISTED_BYTES; listed++)
        length += (size_t)snprintf(names + length, sizeof names - length, "%s\"%.56s\"", listed ? ", " : "",
                                   source_at(model, listed)->name);
    return fr_fail_parameter(context, FR_ERR_PARAMETER, "bad_parameter", "interior_material",
                             "The mesh has no material \"%.60s\". 'interior_material' must be one of %s%s.", name,
                             length ? names : "", listed < count_sources(model) ? " and more" : "");
}

/* The reader has warned only of the images of materials that faces use. */
static fr_status warn_of_spare_images(fr_result *result, const fr_material *material)
{
    const fr_model *spares = result->solid->model->spares;
    for (int kind = 0; kind < FR_MAP_COUNT && !fr_has_warned(&result->warnings, "missing_image"); kind++) {
        uint32_t texture = material->maps[kind].texture;
        const fr_image *image =
            texture == FR_NONE ? NULL : &spares->images.items[spares->textures.items[texture].image];
        if (image && !image->bytes)
            FR_TRY(fr_warn(&result->arena, &result->warnings, "missing_image",
                           "The image \"%.200s\" of 'interior_material' was not sent, so the result only refers to it. "
                           "Send it as a side file to have it embedded.",
                           image->uri));
    }
    return FR_OK;
}

/* Sets `*is_styled` if the options ask for an interior of their own. A preset's finish is not asked for. */
static fr_status check_interior(source_cache *cache, fr_result *result, const fr_options *options, bool *is_styled)
{
    uint32_t source;
    fr_image color, normal;
    FR_TRY(find_source(cache, options->interior_material, &source));
    if (options->interior_material && source == FR_NONE)
        return refuse_name(cache->scratch->context, cache->model, options->interior_material);
    FR_TRY(fr_interior_images_find(cache->scratch->context, cache->model, options, &color, &normal));
    *is_styled |= options->interior_material || !isnan(options->interior_color.x) || color.bytes || normal.bytes ||
                  (options->interior_finish && fr_option_is_given(options, FR_OPTION(interior_finish)));
    return fr_source_is_spare(cache->model, source) ? warn_of_spare_images(result, source_at(cache->model, source))
                                                    : FR_OK;
}

fr_status fr_materials_check(fr_context *context, fr_result *result)
{
    const fr_model *model = result->solid->model;
    fr_arena scratch = fr_arena_make(context);
    source_cache cache = {.scratch = &scratch, .model = model};
    bool is_styled = false;
    fr_status status = check_interior(&cache, result, &result->options, &is_styled);
    for (uint32_t g = 0; status == FR_OK && g < result->solid->groups.count; g++)
        if (g == 0 || fr_group_options(result, g) != fr_group_options(result, g - 1))
            status = check_interior(&cache, result, fr_group_options(result, g), &is_styled);
    fr_arena_release(&scratch);
    FR_TRY(status);
    return fr_losses_warn(result, is_styled);
}
