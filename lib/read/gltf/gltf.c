/* glTF and GLB. The scene is measured from its JSON first; only then is data loaded, and copied for each instance. */
#include <stdio.h>
#include <string.h>

#include "base/numbering.h"
#include "read/gltf/skin.h"
#include "read/gltf/volume.h"
#include "read/shading.h"

enum {
    MOST_WEIGHTS = 1024
};

typedef struct scene_mesh {
    uint64_t copy_count;
    bool is_skinned; /* By any node. */
    const cJSON *weights;
    size_t first, end; /* Its part of `primitives`. */
} scene_mesh;

typedef struct gltf_reader {
    fr_gltf document;
    fr_gltf_geometry geometry;
    fr_gltf_placements placements;
    scene_mesh *meshes;
    FR_LIST(fr_gltf_primitive) primitives; /* Those in the scene that have triangles. */
    fr_numbering material_keys;
    FR_LIST(uint32_t) source_material_of;
    fr_gltf_scale_runs scales;
    size_t triangle_count, vertex_count, skinned_count;
} gltf_reader;

static fr_status read_weights(const fr_gltf *document, fr_gltf_item owner, const cJSON **out)
{
    FR_TRY(fr_gltf_array(document, owner, "weights", out));
    size_t count = 0;
    for (const cJSON *weight = fr_gltf_first(*out); weight; weight = weight->next) {
        if (!cJSON_IsNumber(weight))
            return fr_gltf_fail(document, owner, "has \"weights\" that are not numbers");
        if (++count > MOST_WEIGHTS)
            return fr_gltf_too_large(document, MOST_WEIGHTS, "morph targets in one mesh");
    }
    return FR_OK;
}

static fr_status describe_mesh(gltf_reader *reader, fr_gltf_item item, scene_mesh *mesh)
{
    fr_gltf *document = &reader->document;
    const cJSON *primitives;
    FR_TRY(read_weights(document, item, &mesh->weights));
    FR_TRY(fr_gltf_array(document, item, "primitives", &primitives));
    mesh->first = reader->primitives.count;
    for (const cJSON *json = fr_gltf_first(primitives); json; json = json->next) {
        FR_TRY(fr_gltf_tick(document, reader->primitives.count));
        fr_gltf_primitive primitive;
        FR_TRY(fr_gltf_primitive_describe(&reader->geometry, fr_gltf_within(item, json), &primitive));
        if (primitive.triangle_count && mesh->is_skinned)
            FR_TRY(fr_gltf_influences_describe(document, &primitive));
        if (primitive.triangle_count && !fr_list_push(&document->builder->scratch, &reader->primitives, primitive))
            return FR_ERR_MEMORY;
    }
    mesh->end = reader->primitives.count;
    return FR_OK;
}

static fr_status describe_scene(gltf_reader *reader)
{
    fr_gltf *document = &reader->document;
    reader->meshes = fr_arena_zeroed(&document->builder->scratch, document->meshes.count, sizeof *reader->meshes);
    if (!reader->meshes)
        return FR_ERR_MEMORY;
    FR_TRY(fr_gltf_scene(document, &reader->placements));
    for (size_t p = 0; p < reader->placements.count; p++) {
        const fr_gltf_placement *placement = &reader->placements.items[p];
        reader->meshes[placement->mesh].copy_count += placement->instance_count;
        reader->meshes[placement->mesh].is_skinned |= placement->skin != NULL;
    }
    for (uint32_t m = 0; m < document->meshes.count; m++)
        if (reader->meshes[m].copy_count)
            FR_TRY(describe_mesh(reader, fr_gltf_at(&document->meshes, m), &reader->meshes[m]));
    return FR_OK;
}

