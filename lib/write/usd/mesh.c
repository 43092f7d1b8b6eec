/* Mesh prims. A fragment's triangles share its points, so it is closed without welding, and what differs from corner to
 * corner is in indexed primvars. Each array is streamed, so a mesh is unpacked again for each. */
#include <stdio.h>

#include "write/usd/usd.h"

/* ---- The plan ---- */

static const char *const FLOAT_TYPES[] = {NULL, "float", "float2", "float3", "float4"};

static fr_status add_primvar(fr_arena *arena, fr_usd_layer *layer, fr_numbering *names, fr_usd_primvar primvar)
{
    FR_TRY(fr_usd_name_add(arena, primvar.name, names, &primvar.name));
    return fr_list_push(arena, &layer->primvars, primvar) ? FR_OK : FR_ERR_MEMORY;
}

/* A channel for which USD has no name keeps glTF's. */
static fr_status add_channel(fr_arena *arena, fr_usd_layer *layer, fr_numbering *names, const fr_channel *channel)
{
    char uv_name[sizeof channel->name];
    fr_usd_primvar primvar = {channel->name,  channel->name, FLOAT_TYPES[channel->width], 0,
                              channel->width, FR_USD_PLAIN};
    if (channel->kind == FR_CHANNEL_NORMAL) {
        primvar = (fr_usd_primvar){channel->name, "normals", "normal3f", 0, 3, FR_USD_PLAIN};
    } else if (strncmp(channel->name, "TEXCOORD_", strlen("TEXCOORD_")) == 0) {
        const char *set = channel->name + strlen("TEXCOORD_");
        (void)snprintf(uv_name, sizeof uv_name, "st%s", strcmp(set, "0") == 0 ? "" : set);
        primvar = (fr_usd_primvar){channel->name, uv_name, "texCoord2f", 0, 2, FR_USD_UV};
    } else if (strcmp(channel->name, "COLOR_0") == 0) {
        primvar = (fr_usd_primvar){channel->name, "displayColor", "color3f", 0, 3, FR_USD_COLOR};
        FR_TRY(add_primvar(arena, layer, names, primvar));
        primvar = (fr_usd_primvar){channel->name, "displayOpacity", "float", 3, 1, FR_USD_OPACITY};
    }
    return add_primvar(arena, layer, names, primvar);
}

static fr_status plan_primvars(fr_writer *writer, fr_usd_layer *layer)
{
    const fr_model *model = writer->palette->model;
    size_t count = fr_palette_count(writer->palette), own = model->materials.count;
    fr_numbering channels = {0}, names = {0};
    layer->formats = fr_arena_array(writer->arena, count, sizeof *layer->formats);
    if (!layer->formats)
        return FR_ERR_MEMORY;
    for (uint32_t m = 0; m < count; m++) {
        fr_vertex_format *format = &layer->formats[m];
        *format = m < own ? fr_vertex_format_full(model, m)
                          : fr_vertex_format_interior(model, &writer->palette->interiors.items[m - own]);
        for (uint32_t c = 0; c < format->channel_count; c++) {
            const fr_channel *channel = &format->channels[c];
            uint32_t known = (uint32_t)channels.keys.count, number;
            FR_TRY(fr_numbering_find(&channels, writer->arena, channel->name, strlen(channel->name), &number));
            if (number == known)
                FR_TRY(add_channel(writer->arena, layer, &names, channel));
        }
    }
    return FR_OK;
}

static fr_status plan_fragments(fr_writer *writer, fr_usd_layer *layer)
{
    const fr_fragment_list *fragments = &writer->result->fragments;
    for (size_t i = 0; i < fragments->count; i++) {
        for (fr_primitive part = {.fragment = &fragments->items[i]}; fr_primitive_next(&part);)
            if (!fr_list_push(writer->arena, &layer->parts, part))
                return FR_ERR_MEMORY;
        layer->first_parts[i + 1] = layer->parts.count;
    }
    return FR_OK;
}

