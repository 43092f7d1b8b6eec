/* Makes a model of a PLY file: a row for each vertex, and one for each corner if faces have colours or UVs. */
#include <float.h>
#include <stdio.h>
#include <string.h>

#include "read/material/material.h"
#include "read/ply/parse.h"
#include "read/reader.h"

/* The properties that give an element its attributes. The first of each is NULL if it lacks that one. */
typedef struct ply_attributes {
    const fr_ply_property *normal[3], *uv[2], *color[4];
} ply_attributes;

typedef struct ply_assembly {
    fr_builder *builder;
    fr_ply ply;
    fr_ply_element *vertices, *faces, *strips;
    ply_attributes vertex_attributes, face_attributes;
    const fr_ply_property *corner_uvs, *texture_number;
    fr_image_cache images;
    uint32_t *materials; /* For each texture, and then for faces without. FR_NONE until a face uses it. */
    size_t stray_count;  /* Faces with the number of a texture that the header does not name. */
    uint32_t uv_offset, color_offset, color_width;
    bool has_vertex_rows; /* Otherwise all vertices share row 0. */
    FR_LIST(uint32_t) points, rows;
} ply_assembly;

static bool find_all(const fr_ply_element *element, const char *const *names, int count, const fr_ply_property **found)
{
    for (int k = 0; k < count; k++) {
        found[k] = fr_ply_find_property(element, names[k], false);
        if (!found[k]) {
            found[0] = NULL;
            return false;
        }
    }
    return true;
}

static ply_attributes find_attributes(const fr_ply_element *element)
{
    static const char *const normals[][3] = {{"nx", "ny", "nz"}, {"normal_x", "normal_y", "normal_z"}};
    static const char *const uvs[][2] = {
        {"s", "t"}, {"u", "v"}, {"texture_u", "texture_v"}, {"texture_s", "texture_t"}};
    static const char *const colors[][4] = {{"red", "green", "blue", "alpha"},
                                            {"r", "g", "b", "a"},
                                            {"diffuse_red", "diffuse_green", "diffuse_blue", "diffuse_alpha"}};
    ply_attributes attributes = {0};
    for (size_t i = 0; i < sizeof normals / sizeof *normals && !attributes.normal[0]; i++)
        (void)find_all(element, normals[i], 3, attributes.normal);
    for (size_t i = 0; i < sizeof uvs / sizeof *uvs && !attributes.uv[0]; i++)
        (void)find_all(element, uvs[i], 2, attributes.uv);
    for (size_t i = 0; i < sizeof colors / sizeof *colors && !attributes.color[0]; i++)
        if (find_all(element, colors[i], 3, attributes.color))
            attributes.color[3] = fr_ply_find_property(element, colors[i][3], false);
    return attributes;
}

/* The power 2.4 is a square times its fifth root. Newton's method finds that alike on every machine; pow may not. */
static double linear_of_srgb(double value)
{
    if (value <= 0.04045)
        return value / 12.92;
    double base = (value + 0.055) / 1.055, square = base * base, root = sqrt(base);
    for (int step = 0; step < 6; step++)
        root = (4 * root + square / (root * root * root * root)) / 5;
    return square * root;
}

static void write_color(const ply_assembly *assembly, const ply_attributes *attributes, float *row)
{
    if (!attributes->color[0])
        return;
    /* Floats run to 1, or in some scanners' files to 255. */
    double brightest =
        fr_max(attributes->color[0]->value, fr_max(attributes->color[1]->value, attributes->color[2]->value));
    for (uint32_t k = 0; k < assembly->color_width; k++) {
        const fr_ply_property *part = attributes->color[k];
        double value = 1;
        if (part && !isnan(part->value)) {
            double most = part->type->most;
            double full = most == UINT16_MAX                                   ? UINT16_MAX
                          : most > 0 || (k < 3 ? brightest : part->value) >= 2 ? UINT8_MAX
                                                                               : 1;
            value = fr_max(0, fr_min(1, part->value / full));
        }
        row[assembly->color_offset + k] = (float)(k < 3 ? linear_of_srgb(value) : value);
    }
}