/* Counts what all the copies add up to. Each counts as at least one triangle, since it costs time even with none. */
static fr_status measure(gltf_reader *reader)
{
    reader->triangle_count = reader->vertex_count = 0;
    for (size_t p = 0; p < reader->primitives.count; p++) {
        const fr_gltf_primitive *primitive = &reader->primitives.items[p];
        uint64_t copy_count = reader->meshes[primitive->item.index].copy_count;
        size_t triangle_count = primitive->triangle_count ? primitive->triangle_count : 1;
        if (copy_count > (FR_MOST_TRIANGLES - reader->triangle_count) / triangle_count)
            return fr_gltf_too_large(&reader->document, FR_MOST_TRIANGLES, "triangles, counting every instance");
        reader->triangle_count += copy_count * triangle_count;
        reader->vertex_count += copy_count * primitive->vertex_count;
    }
    return FR_OK;
}

/* There is a material in the model for each pair of a source material and a set of channels. */
static fr_status assign_material(gltf_reader *reader, fr_gltf_primitive *primitive)
{
    fr_builder *builder = reader->document.builder;
    uint32_t source = primitive->source_material, pair[2] = {source, primitive->channels};
    const void *key = fr_arena_copy(&builder->scratch, pair, 1, sizeof pair);
    if (!key)
        return FR_ERR_MEMORY;
    FR_TRY(fr_numbering_find(&reader->material_keys, &builder->scratch, key, sizeof pair, &primitive->material));
    if (primitive->material < builder->model->materials.count)
        return FR_OK;
    char numbered[32];
    const char *name = FR_DEFAULT_MATERIAL_NAME;
    if (source != FR_NONE) {
        (void)snprintf(numbered, sizeof numbered, "material_%u", source);
        name = cJSON_GetStringValue(fr_gltf_member(reader->document.materials.items[source], "name"));
        name = name ? name : numbered;
    }
    FR_TRY(fr_builder_add_material(builder, name, strlen(name)));
    builder->model->materials.items[primitive->material].channels = primitive->channels;
    return fr_list_push(&builder->scratch, &reader->source_material_of, source) ? FR_OK : FR_ERR_MEMORY;
}

static fr_status load_primitives(gltf_reader *reader)
{
    fr_builder *builder = reader->document.builder;
    fr_model *model = builder->model;
    FR_TRY(measure(reader));
    for (size_t p = 0; p < reader->primitives.count; p++) {
        FR_TRY(fr_context_check(builder->context));
        FR_TRY(fr_gltf_primitive_load(&reader->geometry, &reader->primitives.items[p]));
        FR_TRY(assign_material(reader, &reader->primitives.items[p]));
    }
    FR_TRY(measure(reader));
    FR_TRY(fr_builder_expect_triangles(builder, reader->triangle_count));
    if (!fr_list_reserve(&model->arena, &model->positions, reader->vertex_count) ||
        !fr_list_reserve(&model->arena, &model->attributes, reader->vertex_count * model->layout.stride))
        return FR_ERR_MEMORY;
    return FR_OK;
}

/* A skinned primitive ignores its node's transform. Its main joint stands in for that as the scale of its glass. */
static fr_status place_primitive(gltf_reader *reader, fr_gltf_placement placement, uint32_t instance,
                                 const fr_gltf_primitive *primitive, const cJSON *weights)
{
    fr_builder *builder = reader->document.builder;
    const fr_gltf_skin *skin = primitive->influence_count ? placement.skin : NULL;
    if (skin)
        placement.world = &fr_gltf_identity;
    fr_gltf_transform transform;
    FR_TRY(fr_context_poll(builder->context, (double)builder->model->triangles.count / (double)reader->triangle_count));
    FR_TRY(fr_gltf_instance(&reader->document, &placement, instance, &transform));
    FR_TRY(fr_gltf_scale_note(builder, &reader->scales, skin ? fr_gltf_skin_main_joint(skin, primitive) : &transform));
    return fr_gltf_copy(&reader->geometry, primitive, &transform, skin, weights);
}

