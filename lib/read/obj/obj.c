/* Makes a model of a Wavefront OBJ file: one attribute row for each combination that its corners use. */
#include <string.h>

#include "base/numbering.h"
#include "read/obj/obj.h"
#include "read/shading.h"

enum {
    SNIFFED_STATEMENTS = 16,
    BARE_RUN = 1 << 14 /* Triangles between polls. */
};

/* The key of an attribute row: an index into each list, or FR_NONE. The vertex index selects a vertex colour. */
typedef struct row_key {
    uint32_t at[FR_OBJ_LIST_COUNT];
} row_key;

typedef struct known_row {
    row_key key;
    uint32_t ordinal; /* The row plus 1, or 0 before it is made. */
} known_row;

typedef struct obj_assembly {
    fr_builder *builder;
    fr_obj obj;
    uint32_t uv_channel, color_channel; /* 0 if there is none. */
    float color_scale;
    uint32_t row_count;
    bool lacks_normals; /* At any corner. */
    /* Most indices into the longest list come with one combination only, which is then found without hashing. */
    int longest_list;
    known_row *first_rows;
    fr_numbering other_keys;
    FR_LIST(uint32_t) other_rows;
    row_key *spare_key;
    FR_LIST(uint32_t) face_rows;
} obj_assembly;

static bool may_be_keyword(fr_text word)
{
    for (const char *at = word.start; at < word.end; at++)
        if ((unsigned char)*at < ' ')
            return false;
    return fr_text_lower(*word.start) >= 'a' && fr_text_lower(*word.start) <= 'z';
}

/* OBJ has no signature, but opens with words, and one of its common statements comes early. */
static bool recognise(const fr_source *source)
{
    static const char *const keywords[] = {"v", "vt", "vn", "f", "o", "g", "mtllib", "usemtl"};
    const char *end = source->text.end, *at = fr_text_skip_space(source->text.start, end);
    for (int tried = 0; at < end && tried < SNIFFED_STATEMENTS;
         at = fr_text_skip_space(fr_text_line_end(at, end), end)) {
        if (*at == '#')
            continue;
        fr_text word = fr_text_word(at, end);
        if (!may_be_keyword(word))
            return false;
        for (size_t i = 0; i < sizeof keywords / sizeof *keywords; i++)
            if (fr_text_is(word, keywords[i]))
                return true;
        tried++;
    }
    return false;
}

/* Colours run to 1, or in some scanners' files to 255. */
static float find_color_scale(const fr_obj *obj)
{
    for (size_t i = 0; i < obj->colors.count; i++)
        for (int k = 0; k < 3; k++)
            if (obj->colors.items[i].at[k] >= 2)
                return 255;
    return 1;
}

static fr_status add_channels(obj_assembly *assembly)
{
    const fr_layout *layout = &assembly->builder->model->layout;
    if (assembly->obj.corners[FR_OBJ_UV].count) {
        assembly->uv_channel = layout->channel_count;
        FR_TRY(fr_builder_add_channel(assembly->builder, "TEXCOORD_0", FR_CHANNEL_PLAIN, 2));
    }
    if (assembly->obj.color_width) {
        assembly->color_channel = layout->channel_count;
        assembly->color_scale = find_color_scale(&assembly->obj);
        FR_TRY(fr_builder_add_channel(assembly->builder, "COLOR_0", FR_CHANNEL_PLAIN, assembly->obj.color_width));
    }
    return FR_OK;
}

static fr_status prepare_rows(obj_assembly *assembly)
{
    const fr_obj *obj = &assembly->obj;
    size_t lengths[FR_OBJ_LIST_COUNT] = {obj->colors.count, obj->uvs.count, obj->normals.count};
    for (int list = 0; list < FR_OBJ_LIST_COUNT; list++)
        if (lengths[list] > lengths[assembly->longest_list])
            assembly->longest_list = list;
    assembly->first_rows =
        fr_arena_zeroed(&assembly->builder->scratch, lengths[assembly->longest_list] + 1, sizeof(known_row));
    return assembly->first_rows ? FR_OK : FR_ERR_MEMORY;
}

static row_key key_of(const fr_obj *obj, size_t corner)
{
    row_key key;
#pragma GCC unroll 3
    for (int list = 0; list < FR_OBJ_LIST_COUNT; list++)
        key.at[list] = corner < obj->corners[list].count ? obj->corners[list].items[corner] : FR_NONE;
    uint32_t point = key.at[FR_OBJ_POINT];
    if (point >= obj->colors.count || isnan(obj->colors.items[point].at[0]))
        key.at[FR_OBJ_POINT] = FR_NONE;
    return key;
}