static void write_uv(const ply_assembly *assembly, double u, double v, float *row)
{
    bool is_finite = fabs(u) <= FLT_MAX && fabs(v) <= FLT_MAX;
    row[assembly->uv_offset] = is_finite ? (float)u : 0;
    row[assembly->uv_offset + 1] = is_finite ? (float)(1 - v) : 0;
}

static fr_status add_channels(ply_assembly *assembly)
{
    fr_builder *builder = assembly->builder;
    const ply_attributes *vertex = &assembly->vertex_attributes, *face = &assembly->face_attributes;
    assembly->has_vertex_rows = vertex->normal[0] || vertex->uv[0] || vertex->color[0];
    assembly->uv_offset = builder->model->layout.stride;
    if (vertex->uv[0] || assembly->corner_uvs)
        FR_TRY(fr_builder_add_channel(builder, "TEXCOORD_0", FR_CHANNEL_PLAIN, 2));
    assembly->color_offset = builder->model->layout.stride;
    assembly->color_width = vertex->color[3] || face->color[3] ? 4 : 3;
    if (vertex->color[0] || face->color[0])
        FR_TRY(fr_builder_add_channel(builder, "COLOR_0", FR_CHANNEL_PLAIN, assembly->color_width));
    return FR_OK;
}

static fr_status prepare_materials(ply_assembly *assembly, const fr_source *source)
{
    fr_builder *builder = assembly->builder;
    size_t count = assembly->ply.textures.count;
    assembly->images = (fr_image_cache){.builder = builder, .source = source};
    assembly->texture_number = fr_ply_find_property(assembly->faces, "texnumber", false);
    assembly->materials = fr_arena_array(&builder->scratch, count + 1, sizeof *assembly->materials);
    if (!assembly->materials)
        return FR_ERR_MEMORY;
    for (size_t i = 0; i <= count; i++)
        assembly->materials[i] = FR_NONE;
    if (count == 0 || assembly->vertex_attributes.uv[0] || assembly->corner_uvs)
        return FR_OK;
    fr_text path = assembly->ply.textures.items[0];
    return fr_builder_warn(builder, "unused_texture", "The texture \"%.*s\" was left out, since the file has no UVs.",
                           fr_text_quoted_length(path), path.start);
}

static fr_status add_material(ply_assembly *assembly, size_t texture)
{
    fr_builder *builder = assembly->builder;
    size_t count = assembly->ply.textures.count;
    char name[32] = FR_DEFAULT_MATERIAL_NAME;
    if (count > 1 && texture < count)
        (void)snprintf(name, sizeof name, "texture_%zu", texture);
    assembly->materials[texture] = (uint32_t)builder->model->materials.count;
    FR_TRY(fr_builder_add_material(builder, name, strlen(name)));
    if (texture == count)
        return FR_OK;
    fr_text path = assembly->ply.textures.items[texture];
    fr_map_file files[FR_MAP_COUNT] = {
        [FR_MAP_COLOR] = {.name = fr_arena_string(&builder->scratch, path.start, fr_text_size(path))}};
    if (!files[FR_MAP_COLOR].name)
        return FR_ERR_MEMORY;
    return fr_material_define(&assembly->images, &builder->model->materials.items[assembly->materials[texture]], files);
}

/* That of the latest record of faces or strips. A face has no texture if it has no UVs, or its number is negative. */
static fr_status find_material(ply_assembly *assembly, bool is_face, uint32_t *material)
{
    size_t count = assembly->ply.textures.count;
    double number = is_face && assembly->texture_number ? assembly->texture_number->value : 0;
    bool has_uvs =
        assembly->vertex_attributes.uv[0] || (is_face && assembly->corner_uvs && assembly->corner_uvs->list.count);
    size_t texture = has_uvs && number >= 0 && number < (double)count ? (size_t)number : count;
    assembly->stray_count += has_uvs && count > 0 && number >= (double)count;
    if (assembly->materials[texture] == FR_NONE)
        FR_TRY(add_material(assembly, texture));
    *material = assembly->materials[texture];
    return FR_OK;
}

