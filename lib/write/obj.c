/* Wavefront OBJ in world space. A fragment's triangles share its points, so it is closed without welding. */
#include "write/obj.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/utf8.h"
#include "write/material.h"
#include "write/node.h"

/* The numbers of the next `v`, `vt` and `vn`, which run through the whole file. */
typedef struct numbering {
    uint64_t point, uv, normal;
} numbering;

/* Exact doubles, since floats would merge the points of a mesh far from the origin. */
static void write_points(const fr_lattice *lattice, const fr_fragment *fragment, fr_output *output)
{
    for (uint32_t i = 0; i < fragment->point_count && output->status == FR_OK; i++) {
        fr_vec3 position = fr_lattice_to_world(lattice, fr_point_vector(fragment->points[i]));
        fr_output_char(output, 'v');
        for (int k = 0; k < 3; k++) {
            fr_output_char(output, ' ');
            fr_output_double(output, position.at[k]);
        }
        fr_output_char(output, '\n');
    }
}

static void write_row(const char *keyword, const float *values, size_t count, fr_output *output)
{
    fr_output_text(output, keyword);
    for (size_t k = 0; k < count; k++) {
        fr_output_char(output, ' ');
        fr_output_float(output, values[k]);
    }
    fr_output_char(output, '\n');
}

/* OBJ has no escapes, so what would end the name, open a comment or continue the line becomes '_'. A name that is
 * taken gets the material's number, since importers would join the two materials. */
static fr_status add_name(fr_arena *arena, const char *wanted, uint32_t material, fr_numbering *names)
{
    for (size_t known = names->keys.count; names->keys.count == known;) {
        size_t room = strlen(wanted) + sizeof "material_4294967295";
        char *name = fr_arena_array(arena, room, 1);
        if (!name)
            return FR_ERR_MEMORY;
        uint32_t number;
        (void)snprintf(name, room, "%s", wanted);
        for (char *at = name; *at; at++)
            if ((unsigned char)*at <= ' ' || *at == '#' || *at == '\\')
                *at = '_';
            else if (fr_utf8_line_break(at))
                memset(at, '_', fr_utf8_length(at, strlen(at)));
        if (*name)
            FR_TRY(fr_numbering_find(names, arena, name, strlen(name), &number));
        if (names->keys.count == known)
            (void)snprintf(name + strlen(name), room - strlen(name), "%s_%" PRIu32, *name ? "" : "material", material);
        wanted = name;
    }
    return FR_OK;
}

/* The interiors come first, so that they always keep their names. */
fr_status fr_obj_name_materials(fr_writer *writer, fr_numbering *names)
{
    const fr_palette *palette = writer->palette;
    for (uint32_t i = 0; i < palette->interiors.count; i++)
        FR_TRY(add_name(writer->arena, palette->interiors.items[i].material.name, i, names));
    for (uint32_t i = 0; i < palette->model->materials.count; i++)
        FR_TRY(add_name(writer->arena, fr_palette_name(palette, i), i, names));
    return FR_OK;
}

/* Without a material library, only the source's own names mean anything. */
static void write_material(const fr_writer *writer, const fr_numbering *names, const fr_primitive *primitive)
{
    const fr_palette *palette = writer->palette;
    fr_output *output = writer->output;
    uint32_t material = writer->result->options.format == FR_FORMAT_OBJ
                            ? fr_material_front(palette->model, primitive->material)
                            : primitive->material;
    size_t name = primitive->material == FR_MATERIAL_INTERIOR ? palette->group_interiors[primitive->fragment->group]
                                                              : palette->interiors.count + material;
    assert(name < names->keys.count);
    fr_output_text(output, "usemtl ");
    fr_output_text(output, names->keys.items[name].bytes);
    fr_output_char(output, '\n');
}

