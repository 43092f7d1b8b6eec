#include "read/builder.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "base/utf8.h"

static fr_status check_limit(fr_builder *builder, size_t held, size_t added, size_t most, const char *things)
{
    assert(held <= most);
    if (added <= most - held)
        return FR_OK;
    return fr_fail(builder->context, FR_ERR_MESH, "mesh_too_large",
                   "The mesh has more than %zu %s, which is the limit. Simplify it, or send it in parts.", most,
                   things);
}

bool fr_channel_is_set_of(const char *name, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncmp(name, prefix, length) == 0 && name[length] && !name[length + strspn(name + length, "0123456789")];
}

bool fr_channel_name_is_plain(const char *name)
{
    for (const char *at = name; *at; at++)
        if (*at < ' ' || *at > '~' || *at == '"' || *at == '\\')
            return false;
    return strlen(name) < sizeof((fr_channel *)NULL)->name;
}

fr_channel_role fr_channel_role_of(const char *name)
{
    if (!fr_channel_name_is_plain(name))
        return (fr_channel_role){0};
    if (strcmp(name, "NORMAL") == 0)
        return (fr_channel_role){FR_CHANNEL_NORMAL, 3, 3};
    if (strcmp(name, "TANGENT") == 0)
        return (fr_channel_role){FR_CHANNEL_TANGENT, 4, 4};
    if (fr_channel_is_set_of(name, "TEXCOORD_"))
        return (fr_channel_role){FR_CHANNEL_PLAIN, 2, 2};
    if (fr_channel_is_set_of(name, "COLOR_"))
        return (fr_channel_role){FR_CHANNEL_PLAIN, 3, 4};
    return name[0] == '_' ? (fr_channel_role){FR_CHANNEL_PLAIN, 1, 4} : (fr_channel_role){0};
}

uint32_t fr_layout_find(const fr_layout *layout, const char *name)
{
    uint32_t channel = 0;
    while (channel < layout->channel_count && strcmp(layout->channels[channel].name, name) != 0)
        channel++;
    return channel;
}

fr_status fr_builder_add_channel(fr_builder *builder, const char *name, fr_channel_kind kind, uint32_t width)
{
    fr_layout *layout = &builder->model->layout;
    assert(builder->model->attributes.count == 0);
    FR_TRY(check_limit(builder, layout->channel_count, 1, FR_MOST_CHANNELS, "vertex attributes"));
    fr_channel *channel = &layout->channels[layout->channel_count++];
    *channel = (fr_channel){.kind = kind, .offset = layout->stride, .width = width};
    (void)snprintf(channel->name, sizeof channel->name, "%s", name);
    layout->stride += width;
    return FR_OK;
}

fr_status fr_builder_add_material(fr_builder *builder, const char *name, size_t length)
{
    fr_model *model = builder->model;
    FR_TRY(check_limit(builder, model->materials.count, 1, FR_MOST_MATERIALS, "materials"));
    char *copy = fr_arena_string(&model->arena, name, length);
    if (!copy)
        return FR_ERR_MEMORY;
    fr_utf8_mend(copy);
    fr_material material = fr_material_plain(copy);
    material.channels = (uint32_t)(((uint64_t)1 << model->layout.channel_count) - 1);
    return fr_list_push(&model->arena, &model->materials, material) ? FR_OK : FR_ERR_MEMORY;
}

/* NULL if there is no memory. */
static const char *copy_node_name(fr_model *model, const char *name, size_t length)
{
    char *copy =
        fr_arena_string(&model->arena, name, length < FR_MOST_NODE_NAME_BYTES ? length : FR_MOST_NODE_NAME_BYTES);
    if (copy)
        fr_utf8_mend(copy);
    return copy;
}

fr_status fr_builder_add_node(fr_builder *builder, const char *name, size_t length, uint32_t parent, uint32_t *node)
{
    fr_model *model = builder->model;
    assert(parent == FR_NONE || parent < model->nodes.count);
    *node = FR_NONE;
    if (model->nodes.count == FR_MOST_NODES) {
        builder->has_dropped_nodes = true;
        return FR_OK;
    }
    fr_model_node added = {.name = copy_node_name(model, name, length), .parent = parent};
    *node = (uint32_t)model->nodes.count;
    return added.name && fr_list_push(&model->arena, &model->nodes, added) ? FR_OK : FR_ERR_MEMORY;
}

fr_status fr_builder_name_mesh(fr_builder *builder, uint32_t node, const char *name, size_t length)
{
    if (node == FR_NONE || length == 0)
        return FR_OK;
    fr_model_node *named = &builder->model->nodes.items[node];
    named->mesh_name = copy_node_name(builder->model, name, length);
    return named->mesh_name ? FR_OK : FR_ERR_MEMORY;
}

fr_status fr_builder_find_node(fr_builder *builder, const char *name, size_t length, uint32_t parent, uint32_t *node)
{
    *node = parent;
    if (length == 0)
        return FR_OK;
    char key[sizeof parent + FR_MOST_NODE_NAME_BYTES];
    size_t size = length < FR_MOST_NODE_NAME_BYTES ? sizeof parent + length : sizeof key;
    memcpy(key, &parent, sizeof parent);
    memcpy(key + sizeof parent, name, size - sizeof parent);
    assert(builder->node_keys.keys.count == builder->model->nodes.count);
    if (fr_numbering_has(&builder->node_keys, key, size, node))
        return FR_OK;
    FR_TRY(fr_builder_add_node(builder, name, length, parent, node));
    return *node == FR_NONE ? FR_OK : fr_numbering_intern(&builder->node_keys, &builder->scratch, key, size, node);
}

