/* A model from the caller's arrays. */
#include <stdio.h>
#include <string.h>

#include "fracture_geometry.h"
#include "read/material/material.h"

/* The sizes of the structs as they were first published. No caller's are smaller. */
#define SIZE_UP_TO(type, member) (offsetof(type, member) + sizeof(((type *)NULL)->member))
#define FIRST_MESH_SIZE (offsetof(fr_mesh, triangle_materials) + sizeof(void *))
#define FIRST_ATTRIBUTE_SIZE SIZE_UP_TO(fr_attribute, stride)
#define FIRST_MATERIAL_SIZE SIZE_UP_TO(fr_mesh_material, double_sided)

#define fail_mesh(builder, member, ...)                                                                                \
    fr_fail_parameter((builder)->context, FR_ERR_MESH, "invalid_mesh", member, __VA_ARGS__)

/* Copies item `index` of an array of the caller's structs over the library's defaults. Members that the caller's header
 * lacks keep their default. Members that this library lacks must be zero, or a feature would be silently ignored. */
static fr_status copy_struct(fr_builder *builder, void *own, size_t own_size, const void *items, size_t size,
                             size_t index)
{
    const unsigned char *bytes = (const unsigned char *)items + index * size;
    memcpy(own, bytes, size < own_size ? size : own_size);
    for (size_t i = own_size; i < size; i++)
        if (bytes[i])
            return fail_mesh(builder, "mesh",
                             "The mesh sets a member that libfracture " FR_VERSION " does not know. Use the library "
                             "that the program was compiled for.");
    return FR_OK;
}

static fr_status check_counts(fr_builder *builder, const fr_mesh *mesh)
{
    if (!mesh->positions || mesh->vertex_count == 0)
        return fail_mesh(builder, "positions", "The mesh has no vertices. Set `positions` and `vertex_count`.");
    if (!mesh->indices && (mesh->vertex_count % 3 || mesh->triangle_count != mesh->vertex_count / 3))
        return fail_mesh(builder, "indices",
                         "Without `indices` each triangle has three vertices of its own, but `vertex_count` is %zu and "
                         "`triangle_count` %zu.",
                         mesh->vertex_count, mesh->triangle_count);
    if (mesh->attribute_count && !mesh->attributes)
        return fail_mesh(builder, "attributes", "`attribute_count` is not 0, but `attributes` is NULL.");
    if (mesh->material_count && !mesh->materials)
        return fail_mesh(builder, "materials", "`material_count` is not 0, but `materials` is NULL.");
    return FR_OK;
}

/* Reads one vertex's value, which may be unaligned. `member` is the mesh's member that the attribute comes from. */
static fr_status load_value(fr_builder *builder, const char *member, const fr_attribute *attribute, size_t vertex,
                            float *value)
{
    size_t size = attribute->width * sizeof *value, stride = attribute->stride ? attribute->stride : size;
    if (stride < size)
        return fail_mesh(builder, member, "The stride of %s is %zu bytes, but one value takes %zu.", attribute->name,
                         stride, size);
    memcpy(value, (const char *)attribute->values + vertex * stride, size);
    for (size_t k = 0; k < attribute->width; k++)
        if (!isfinite(value[k]))
            return fail_mesh(builder, member, "%s is not a finite number at vertex %zu.", attribute->name, vertex);
    return vertex % 0x4000 ? FR_OK : fr_context_check(builder->context);
}

static fr_status add_positions(fr_builder *builder, const fr_mesh *mesh)
{
    fr_attribute source = {"`positions`", mesh->positions, 3, mesh->position_stride};
    fr_vec3 *positions;
    FR_TRY(fr_builder_add_positions(builder, mesh->vertex_count, &positions));
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        float value[3];
        FR_TRY(load_value(builder, "positions", &source, v, value));
        positions[v] = fr_vec3_make(value[0], value[1], value[2]);
    }
    return FR_OK;
}

/* `sources` has the attribute of each channel so far, and gains this one. */
static fr_status add_channel(fr_builder *builder, const fr_attribute *attribute, size_t index, fr_attribute *sources)
{
    const fr_layout *layout = &builder->model->layout;
    if (!attribute->name || !attribute->values)
        return fail_mesh(builder, "attributes", "Attribute %zu lacks its `name` or its `values`.", index);
    fr_channel_role role = fr_channel_role_of(attribute->name);
    if (role.most_width == 0)
        return fail_mesh(builder, "attributes",
                         "No attribute can be named \"%.64s\". Use NORMAL, TANGENT, TEXCOORD_n, COLOR_n, or up to 31 "
                         "plain characters that start with '_'.",
                         attribute->name);
    if (attribute->width < role.least_width || attribute->width > role.most_width)
        return fail_mesh(builder, "attributes", "%s has a `width` of %zu, but takes at least %u and at most %u.",
                         attribute->name, attribute->width, role.least_width, role.most_width);
    uint32_t channel = fr_layout_find(layout, attribute->name);
    if (channel == layout->channel_count)
        FR_TRY(fr_builder_add_channel(builder, attribute->name, role.kind, (uint32_t)attribute->width));
    if (sources[channel].values)
        return fail_mesh(builder, "attributes", "Two attributes are named %s.", attribute->name);
    sources[channel] = *attribute;
    return FR_OK;
}