static fr_status read_vertices(ply_assembly *assembly)
{
    fr_builder *builder = assembly->builder;
    const ply_attributes *attributes = &assembly->vertex_attributes;
    const fr_ply_property *axes[3];
    size_t count = assembly->vertices->count;
    fr_vec3 *positions;
    float *rows;
    FR_TRY(fr_ply_find_axes(&assembly->ply, assembly->vertices, axes));
    FR_TRY(fr_builder_add_positions(builder, count, &positions));
    FR_TRY(fr_builder_add_rows(builder, assembly->has_vertex_rows ? count : 1, &rows));
    for (size_t i = 0; i < count; i++) {
        FR_TRY(fr_ply_read_record(&assembly->ply, assembly->vertices));
        FR_TRY(fr_ply_position(&assembly->ply, axes, positions[i].at));
        float *row = rows + (assembly->has_vertex_rows ? i * builder->model->layout.stride : 0);
        if (attributes->normal[0])
            fr_row_set_normal(row, fr_vec3_make(attributes->normal[0]->value, attributes->normal[1]->value,
                                                attributes->normal[2]->value));
        if (attributes->uv[0])
            write_uv(assembly, attributes->uv[0]->value, attributes->uv[1]->value, row);
        write_color(assembly, attributes, row);
    }
    return FR_OK;
}

static fr_status add_corner(ply_assembly *assembly, double index)
{
    size_t count = assembly->builder->model->positions.count;
    if (!(index >= 0 && index < (double)count) || index != floor(index))
        return fr_ply_fail(&assembly->ply, "invalid_ply", "a face uses vertex %.10g, but there are %zu, counted from 0",
                           index, count);
    fr_arena *scratch = &assembly->builder->scratch;
    bool added = fr_list_push(scratch, &assembly->points, (uint32_t)index) &&
                 fr_list_push(scratch, &assembly->rows, assembly->has_vertex_rows ? (uint32_t)index : 0);
    return added ? FR_OK : FR_ERR_MEMORY;
}

/* Gives each corner of the current face its own row: its vertex's attributes, with those of the face. */
static fr_status add_corner_rows(ply_assembly *assembly)
{
    const fr_model *model = assembly->builder->model;
    size_t count = assembly->rows.count, stride = model->layout.stride, first = model->attributes.count / stride;
    const fr_ply_property *uvs = assembly->corner_uvs && assembly->corner_uvs->list.count ? assembly->corner_uvs : NULL;
    if (uvs && uvs->list.count != 2 * count)
        return fr_ply_fail(&assembly->ply, "invalid_ply", "a face with %zu corners has %zu texture coordinates", count,
                           uvs->list.count);
    float *row;
    FR_TRY(fr_builder_add_rows(assembly->builder, count, &row));
    for (size_t i = 0; i < count; i++, row += stride) {
        memcpy(row, model->attributes.items + assembly->rows.items[i] * stride, stride * sizeof *row);
        assembly->rows.items[i] = (uint32_t)(first + i);
        if (uvs)
            write_uv(assembly, uvs->list.items[2 * i], uvs->list.items[2 * i + 1], row);
        write_color(assembly, &assembly->face_attributes, row);
    }
    return FR_OK;
}

static fr_status add_polygon(ply_assembly *assembly, const double *indices, size_t count, bool is_face)
{
    if (count < 3 || count > FR_MOST_TRIANGLES)
        return fr_ply_fail(&assembly->ply, "invalid_ply", "a face needs from 3 to %zu corners, but this has %zu",
                           FR_MOST_TRIANGLES, count);
    assembly->points.count = assembly->rows.count = 0;
    for (size_t i = 0; i < count; i++)
        FR_TRY(add_corner(assembly, indices[i]));
    if (is_face && (assembly->corner_uvs || assembly->face_attributes.color[0]))
        FR_TRY(add_corner_rows(assembly));
    uint32_t material;
    FR_TRY(find_material(assembly, is_face, &material));
    return fr_builder_add_polygon(assembly->builder, assembly->points.items, assembly->rows.items, (uint32_t)count,
                                  material);
}

/* -1 starts a new strip, and a repeated index turns a corner without making a triangle. */
static fr_status add_strips(ply_assembly *assembly, const double *indices, size_t count)
{
    for (size_t i = 0, length = 0; i < count; i++) {
        length = indices[i] == -1 ? 0 : length + 1;
        if (length < 3)
            continue;
        double corners[3] = {indices[i - 1 - length % 2], indices[i - 2 + length % 2], indices[i]};
        if (corners[0] != corners[1] && corners[1] != corners[2] && corners[2] != corners[0])
            FR_TRY(add_polygon(assembly, corners, 3, false));
    }
    return FR_OK;
}