static void write_triangles(const fr_unpacker *unpacker, const fr_fragment *fragment, const numbering *first,
                            bool has_uvs, fr_output *output)
{
    for (size_t i = 0; i < unpacker->indices.count && output->status == FR_OK; i += 3) {
        fr_output_char(output, 'f');
        for (size_t k = 0; k < 3; k++) {
            uint32_t vertex = unpacker->indices.items[i + k];
            fr_output_char(output, ' ');
            fr_output_integer(output, (int64_t)(first->point + fr_unpack_point(unpacker, fragment, vertex)));
            fr_output_char(output, '/');
            if (has_uvs)
                fr_output_integer(output, (int64_t)(first->uv + vertex));
            fr_output_char(output, '/');
            fr_output_integer(output, (int64_t)(first->normal + vertex));
        }
        fr_output_char(output, '\n');
    }
}

static fr_status write_primitive(fr_writer *writer, const fr_primitive *primitive, const fr_numbering *names,
                                 numbering *next)
{
    const fr_model *model = writer->result->solid->model;
    fr_unpacker *unpacker = writer->unpacker;
    fr_vertex_format format = fr_vertex_format_plain(model, primitive->material);
    bool has_uvs = fr_material_has_uvs(model, primitive->material);
    FR_TRY(fr_unpack_vertices(unpacker, primitive, &format));
    size_t vertex_count = unpacker->corners.count;
    for (size_t v = 0; v < vertex_count && writer->output->status == FR_OK; v++) {
        const float *vertex = unpacker->vertices.items + v * FR_PLAIN_STRIDE;
        write_row("vn", vertex + FR_PLAIN_NORMAL, 3, writer->output);
        /* OBJ's v runs up, and glTF's down. */
        if (has_uvs)
            write_row("vt", (float[]){vertex[FR_PLAIN_UV], 1 - vertex[FR_PLAIN_UV + 1]}, 2, writer->output);
    }
    write_material(writer, names, primitive);
    write_triangles(unpacker, primitive->fragment, next, has_uvs, writer->output);
    next->normal += vertex_count;
    next->uv += has_uvs ? vertex_count : 0;
    return writer->output->status;
}

fr_status fr_obj_write(fr_writer *writer, const fr_numbering *names, const char *library)
{
    const fr_result *result = writer->result;
    size_t count = fr_result_finest_count(result);
    numbering next = {1, 1, 1};
    fr_output_text(writer->output, "# fracture ");
    fr_report_write_summary(result, writer->output);
    fr_output_char(writer->output, '\n');
    if (library) {
        fr_output_text(writer->output, "mtllib ");
        fr_output_text(writer->output, library);
        fr_output_char(writer->output, '\n');
    }
    bool is_merged = result->options.layout == FR_LAYOUT_MERGED;
    fr_output_text(writer->output, is_merged ? "o fragments\n" : "");
    for (size_t i = 0; i < count; i++) {
        const fr_fragment *fragment = &result->fragments.items[i];
        writer->done = (double)i / (double)count;
        fr_output_text(writer->output, is_merged ? "g " : "o ");
        fr_node_write_name(i, writer->output);
        fr_output_char(writer->output, '\n');
        uint32_t part = result->solid->groups.items[fragment->group].part;
        if (part != FR_NONE) {
            fr_output_text(writer->output, "# part ");
            fr_output_integer(writer->output, part);
            fr_output_char(writer->output, '\n');
        }
        write_points(&result->solid->lattice, fragment, writer->output);
        for (fr_primitive primitive = {.fragment = fragment}; fr_primitive_next(&primitive);)
            FR_TRY(write_primitive(writer, &primitive, names, &next));
        next.point += fragment->point_count;
    }
    return FR_OK;
}

fr_status fr_write_obj(fr_writer *writer)
{
    fr_numbering names = {0};
    FR_TRY(fr_obj_name_materials(writer, &names));
    fr_context_phase(writer->context, 1);
    return fr_obj_write(writer, &names, NULL);
}