static fr_status place(gltf_reader *reader, fr_gltf_placement placement)
{
    fr_gltf *document = &reader->document;
    const scene_mesh *mesh = &reader->meshes[placement.mesh];
    if (mesh->first == mesh->end)
        return FR_OK;
    const cJSON *weights;
    FR_TRY(read_weights(document, placement.node, &weights));
    FR_TRY(
        fr_builder_start_node_run(document->builder, document->builder->model->triangles.count, placement.model_node));
    reader->skinned_count += placement.skin != NULL;
    for (uint32_t i = 0; i < placement.instance_count; i++)
        for (size_t p = mesh->first; p < mesh->end; p++)
            FR_TRY(
                place_primitive(reader, placement, i, &reader->primitives.items[p], weights ? weights : mesh->weights));
    return FR_OK;
}

static bool has_normals(const fr_gltf_primitive *primitive)
{
    for (uint32_t a = 0; a < primitive->attribute_count; a++)
        if (primitive->attributes[a].channel == 0)
            return true;
    return false;
}

/* glTF says that triangles without normals are flat. */
static fr_status shade_flat(const gltf_reader *reader)
{
    fr_builder *builder = reader->document.builder;
    bool is_needed = false;
    for (size_t p = 0; p < reader->primitives.count; p++)
        is_needed |= !has_normals(&reader->primitives.items[p]);
    if (!is_needed)
        return FR_OK;
    fr_shader shader;
    FR_TRY(fr_shader_begin(builder, &shader));
    return fr_shader_shade(&shader, (fr_shaded_faces){.count = builder->model->triangles.count, .size = 1});
}

static fr_status warn(const gltf_reader *reader)
{
    fr_builder *builder = reader->document.builder;
    const fr_gltf_geometry *geometry = &reader->geometry;
    if (reader->skinned_count)
        FR_TRY(fr_builder_warn(builder, "bind_pose",
                               "Skinned meshes (%zu) were posed as their joints stand, most often the bind pose. The "
                               "fragments have no bones.",
                               reader->skinned_count));
    if (geometry->faceless_count)
        FR_TRY(fr_builder_warn(builder, "skipped_primitives",
                               "Primitives without triangles, such as points and lines (%zu), were left out.",
                               geometry->faceless_count));
    if (geometry->dropped_attribute)
        FR_TRY(fr_builder_warn(builder, "dropped_attributes",
                               "Vertex attributes that cannot be carried across a cut, such as %s, were left out.",
                               geometry->dropped_attribute));
    if (geometry->mended_count)
        FR_TRY(fr_builder_warn(builder, "invalid_attributes",
                               "Values of vertex attributes that are not finite (%zu) were taken as 0.",
                               geometry->mended_count));
    return FR_OK;
}

static fr_status read_scene(gltf_reader *reader)
{
    FR_TRY(describe_scene(reader));
    if (reader->placements.count == 0 && reader->document.meshes.count > 0)
        return fr_fail(reader->document.builder->context, FR_ERR_MESH, "no_faces",
                       "The glTF file has meshes, but its default scene shows none. Export the scene that holds them.");
    FR_TRY(load_primitives(reader));
    for (size_t p = 0; p < reader->placements.count; p++)
        FR_TRY(place(reader, reader->placements.items[p]));
    if (reader->primitives.count == 0)
        return FR_OK;
    FR_TRY(warn(reader));
    FR_TRY(shade_flat(reader));
    FR_TRY(fr_gltf_read_materials(&reader->document, reader->source_material_of.items));
    return fr_gltf_thickness_scale(reader->document.builder, &reader->scales);
}

static fr_status read_gltf(fr_builder *builder, const fr_source *source)
{
    gltf_reader reader = {.geometry = {.document = &reader.document, .decoder = {.context = builder->context}}};
    fr_status status = fr_gltf_open(builder, source, &reader.document);
    if (status == FR_OK)
        status = read_scene(&reader);
    fr_decoder_stop(&reader.geometry.decoder);
    fr_gltf_close(&reader.document);
    return status;
}

const fr_reader fr_gltf_reader = {"glTF, GLB", fr_gltf_recognise, read_gltf, fr_gltf_list_side_files};