static fr_status read_faces(ply_assembly *assembly, fr_ply_element *element)
{
    const fr_ply_property *indices = fr_ply_find_property(element, "vertex_indices", true);
    indices = indices ? indices : fr_ply_find_property(element, "vertex_index", true);
    assembly->ply.place = element->name.start;
    if (!indices)
        return fr_ply_fail(&assembly->ply, "invalid_ply", "its faces have no list \"vertex_indices\"");
    for (size_t i = 0; i < element->count; i++) {
        FR_TRY(fr_ply_read_record(&assembly->ply, element));
        if (element == assembly->strips)
            FR_TRY(add_strips(assembly, indices->list.items, indices->list.count));
        else
            FR_TRY(add_polygon(assembly, indices->list.items, indices->list.count, true));
    }
    return FR_OK;
}

/* Goes through the body, making faces only if the vertices are there already. */
static fr_status read_body(ply_assembly *assembly, bool takes_vertices, bool takes_faces)
{
    fr_ply *ply = &assembly->ply;
    for (size_t e = 0; e < ply->elements.count; e++) {
        fr_ply_element *element = &ply->elements.items[e];
        if (takes_vertices && element == assembly->vertices)
            FR_TRY(read_vertices(assembly));
        else if (takes_faces && (element == assembly->faces || element == assembly->strips))
            FR_TRY(read_faces(assembly, element));
        else
            FR_TRY(fr_ply_skip_element(ply, element));
    }
    return fr_ply_check_end(ply);
}

static fr_ply_element *find_filled(const fr_ply *ply, const char *name)
{
    fr_ply_element *element = fr_ply_find_element(ply, name);
    return element && element->count ? element : NULL;
}

static bool recognise(const fr_source *source)
{
    return fr_ply_has_signature(source->text);
}

static fr_status read_ply(fr_builder *builder, const fr_source *source)
{
    ply_assembly assembly = {.builder = builder, .ply = {.arena = &builder->scratch, .text = source->text}};
    fr_ply *ply = &assembly.ply;
    FR_TRY(fr_ply_read_header(ply));
    assembly.vertices = find_filled(ply, "vertex");
    assembly.faces = find_filled(ply, "face");
    assembly.strips = find_filled(ply, "tristrips");
    if (!assembly.vertices)
        return fr_fail(builder->context, FR_ERR_MESH, "no_faces", "The PLY file has no vertices. Export it again.");
    if (!assembly.faces && !assembly.strips)
        return fr_fail(builder->context, FR_ERR_MESH, "no_faces",
                       "The PLY file is a point cloud: it has %zu vertices and no faces. Make a surface of it first, "
                       "or send it as 'sites' to break another mesh around its points.",
                       assembly.vertices->count);
    assembly.vertex_attributes = find_attributes(assembly.vertices);
    assembly.face_attributes = find_attributes(assembly.faces);
    assembly.corner_uvs = fr_ply_find_property(assembly.faces, "texcoord", true);
    FR_TRY(add_channels(&assembly));
    FR_TRY(prepare_materials(&assembly, source));
    bool is_in_order = (!assembly.faces || assembly.vertices < assembly.faces) &&
                       (!assembly.strips || assembly.vertices < assembly.strips);
    fr_text body = ply->rest;
    FR_TRY(read_body(&assembly, true, is_in_order));
    ply->rest = body;
    if (!is_in_order)
        FR_TRY(read_body(&assembly, false, true));
    if (assembly.stray_count == 0)
        return FR_OK;
    return fr_builder_warn(builder, "undefined_material",
                           "Faces whose \"texnumber\" has no \"comment TextureFile\" are plain white (%zu in all).",
                           assembly.stray_count);
}

static fr_status list_textures(fr_lister *lister, const fr_source *source)
{
    fr_ply ply = {.arena = &lister->scratch, .text = source->text};
    FR_TRY(fr_ply_read_header(&ply));
    for (size_t i = 0; i < ply.textures.count; i++)
        FR_TRY(fr_lister_add(lister, ply.textures.items[i], FR_FILE_DATA));
    return FR_OK;
}

const fr_reader fr_ply_reader = {"PLY", recognise, read_ply, list_textures};