/* glTF numbers the sets of a kind from 0, with no gap and no leading zero. */
static fr_status check_sets(fr_builder *builder, const char *prefix)
{
    const fr_layout *layout = &builder->model->layout;
    for (uint32_t c = 0, set = 0; c < layout->channel_count; c++) {
        if (!fr_channel_is_set_of(layout->channels[c].name, prefix))
            continue;
        char name[sizeof layout->channels->name];
        (void)snprintf(name, sizeof name, "%s%u", prefix, set++);
        if (fr_layout_find(layout, name) == layout->channel_count)
            return fail_mesh(builder, "attributes",
                             "%s is missing. Number the %sn sets from 0, with no gap and no leading zero.", name,
                             prefix);
    }
    return FR_OK;
}

/* Brings a value into the range that glTF asks of it. */
static void normalize(const fr_channel *channel, float *value)
{
    if (channel->kind != FR_CHANNEL_PLAIN)
        fr_row_set_normal(value, fr_vec3_make(value[0], value[1], value[2]));
    if (channel->kind == FR_CHANNEL_TANGENT) {
        /* Tools give zero tangents where UVs collapse, and any direction serves there. */
        value[0] = value[0] == 0 && value[1] == 0 && value[2] == 0 ? 1 : value[0];
        value[3] = value[3] < 0 ? -1 : 1;
    }
    if (strcmp(channel->name, "COLOR_0") == 0)
        for (size_t k = 0; k < channel->width; k++)
            value[k] = (float)fr_clamp(value[k], 0, 1);
}

static fr_status add_attributes(fr_builder *builder, const fr_mesh *mesh)
{
    const fr_layout *layout = &builder->model->layout;
    fr_attribute sources[FR_MOST_CHANNELS] = {0};
    for (size_t i = 0; i < mesh->attribute_count; i++) {
        fr_attribute attribute = {0};
        FR_TRY(copy_struct(builder, &attribute, sizeof attribute, mesh->attributes, mesh->attribute_size, i));
        FR_TRY(add_channel(builder, &attribute, i, sources));
    }
    FR_TRY(check_sets(builder, "TEXCOORD_"));
    FR_TRY(check_sets(builder, "COLOR_"));
    if (!sources[0].values && fr_layout_find(layout, "TANGENT") < layout->channel_count)
        return fail_mesh(builder, "attributes", "TANGENT needs the NORMAL that it was made for. Give both or neither.");
    float *rows;
    FR_TRY(fr_builder_add_rows(builder, mesh->attribute_count ? mesh->vertex_count : 1, &rows));
    for (size_t c = 0; c < layout->channel_count; c++)
        for (size_t v = 0; sources[c].values && v < mesh->vertex_count; v++) {
            float *value = rows + v * layout->stride + layout->channels[c].offset;
            FR_TRY(load_value(builder, "attributes", &sources[c], v, value));
            normalize(&layout->channels[c], value);
        }
    return FR_OK;
}

/* What the hash takes from a material besides its name: its six numbers, and whether it is double-sided. */
typedef struct material_values {
    float at[7];
} material_values;

static fr_status add_material(fr_builder *builder, const fr_mesh *mesh, size_t index, material_values *values)
{
    fr_mesh_material material = fr_mesh_material_default();
    FR_TRY(copy_struct(builder, &material, sizeof material, mesh->materials, mesh->material_size, index));
    const float *color = material.color;
    *values = (material_values){
        {color[0], color[1], color[2], color[3], material.roughness, material.metallic, (float)material.double_sided}};
    for (size_t k = 0; k < sizeof values->at / sizeof *values->at; k++)
        if (!(values->at[k] >= 0 && values->at[k] <= 1))
            return fail_mesh(builder, "materials", "Material %zu has the value %g, but all must be from 0 to 1.", index,
                             values->at[k]);
    const char *name = material.name ? material.name : FR_DEFAULT_MATERIAL_NAME;
    FR_TRY(fr_builder_add_material(builder, name, strlen(name)));
    fr_material *added = &builder->model->materials.items[index];
    for (int k = 0; k < 4; k++)
        added->color[k] = color[k];
    added->roughness = material.roughness;
    added->metallic = material.metallic;
    added->double_sided = material.double_sided;
    return fr_material_define(&(fr_image_cache){.builder = builder}, added, (const fr_map_file[FR_MAP_COUNT]){0});
}

