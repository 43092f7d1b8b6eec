#include "read/gltf/volume.h"

#include <float.h>

#include "base/elementary.h"

#define ROUNDING 1e-5 /* Of a rotation that was stored in floats. */

enum {
    STEPS_PER_OCTAVE = 32 /* Scales within one step share a material, so that scattered instances need few. */
};

typedef struct thickness_scaler {
    fr_builder *builder;
    bool *is_scaled; /* For each material of the file. */
    fr_numbering keys;
    FR_LIST(uint32_t) materials; /* For each key. */
} thickness_scaler;

/* An uneven scale counts as the even one that gives the same volume. */
fr_status fr_gltf_scale_note(fr_builder *builder, fr_gltf_scale_runs *runs, const fr_gltf_transform *transform)
{
    const fr_vec3 *axes = transform->axes;
    double volume = fabs(fr_vec3_dot(fr_vec3_cross(axes[0], axes[1]), axes[2]));
    double scale = volume >= DBL_MIN && volume <= DBL_MAX && fabs(volume - 1) > ROUNDING ? fr_cube_root(volume) : 1;
    if (runs->count && runs->items[runs->count - 1].scale == scale)
        return FR_OK;
    fr_gltf_scale_run run = {builder->model->triangles.count, scale};
    return fr_list_push(&builder->scratch, runs, run) ? FR_OK : FR_ERR_MEMORY;
}

static int32_t step_of(double scale)
{
    int octave;
    double fraction = frexp(scale, &octave);
    return octave * STEPS_PER_OCTAVE + (int32_t)(2 * STEPS_PER_OCTAVE * fraction + 0.5);
}

/* The first scale that is asked for takes the material itself. */
static fr_status find_scaled(thickness_scaler *scaler, uint32_t source, double scale, uint32_t *material)
{
    fr_builder *builder = scaler->builder;
    fr_model *model = builder->model;
    int32_t key[2] = {(int32_t)source, step_of(scale)};
    uint32_t number;
    FR_TRY(fr_numbering_intern(&scaler->keys, &builder->scratch, key, sizeof key, &number));
    if (number < scaler->materials.count) {
        *material = scaler->materials.items[number];
        return FR_OK;
    }
    *material = source;
    if (scaler->is_scaled[source]) {
        *material = (uint32_t)model->materials.count;
        FR_TRY(fr_builder_add_material(builder, "", 0));
        model->materials.items[*material] = model->materials.items[source];
    }
    scaler->is_scaled[source] = true;
    fr_material *scaled = &model->materials.items[*material];
    scaled->thickness = scaled->as_read->thickness * scale;
    return fr_list_push(&builder->scratch, &scaler->materials, *material) ? FR_OK : FR_ERR_MEMORY;
}

static fr_status scale_run(thickness_scaler *scaler, fr_gltf_scale_run run, size_t end)
{
    fr_model *model = scaler->builder->model;
    uint32_t source = FR_NONE, material = FR_NONE;
    for (size_t t = run.first; t < end; t++) {
        FR_TRY(fr_builder_tick(scaler->builder, t));
        fr_triangle *triangle = &model->triangles.items[t];
        if (triangle->material != source) {
            material = source = triangle->material;
            if (model->materials.items[source].thickness > 0)
                FR_TRY(find_scaled(scaler, source, run.scale, &material));
        }
        triangle->material = material;
    }
    return FR_OK;
}

fr_status fr_gltf_thickness_scale(fr_builder *builder, const fr_gltf_scale_runs *runs)
{
    const fr_model *model = builder->model;
    bool has_thickness = false;
    for (size_t m = 0; m < model->materials.count; m++)
        has_thickness |= model->materials.items[m].thickness > 0;
    if (!has_thickness)
        return FR_OK;
    thickness_scaler scaler = {.builder = builder,
                               .is_scaled = fr_arena_zeroed(&builder->scratch, model->materials.count, sizeof(bool))};
    if (!scaler.is_scaled)
        return FR_ERR_MEMORY;
    for (size_t r = 0; r < runs->count; r++)
        FR_TRY(scale_run(&scaler, runs->items[r],
                         r + 1 < runs->count ? runs->items[r + 1].first : model->triangles.count));
    return FR_OK;
}