static fr_status plan_merged(fr_writer *writer, fr_usd_layer *layer)
{
    const fr_fragment_list *fragments = &writer->result->fragments;
    uint64_t corner_count = 0;
    for (size_t i = 0; i < fragments->count; i++)
        corner_count += 3 * (uint64_t)fragments->items[i].triangle_count;
    if (corner_count > INT32_MAX)
        return fr_fail_parameter(writer->context, FR_ERR_JOB, "result_too_large", "layout",
                                 "The result has %llu triangles, but one mesh in USD holds at most %d. Ask for fewer "
                                 "fragments or for layout=nodes.",
                                 (unsigned long long)corner_count / 3, INT32_MAX / 3);
    FR_TRY(fr_merged_plan(writer, &layer->merged));
    for (size_t m = 0; m < layer->merged.material_count; m++)
        for (size_t i = 0; i < layer->merged.parts[m].count; i++)
            if (!fr_list_push(writer->arena, &layer->parts, layer->merged.parts[m].items[i]))
                return FR_ERR_MEMORY;
    for (size_t i = 1; i < fragments->count; i++)
        layer->first_points[i] = layer->first_points[i - 1] + fragments->items[i - 1].point_count;
    layer->first_parts[1] = layer->parts.count;
    return FR_OK;
}

fr_status fr_usd_meshes_plan(fr_writer *writer, fr_usd_layer *layer)
{
    size_t count = writer->result->fragments.count;
    layer->first_parts = fr_arena_zeroed(writer->arena, count + 2, sizeof *layer->first_parts);
    layer->first_points = fr_arena_zeroed(writer->arena, count, sizeof *layer->first_points);
    if (!layer->first_parts || !layer->first_points)
        return FR_ERR_MEMORY;
    FR_TRY(plan_primvars(writer, layer));
    return writer->result->options.layout == FR_LAYOUT_MERGED ? plan_merged(writer, layer)
                                                              : plan_fragments(writer, layer);
}

/* ---- Arrays ---- */

typedef struct array {
    fr_output *output;
    bool has_items;
} array;

static array begin_array(fr_output *output, const char *attribute)
{
    fr_output_text(output, attribute);
    fr_output_text(output, " = [");
    return (array){output, false};
}

static fr_output *next_item(array *list)
{
    if (list->has_items)
        fr_output_char(list->output, ',');
    list->has_items = true;
    return list->output;
}

static void end_array(const array *list)
{
    fr_output_text(list->output, "]\n");
}

/* ---- Shapes ---- */

static void add_points(array *list, const fr_point *points, uint32_t count, fr_point pivot, double step,
                       fr_bounds *bounds)
{
    for (uint32_t p = 0; p < count && list->output->status == FR_OK; p++) {
        float position[3];
        for (int k = 0; k < 3; k++)
            position[k] = fr_stored_coordinate(points[p].at[k], pivot.at[k], step);
        fr_bounds_add(bounds, fr_vec3_make(position[0], position[1], position[2]));
        fr_usd_write_floats(next_item(list), position, 3);
    }
}

/* What a mesh needs besides its points and their indices. */
static void finish_shape(fr_output *output, const fr_bounds *bounds, size_t triangle_count)
{
    array list = begin_array(output, "int[] faceVertexCounts");
    for (size_t t = 0; t < triangle_count; t++)
        fr_output_char(next_item(&list), '3');
    end_array(&list);
    list = begin_array(output, "float3[] extent");
    for (int side = 0; side < 2; side++) {
        fr_vec3 corner = side ? bounds->high : bounds->low;
        fr_usd_write_floats(next_item(&list), (float[]){(float)corner.x, (float)corner.y, (float)corner.z}, 3);
    }
    end_array(&list);
    fr_output_text(output, "uniform token subdivisionScheme = \"none\"\n");
}

void fr_usd_hull_write_shape(const fr_result *result, size_t fragment, const fr_collider *hull, fr_output *output)
{
    fr_bounds bounds = fr_bounds_empty();
    array list = begin_array(output, "point3f[] points");
    add_points(&list, hull->points, hull->point_count, result->fragments.items[fragment].pivot,
               result->solid->lattice.step, &bounds);
    end_array(&list);
    list = begin_array(output, "int[] faceVertexIndices");
    for (uint32_t t = 0; t < hull->triangle_count; t++)
        for (int k = 0; k < 3; k++)
            fr_output_integer(next_item(&list), hull->triangles[t].at[k]);
    end_array(&list);
    finish_shape(output, &bounds, hull->triangle_count);
}

typedef struct mesh_writer {
    fr_writer *writer;
    const fr_usd_layer *layer;
    const fr_fragment *fragments;
    const fr_primitive *parts; /* Those with the same material are consecutive. */
    size_t fragment_count, part_count;
} mesh_writer;

static size_t material_of(const mesh_writer *mesh, size_t part)
{
    return fr_primitive_material(mesh->writer->palette, &mesh->parts[part]);
}