fr_status fr_builder_start_node_run(fr_builder *builder, size_t first, uint32_t node)
{
    fr_model *model = builder->model;
    FR_TRY(check_limit(builder, 0, first, FR_MOST_TRIANGLES, "triangles"));
    size_t count = model->node_runs.count;
    assert(count == 0 || model->node_runs.items[count - 1].first <= first);
    if (count && model->node_runs.items[count - 1].first == first)
        model->node_runs.count = --count;
    if (node == (count ? model->node_runs.items[count - 1].node : FR_NONE))
        return FR_OK;
    return fr_list_push(&model->arena, &model->node_runs, (fr_node_run){(uint32_t)first, node}) ? FR_OK : FR_ERR_MEMORY;
}

fr_status fr_builder_add_positions(fr_builder *builder, size_t count, fr_vec3 **positions)
{
    fr_model *model = builder->model;
    size_t held = model->positions.count;
    FR_TRY(check_limit(builder, held, count, FR_MOST_VERTICES, "vertices"));
    if (!fr_list_resize(&model->arena, &model->positions, held + count))
        return FR_ERR_MEMORY;
    *positions = count ? model->positions.items + held : NULL;
    return FR_OK;
}

fr_status fr_builder_add_rows(fr_builder *builder, size_t count, float **rows)
{
    fr_model *model = builder->model;
    size_t held = model->attributes.count, stride = model->layout.stride;
    FR_TRY(check_limit(builder, held / stride, count, FR_MOST_VERTICES, "vertices"));
    if (!fr_list_resize(&model->arena, &model->attributes, held + count * stride))
        return FR_ERR_MEMORY;
    *rows = count ? memset(model->attributes.items + held, 0, count * stride * sizeof **rows) : NULL;
    return FR_OK;
}

fr_status fr_builder_expect_triangles(fr_builder *builder, size_t count)
{
    fr_model *model = builder->model;
    FR_TRY(check_limit(builder, model->triangles.count, count, FR_MOST_TRIANGLES, "triangles"));
    return fr_list_reserve(&model->arena, &model->triangles, model->triangles.count + count) ? FR_OK : FR_ERR_MEMORY;
}

fr_status fr_builder_add_triangles(fr_builder *builder, size_t count, fr_triangle **triangles)
{
    FR_TRY(fr_builder_expect_triangles(builder, count));
    *triangles = count ? builder->model->triangles.items + builder->model->triangles.count : NULL;
    builder->model->triangles.count += count;
    return FR_OK;
}

fr_status fr_builder_add_polygon(fr_builder *builder, const uint32_t *points, const uint32_t *rows, uint32_t count,
                                 uint32_t material)
{
    static const fr_corners whole = {{0, 1, 2}};
    fr_model *model = builder->model;
    assert(count >= 3);
    FR_TRY(fr_builder_expect_triangles(builder, count - 2));
    if (count > 3)
        FR_TRY(fr_polygon_triangulate(&builder->triangulator, model->positions.items, points, count));
    const fr_corners *parts = count > 3 ? builder->triangulator.triangles.items : &whole;
    for (uint32_t t = 0; t + 2 < count; t++) {
        const uint32_t *at = parts[t].at;
        model->triangles.items[model->triangles.count++] = (fr_triangle){
            {points[at[0]], points[at[1]], points[at[2]]}, {rows[at[0]], rows[at[1]], rows[at[2]]}, material};
    }
    return FR_OK;
}

void fr_row_set_normal(float *row, fr_vec3 direction)
{
    double length = fr_vec3_length(direction);
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++)
        row[k] = length > 0 && isfinite(length) ? (float)(direction.at[k] / length) : 0;
}

static fr_status build(fr_builder *builder, fr_model_filler fill, const void *input)
{
    fr_arena arena = fr_arena_make(builder->context);
    builder->model = fr_arena_zeroed(&arena, 1, sizeof *builder->model);
    if (!builder->model)
        return FR_ERR_MEMORY;
    builder->model->arena = arena;
    FR_TRY(fr_context_poll(builder->context, 0));
    FR_TRY(fr_builder_add_channel(builder, "NORMAL", FR_CHANNEL_NORMAL, 3));
    FR_TRY(fill(builder, input));
    if (builder->model->triangles.count == 0)
        return fr_fail(builder->context, FR_ERR_MESH, "no_faces",
                       "The mesh has no faces, and points, lines or curves enclose nothing to break. Export it with "
                       "its polygons, and check that the file is whole.");
    if (builder->has_dropped_nodes)
        FR_TRY(fr_builder_warn(builder, "node_names_dropped",
                               "Only the first %zu nodes, objects or groups keep their names. Select the parts of the "
                               "others by material, number or point.",
                               FR_MOST_NODES));
    if (builder->triangulator.tangled_count)
        return fr_builder_warn(builder, "tangled_polygons",
                               "Polygons that cross themselves or are very intricate (%zu) were filled with triangles "
                               "that may overlap. Triangulate the mesh when exporting it.",
                               builder->triangulator.tangled_count);
    return FR_OK;
}

fr_status fr_model_build(fr_model_filler fill, const void *input, const fr_call *call, fr_model **out, fr_error *error)
{
    fr_context context;
    fr_context_begin(&context, call, 0);
    fr_builder builder = {.context = &context, .scratch = fr_arena_make(&context)};
    builder.triangulator.arena = &builder.scratch;
    fr_status status = build(&builder, fill, input);
    fr_arena_release(&builder.scratch);
    if (status == FR_OK)
        fr_arena_detach(&builder.model->arena);
    else
        fr_model_free(builder.model);
    *out = status == FR_OK ? builder.model : NULL;
    return fr_context_end(&context, status, error);
}