/* What a vertex lacks is white and opaque, which leaves its material's colour as it is. */
static void write_color(const obj_assembly *assembly, uint32_t point, float *out)
{
    for (uint32_t k = 0; k < assembly->obj.color_width; k++) {
        float value = point == FR_NONE ? NAN : assembly->obj.colors.items[point].at[k];
        out[k] = isnan(value) ? 1 : (float)fr_max(0, fr_min(1, value / assembly->color_scale));
    }
}

static fr_status add_row(obj_assembly *assembly, row_key key)
{
    const fr_obj *obj = &assembly->obj;
    const fr_channel *channels = assembly->builder->model->layout.channels;
    float *row;
    FR_TRY(fr_builder_add_rows(assembly->builder, 1, &row));
    assembly->row_count++;
    assembly->lacks_normals |= key.at[FR_OBJ_NORMAL] == FR_NONE;
    if (key.at[FR_OBJ_NORMAL] != FR_NONE)
        memcpy(row, obj->normals.items[key.at[FR_OBJ_NORMAL]].at, 3 * sizeof *row);
    if (key.at[FR_OBJ_UV] != FR_NONE)
        memcpy(row + channels[assembly->uv_channel].offset, obj->uvs.items[key.at[FR_OBJ_UV]].at, 2 * sizeof *row);
    write_color(assembly, key.at[FR_OBJ_POINT], row + channels[assembly->color_channel].offset);
    return FR_OK;
}

static fr_status find_other_row(obj_assembly *assembly, row_key key, uint32_t *row)
{
    fr_arena *scratch = &assembly->builder->scratch;
    if (!assembly->spare_key)
        assembly->spare_key = fr_arena_array(scratch, 1, sizeof key);
    if (!assembly->spare_key)
        return FR_ERR_MEMORY;
    *assembly->spare_key = key;
    uint32_t number;
    FR_TRY(fr_numbering_find(&assembly->other_keys, scratch, assembly->spare_key, sizeof key, &number));
    if (number == assembly->other_rows.count) {
        assembly->spare_key = NULL; /* The numbering has kept it. */
        if (!fr_list_push(scratch, &assembly->other_rows, assembly->row_count))
            return FR_ERR_MEMORY;
        FR_TRY(add_row(assembly, key));
    }
    *row = assembly->other_rows.items[number];
    return FR_OK;
}

static fr_status find_row(obj_assembly *assembly, row_key key, uint32_t *row)
{
    uint32_t index = key.at[assembly->longest_list];
    known_row *first = &assembly->first_rows[index == FR_NONE ? 0 : index + 1];
    if (!first->ordinal) {
        FR_TRY(add_row(assembly, key));
        *first = (known_row){key, assembly->row_count};
    } else if (first->key.at[0] != key.at[0] || first->key.at[1] != key.at[1] || first->key.at[2] != key.at[2]) {
        return find_other_row(assembly, key, row);
    }
    *row = first->ordinal - 1;
    return FR_OK;
}

static fr_status add_face(obj_assembly *assembly, fr_obj_face face, size_t first_corner)
{
    fr_builder *builder = assembly->builder;
    const uint32_t *points = assembly->obj.corners[FR_OBJ_POINT].items;
    if (!fr_list_reserve(&builder->scratch, &assembly->face_rows, face.corner_count))
        return FR_ERR_MEMORY;
    uint32_t channels = 0;
    for (uint32_t i = 0; i < face.corner_count; i++) {
        FR_TRY(fr_context_tick(builder->context, first_corner + i, assembly->obj.corners[FR_OBJ_POINT].count));
        row_key key = key_of(&assembly->obj, first_corner + i);
        FR_TRY(find_row(assembly, key, &assembly->face_rows.items[i]));
        channels |= (uint32_t)(key.at[FR_OBJ_UV] != FR_NONE) << assembly->uv_channel;
        channels |= (uint32_t)(key.at[FR_OBJ_POINT] != FR_NONE) << assembly->color_channel;
    }
    builder->model->materials.items[face.material].channels |= channels;
    return fr_builder_add_polygon(builder, points + first_corner, assembly->face_rows.items, face.corner_count,
                                  face.material);
}