static fr_status add_triangles(fr_builder *builder, const fr_mesh *mesh)
{
    size_t material_count = builder->model->materials.count;
    fr_triangle *triangles;
    FR_TRY(fr_builder_add_triangles(builder, mesh->triangle_count, &triangles));
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        FR_TRY(fr_context_tick(builder->context, t, mesh->triangle_count));
        triangles[t].material = mesh->triangle_materials ? mesh->triangle_materials[t] : 0;
        if (triangles[t].material >= material_count)
            return fail_mesh(builder, "triangle_materials", "Triangle %zu has material %u, but there are only %zu.", t,
                             triangles[t].material, material_count);
        for (size_t k = 0; k < 3; k++) {
            uint32_t vertex = mesh->indices ? mesh->indices[3 * t + k] : (uint32_t)(3 * t + k);
            if (vertex >= mesh->vertex_count)
                return fail_mesh(builder, "indices", "Triangle %zu uses vertex %u, but there are only %zu.", t, vertex,
                                 mesh->vertex_count);
            triangles[t].points[k] = vertex;
            triangles[t].rows[k] = mesh->attribute_count ? vertex : 0;
        }
    }
    return FR_OK;
}

typedef FR_LIST(char) text;

/* Each name keeps its terminator and each value has a fixed size, so no two lists give the same bytes. */
static fr_status append_named(fr_arena *arena, text *list, const char *name, const void *value, size_t size)
{
    size_t start = list->count, name_size = strlen(name) + 1, total = start + name_size + size;
    if (!fr_list_resize(arena, list, total))
        return FR_ERR_MEMORY;
    memcpy(list->items + start, name, name_size);
    memcpy(list->items + start + name_size, value, size);
    return FR_OK;
}

static fr_status add_materials(fr_builder *builder, const fr_mesh *mesh, text *description)
{
    for (size_t m = 0; m < mesh->material_count; m++) {
        material_values values;
        FR_TRY(add_material(builder, mesh, m, &values));
        const char *name = builder->model->materials.items[m].name;
        FR_TRY(append_named(&builder->scratch, description, name, &values, sizeof values));
    }
    return mesh->material_count
               ? FR_OK
               : fr_builder_add_material(builder, FR_DEFAULT_MATERIAL_NAME, strlen(FR_DEFAULT_MATERIAL_NAME));
}

/* The arrays are hashed as the side files of a mesh that no reader accepts, so no real files have the same hash. */
static fr_status set_hash(fr_builder *builder, const fr_mesh *mesh, const text *materials)
{
    fr_model *model = builder->model;
    text channels = {0};
    for (size_t c = 0; c < model->layout.channel_count; c++) {
        const fr_channel *channel = &model->layout.channels[c];
        FR_TRY(append_named(&builder->scratch, &channels, channel->name, &channel->width, sizeof channel->width));
    }
    size_t column_bytes = mesh->triangle_count * sizeof(uint32_t);
    fr_file parts[] = {{NULL, "", 0},
                       {"positions", model->positions.items, model->positions.count * sizeof(fr_vec3)},
                       {"channels", channels.items, channels.count},
                       {"attributes", model->attributes.items, model->attributes.count * sizeof(float)},
                       {"indices", mesh->indices, mesh->indices ? 3 * column_bytes : 0},
                       {"materials", materials->items, materials->count},
                       {"triangle_materials", mesh->triangle_materials, mesh->triangle_materials ? column_bytes : 0}};
    fr_error error;
    fr_status status = fr_files_hash(parts, sizeof parts / sizeof *parts, model->hash, &error);
    return status == FR_OK ? FR_OK : fr_fail(builder->context, status, error.code, "%s", error.message);
}

static fr_status fill_model(fr_builder *builder, const void *input)
{
    const fr_mesh *given = input;
    if (!given || given->mesh_size < FIRST_MESH_SIZE || given->attribute_size < FIRST_ATTRIBUTE_SIZE ||
        given->material_size < FIRST_MATERIAL_SIZE)
        return fail_mesh(builder, "mesh", "The mesh lacks the sizes of its structs. Start it from fr_mesh_default().");
    fr_mesh mesh = fr_mesh_default();
    text materials = {0};
    fr_context_phase(builder->context, 1);
    FR_TRY(copy_struct(builder, &mesh, sizeof mesh, given, given->mesh_size, 0));
    FR_TRY(check_counts(builder, &mesh));
    FR_TRY(add_positions(builder, &mesh));
    FR_TRY(add_attributes(builder, &mesh));
    FR_TRY(add_materials(builder, &mesh, &materials));
    FR_TRY(add_triangles(builder, &mesh));
    return set_hash(builder, &mesh, &materials);
}

fr_status fr_model_from_mesh(const fr_mesh *mesh, const fr_call *call, fr_model **out, fr_error *error)
{
    return fr_model_build(fill_model, mesh, call, out, error);
}

const char *fr_model_hash(const fr_model *model)
{
    return model->hash[0] ? model->hash : NULL;
}