/* The triangles are in the unpacker's order, as the primvars are. */
static fr_status write_shape(const mesh_writer *mesh)
{
    const fr_writer *writer = mesh->writer;
    fr_unpacker *unpacker = writer->unpacker;
    fr_point pivot = mesh->layer->merged.parts ? unpacker->pivot : mesh->fragments->pivot;
    fr_bounds bounds = fr_bounds_empty();
    size_t triangle_count = 0;
    array list = begin_array(writer->output, "point3f[] points");
    for (size_t i = 0; i < mesh->fragment_count; i++)
        add_points(&list, mesh->fragments[i].points, mesh->fragments[i].point_count, pivot,
                   writer->result->solid->lattice.step, &bounds);
    end_array(&list);
    list = begin_array(writer->output, "int[] faceVertexIndices");
    for (size_t i = 0; i < mesh->part_count; i++) {
        const fr_primitive *part = &mesh->parts[i];
        uint32_t first_point = mesh->layer->first_points[fr_merged_fragment(writer->result, part)];
        FR_TRY(fr_unpack_indices(unpacker, part));
        for (size_t c = 0; c < unpacker->indices.count; c++)
            fr_output_integer(next_item(&list),
                              first_point + fr_unpack_point(unpacker, part->fragment, unpacker->indices.items[c]));
        triangle_count += part->triangle_count;
    }
    end_array(&list);
    finish_shape(writer->output, &bounds, triangle_count);
    return writer->output->status;
}

/* ---- Primvars ---- */

/* Where a vertex has the primvar, or FR_NONE. */
static uint32_t find_primvar(const fr_vertex_format *format, const fr_usd_primvar *primvar)
{
    for (uint32_t c = 0, offset = 3; c < format->channel_count; offset += format->channels[c++].width)
        if (strcmp(format->channels[c].name, primvar->channel) == 0)
            return primvar->first + primvar->width <= format->channels[c].width ? offset + primvar->first : FR_NONE;
    return FR_NONE;
}

/* A preview surface cannot multiply, so vertex colours take in their material's. `stored` is NULL for a vertex that
 * lacks the primvar. */
static void convert(const fr_usd_primvar *primvar, const fr_material *material, const float *stored, float value[4])
{
    bool is_factor = primvar->role == FR_USD_COLOR || primvar->role == FR_USD_OPACITY;
    for (uint32_t k = 0; k < primvar->width; k++) {
        value[k] = stored ? stored[k] : (float)is_factor;
        if (primvar->role == FR_USD_COLOR)
            value[k] *= (float)material->color[k];
        else if (primvar->role == FR_USD_OPACITY)
            value[k] = (fr_material_uses_alpha(material) ? value[k] : 1) * (float)fr_usd_opacity(material);
        else if (primvar->role == FR_USD_UV && k == 1) /* USD's t runs up, and glTF's v down. */
            value[k] = 1 - value[k];
    }
}

/* What makes the values and the indices of a primvar, in two passes. */
typedef struct primvar_pass {
    const fr_usd_primvar *primvar;
    bool writes_indices;
    array list;
    uint32_t value_count;
    float last[4];
} primvar_pass;

/* A value that equals the one before it is written once, which spares most normals of cuts. */
static fr_status add_part(const mesh_writer *mesh, size_t part, primvar_pass *pass)
{
    fr_unpacker *unpacker = mesh->writer->unpacker;
    const fr_vertex_format *format = &mesh->layer->formats[material_of(mesh, part)];
    const fr_material *material = fr_palette_material(mesh->writer->palette, material_of(mesh, part));
    uint32_t offset = find_primvar(format, pass->primvar), width = pass->primvar->width;
    FR_TRY(fr_unpack_vertices(unpacker, &mesh->parts[part], format));
    uint32_t *numbers = unpacker->corners.items; /* One for each vertex, and no longer needed. */
    for (size_t v = 0; v < unpacker->corners.count; v++) {
        float value[4] = {0};
        convert(pass->primvar, material,
                offset == FR_NONE ? NULL : unpacker->vertices.items + v * format->stride + offset, value);
        bool is_new = pass->value_count == 0;
        for (uint32_t k = 0; k < width; k++)
            is_new |= value[k] != pass->last[k];
        if (is_new && !pass->writes_indices)
            fr_usd_write_floats(next_item(&pass->list), value, width);
        memcpy(pass->last, value, sizeof value);
        pass->value_count += is_new;
        numbers[v] = pass->value_count - 1;
    }
    for (size_t i = 0; pass->writes_indices && i < unpacker->indices.count; i++)
        fr_output_integer(next_item(&pass->list), numbers[unpacker->indices.items[i]]);
    return pass->list.output->status;
}