/* Takes up to `most` faces for as long as they are triangles, gives them row 0, and counts them. */
static size_t add_bare_triangles(fr_model *model, const fr_obj_face *faces, const uint32_t *points, size_t most)
{
    fr_triangle *triangles = model->triangles.items + model->triangles.count;
    size_t count = 0;
    for (; count < most && faces[count].corner_count == 3; count++, points += 3)
        triangles[count] = (fr_triangle){{points[0], points[1], points[2]}, {0, 0, 0}, faces[count].material};
    model->triangles.count += count;
    return count;
}

/* In a file of positions alone, all corners have the row that the first face makes. */
static fr_status add_faces(obj_assembly *assembly)
{
    const fr_obj *obj = &assembly->obj;
    bool is_bare = !obj->corners[FR_OBJ_UV].count && !obj->corners[FR_OBJ_NORMAL].count && !obj->colors.count;
    for (size_t f = 0, corner = 0, polled = 0; f < obj->faces.count; corner += obj->faces.items[f++].corner_count) {
        if (is_bare && f > 0) {
            size_t left = obj->faces.count - 1 - f;
            size_t count =
                add_bare_triangles(assembly->builder->model, obj->faces.items + f,
                                   obj->corners[FR_OBJ_POINT].items + corner, left < BARE_RUN ? left : BARE_RUN);
            f += count;
            corner += 3 * count;
            if (f - polled >= BARE_RUN) {
                polled = f;
                FR_TRY(fr_context_poll(assembly->builder->context,
                                       (double)corner / (double)obj->corners[FR_OBJ_POINT].count));
            }
        }
        FR_TRY(add_face(assembly, obj->faces.items[f], corner));
    }
    return FR_OK;
}

/* Faces before the first `s` are flat. */
static fr_status visit_faces(const fr_obj *obj, fr_shader *shader, fr_status (*visit)(fr_shader *, fr_shaded_faces))
{
    const fr_obj_face *all = obj->faces.items;
    fr_shaded_faces faces = {0};
    for (size_t f = 0, run = 0; f < obj->faces.count; f += faces.count, faces.first += faces.count * faces.size) {
        while (run < obj->smoothing_runs.count && obj->smoothing_runs.items[run].first == f)
            faces.group = obj->smoothing_runs.items[run++].group;
        size_t end = run < obj->smoothing_runs.count ? obj->smoothing_runs.items[run].first : obj->faces.count;
        faces.size = all[f].corner_count - 2;
        faces.count = 1;
        while (f + faces.count < end && all[f + faces.count].corner_count == all[f].corner_count)
            faces.count++;
        FR_TRY(visit(shader, faces));
    }
    return FR_OK;
}

/* A file without any `s` says nothing of its shading, which is then left to repair. */
static fr_status shade_faces(const obj_assembly *assembly)
{
    if (!assembly->lacks_normals || assembly->obj.smoothing_runs.count == 0)
        return FR_OK;
    const fr_obj *obj = &assembly->obj;
    fr_model *model = assembly->builder->model;
    bool is_flat = obj->faces.count == model->triangles.count;
    for (size_t run = 0; run < obj->smoothing_runs.count; run++)
        is_flat &= obj->smoothing_runs.items[run].group == 0;
    if (is_flat && fr_shading_put_off(model))
        return FR_OK;
    fr_shader shader;
    FR_TRY(fr_shader_begin(assembly->builder, &shader));
    FR_TRY(visit_faces(&assembly->obj, &shader, fr_shader_gather));
    return visit_faces(&assembly->obj, &shader, fr_shader_shade);
}

static fr_status read_obj(fr_builder *builder, const fr_source *source)
{
    obj_assembly assembly = {.builder = builder};
    const fr_obj *obj = &assembly.obj;
    fr_context_phase(builder->context, 0.8);
    FR_TRY(fr_obj_parse(builder, source->text, &assembly.obj));
    fr_context_phase(builder->context, 1);
    FR_TRY(add_channels(&assembly));
    FR_TRY(prepare_rows(&assembly));
    FR_TRY(fr_builder_expect_triangles(builder, obj->corners[FR_OBJ_POINT].count - 2 * obj->faces.count));
    FR_TRY(add_faces(&assembly));
    FR_TRY(shade_faces(&assembly));
    return fr_mtl_read(builder, source, &assembly.obj);
}

const fr_reader fr_obj_reader = {"OBJ", recognise, read_obj, fr_obj_list_libraries};