static fr_status write_primvar(const mesh_writer *mesh, const fr_usd_primvar *primvar)
{
    fr_output *output = mesh->writer->output;
    bool is_used = false;
    for (size_t i = 0; !is_used && i < mesh->part_count; i++)
        is_used = find_primvar(&mesh->layer->formats[material_of(mesh, i)], primvar) != FR_NONE;
    for (int round = 0; is_used && round < 2; round++) {
        fr_output_text(output, round ? "int" : primvar->type);
        fr_output_text(output, "[] primvars:");
        fr_output_text(output, primvar->name);
        primvar_pass pass = {primvar, round == 1, begin_array(output, round ? ":indices" : ""), 0, {0}};
        for (size_t i = 0; i < mesh->part_count; i++)
            FR_TRY(add_part(mesh, i, &pass));
        fr_output_text(output, round ? "]\n" : "] (interpolation = \"faceVarying\")\n");
    }
    return FR_OK;
}

static void write_fragment_numbers(const mesh_writer *mesh)
{
    array list = begin_array(mesh->writer->output, "int[] primvars:fragment");
    for (size_t i = 0; i < mesh->part_count; i++)
        for (uint32_t t = 0; t < mesh->parts[i].triangle_count; t++)
            fr_output_integer(next_item(&list), (int64_t)fr_merged_fragment(mesh->writer->result, &mesh->parts[i]));
    fr_output_text(list.output, "] (interpolation = \"uniform\")\n");
}

/* ---- Materials ---- */

#define BOUND "(prepend apiSchemas = [\"MaterialBindingAPI\"])\n{\n"

static void write_binding(const mesh_writer *mesh, size_t material)
{
    fr_usd_print(mesh->writer->output, "rel material:binding = </%s/Materials/%s>\n", mesh->layer->root,
                 mesh->layer->material_names[material]);
}

/* The mesh has its first material, for programs that ignore subsets. Even a lone material gets a subset, so that cut
 * faces are always found in the same way. */
static void write_materials(const mesh_writer *mesh)
{
    fr_output *output = mesh->writer->output;
    bool is_double_sided = false;
    write_binding(mesh, material_of(mesh, 0));
    fr_output_text(output, "uniform token subsetFamily:materialBind:familyType = \"partition\"\n");
    for (size_t i = 0, triangle = 0; i < mesh->part_count;) {
        size_t material = material_of(mesh, i);
        is_double_sided |= fr_palette_material(mesh->writer->palette, material)->double_sided;
        fr_usd_print(output,
                     "def GeomSubset \"%s\" " BOUND "uniform token elementType = \"face\"\n"
                     "uniform token familyName = \"materialBind\"\n",
                     mesh->layer->material_names[material]);
        array list = begin_array(output, "int[] indices");
        for (; i < mesh->part_count && material_of(mesh, i) == material; i++)
            for (uint32_t t = 0; t < mesh->parts[i].triangle_count; t++)
                fr_output_integer(next_item(&list), (int64_t)triangle++);
        end_array(&list);
        write_binding(mesh, material);
        fr_output_text(output, "}\n");
    }
    if (is_double_sided)
        fr_output_text(output, "uniform bool doubleSided = 1\n");
}

fr_status fr_usd_mesh_write(fr_writer *writer, const fr_usd_layer *layer, size_t mesh)
{
    const fr_fragment_list *fragments = &writer->result->fragments;
    size_t first = layer->first_parts[mesh];
    mesh_writer own = {.writer = writer,
                       .layer = layer,
                       .fragments = &fragments->items[mesh],
                       .fragment_count = layer->merged.parts ? fragments->count : 1,
                       .parts = &layer->parts.items[first],
                       .part_count = layer->first_parts[mesh + 1] - first};
    assert(own.part_count > 0);
    fr_output_text(writer->output, BOUND);
    FR_TRY(write_shape(&own));
    for (size_t i = 0; i < layer->primvars.count; i++)
        FR_TRY(write_primvar(&own, &layer->primvars.items[i]));
    if (layer->merged.parts)
        write_fragment_numbers(&own);
    write_materials(&own);
    fr_output_text(writer->output, "}\n");
    return writer->output->status;
}
