/* A result as arrays. The vertices come from the writers' unpacker, so they are the same as in a file. */
#include <string.h>

#include "fracture_geometry.h"
#include "mesh/substance.h"
#include "write/node.h"
#include "write/unpack.h"

typedef struct owned_view {
    fr_result_view view; /* First, so that a pointer to it is one to the whole. */
    fr_arena arena;      /* Holds this and all that it points to. */
} owned_view;

typedef struct view_builder {
    const fr_result *result;
    fr_arena *arena;
    fr_unpacker unpacker;
} view_builder;

/* Moves `width` floats at `offset` in each unpacked vertex into an array of their own. */
static const float *deinterleave(view_builder *self, size_t stride, size_t offset, size_t width)
{
    size_t count = self->unpacker.vertices.count / stride;
    float *values = fr_arena_array(self->arena, count, width * sizeof *values);
    for (size_t v = 0; values && v < count; v++)
        for (size_t k = 0; k < width; k++)
            values[v * width + k] = self->unpacker.vertices.items[v * stride + offset + k];
    return values;
}

static fr_status copy_attributes(view_builder *self, const fr_vertex_format *format, fr_primitive_view *out)
{
    const fr_attribute **list = fr_arena_array(self->arena, format->channel_count, sizeof(void *));
    fr_attribute *attributes = fr_arena_array(self->arena, format->channel_count, sizeof *attributes);
    if (!list || !attributes)
        return FR_ERR_MEMORY;
    for (size_t c = 0, offset = 3; c < format->channel_count; offset += format->channels[c++].width) {
        const fr_channel *channel = &format->channels[c];
        attributes[c] = (fr_attribute){.name = fr_arena_string(self->arena, channel->name, strlen(channel->name)),
                                       .values = deinterleave(self, format->stride, offset, channel->width),
                                       .width = channel->width,
                                       .stride = channel->width * sizeof(float)};
        if (!attributes[c].name || !attributes[c].values)
            return FR_ERR_MEMORY;
        list[c] = &attributes[c];
        if (channel->kind == FR_CHANNEL_NORMAL)
            out->normals = attributes[c].values;
        if (strcmp(channel->name, "TEXCOORD_0") == 0)
            out->uvs = attributes[c].values;
    }
    out->attributes = list;
    out->attribute_count = format->channel_count;
    return FR_OK;
}

static fr_status copy_primitive(view_builder *self, const fr_primitive *primitive, fr_primitive_view *out)
{
    fr_unpacker *unpacker = &self->unpacker;
    bool is_interior = primitive->material == FR_MATERIAL_INTERIOR;
    const fr_palette *palette = unpacker->palette;
    fr_vertex_format format =
        is_interior ? fr_vertex_format_interior(palette->model, fr_palette_interior(palette, primitive->fragment))
                    : fr_vertex_format_full(palette->model, primitive->material);
    FR_TRY(fr_unpack_vertices(unpacker, primitive, &format));
    *out = (fr_primitive_view){
        .material = is_interior ? FR_NO_INDEX : fr_material_front(palette->model, primitive->material),
        .positions = deinterleave(self, format.stride, 0, 3),
        .vertex_count = unpacker->corners.count,
        .indices = fr_arena_copy(self->arena, unpacker->indices.items, unpacker->indices.count, sizeof(uint32_t)),
        .triangle_count = primitive->triangle_count,
        .interior = is_interior ? palette->group_interiors[primitive->fragment->group] : FR_NO_INDEX};
    return out->positions && out->indices ? copy_attributes(self, &format, out) : FR_ERR_MEMORY;
}

static fr_status copy_primitives(view_builder *self, const fr_fragment *fragment, fr_fragment_view *out)
{
    for (fr_primitive primitive = {.fragment = fragment}; fr_primitive_next(&primitive);)
        out->primitive_count++;
    const fr_primitive_view **list = fr_arena_array(self->arena, out->primitive_count, sizeof(void *));
    fr_primitive_view *next = fr_arena_array(self->arena, out->primitive_count, sizeof *next);
    if (!list || !next)
        return FR_ERR_MEMORY;
    out->primitives = list;
    for (fr_primitive primitive = {.fragment = fragment}; fr_primitive_next(&primitive); *list++ = next++)
        FR_TRY(copy_primitive(self, &primitive, next));
    return FR_OK;
}

static fr_status copy_hull(view_builder *self, size_t fragment, const fr_collider *hull, fr_hull_view *out)
{
    float *positions = fr_arena_array(self->arena, hull->point_count, 3 * sizeof *positions);
    const uint32_t *indices =
        fr_arena_copy(self->arena, hull->triangles, hull->triangle_count, sizeof *hull->triangles);
    if (!positions || !indices)
        return FR_ERR_MEMORY;
    for (size_t p = 0; p < hull->point_count; p++)
        fr_node_hull_point(self->result, fragment, hull->points[p], &positions[3 * p]);
    *out = (fr_hull_view){positions, hull->point_count, indices, hull->triangle_count};
    return FR_OK;
}

static fr_status copy_physics(view_builder *self, size_t index, fr_fragment_view *out)
{
    const fr_fragment *fragment = &self->result->fragments.items[index];
    const fr_hull_view **list = fr_arena_array(self->arena, fragment->hull_count, sizeof(void *));
    fr_hull_view *hulls = fr_arena_array(self->arena, fragment->hull_count, sizeof *hulls);
    if (!list || !hulls)
        return FR_ERR_MEMORY;
    for (uint32_t h = 0; h < fragment->hull_count; h++) {
        FR_TRY(copy_hull(self, index, &fragment->collider[h], &hulls[h]));
        list[h] = &hulls[h];
    }
    out->hulls = list;
    out->hull_count = fragment->hull_count;
    memcpy(out->inertia, self->result->inertias[index].moments.at, sizeof out->inertia);
    memcpy(out->inertia_orientation, self->result->inertias[index].orientation, sizeof out->inertia_orientation);
    return FR_OK;
}

static fr_status copy_fragments(view_builder *self, fr_result_view *out)
{
    const fr_result *result = self->result;
    size_t count = result->fragments.count;
    const fr_fragment_view **list = fr_arena_array(self->arena, count, sizeof(void *));
    fr_fragment_view *views = fr_arena_array(self->arena, count, sizeof *views);
    if (!list || !views)
        return FR_ERR_MEMORY;
    out->fragments = list;
    out->fragment_count = count;
    out->finest_count = fr_result_finest_count(result);
    out->level_count = result->options.levels.count + 1;
    for (size_t i = 0; i < count; i++) {
        FR_TRY(fr_context_poll(self->arena->context, (double)i / (double)count));
        const fr_fragment *fragment = &result->fragments.items[i];
        fr_vec3 center = fr_result_pivot(result, i);
        fr_physics_material material = fr_node_physics_material(result, i);
        views[i] = (fr_fragment_view){.center = {center.x, center.y, center.z},
                                      .volume = fragment->volume,
                                      .mass = fr_node_mass(result, i),
                                      .friction = material.friction,
                                      .restitution = material.restitution,
                                      .cell = fragment->cell,
                                      .level = fragment->level,
                                      .parent = fragment->level > 0 ? fragment->parent : FR_NO_INDEX,
                                      .cluster = result->options.clusters && i < out->finest_count ? fragment->cluster
                                                                                                   : FR_NO_INDEX,
                                      .anchored = fragment->anchored,
                                      .chip = fragment->is_chip,
                                      .part = result->solid->groups.items[fragment->group].part};
        list[i] = &views[i];
        FR_TRY(copy_primitives(self, fragment, &views[i]));
        if (result->options.physics)
            FR_TRY(copy_physics(self, i, &views[i]));
    }
    return FR_OK;
}

static fr_status copy_bonds(view_builder *self, fr_result_view *out)
{
    const fr_bond *bonds = self->result->bonds.items;
    size_t count = self->result->options.bonds ? self->result->bonds.count : 0;
    const fr_bond_view **list = fr_arena_array(self->arena, count, sizeof(void *));
    fr_bond_view *views = fr_arena_array(self->arena, count, sizeof *views);
    if (!list || !views)
        return FR_ERR_MEMORY;
    for (size_t i = 0; i < count; i++) {
        views[i] = (fr_bond_view){.a = bonds[i].a,
                                  .b = bonds[i].b,
                                  .area = bonds[i].area,
                                  .strength = fr_bond_strength(self->result, &bonds[i]),
                                  .loose = bonds[i].is_loose};
        memcpy(views[i].centroid, bonds[i].centroid.at, sizeof views[i].centroid);
        memcpy(views[i].normal, bonds[i].normal.at, sizeof views[i].normal);
        list[i] = &views[i];
    }
    out->bonds = list;
    out->bond_count = count;
    return FR_OK;
}

static fr_status copy_material_names(view_builder *self, fr_result_view *out)
{
    const fr_model *model = fr_model_as_read(self->result->solid->model);
    const char **names = fr_arena_array(self->arena, model->materials.count, sizeof *names);
    if (!names)
        return FR_ERR_MEMORY;
    for (size_t m = 0; m < model->materials.count; m++) {
        const char *name = model->materials.items[m].name;
        names[m] = fr_arena_string(self->arena, name, strlen(name));
        if (!names[m])
            return FR_ERR_MEMORY;
    }
    out->material_names = names;
    out->material_count = model->materials.count;
    return FR_OK;
}

static fr_status copy_interiors(view_builder *self, fr_result_view *out)
{
    const fr_interior *interiors = self->unpacker.palette->interiors.items;
    size_t count = self->unpacker.palette->interiors.count;
    const fr_interior_view **list = fr_arena_array(self->arena, count, sizeof(void *));
    fr_interior_view *views = fr_arena_array(self->arena, count, sizeof *views);
    if (!list || !views)
        return FR_ERR_MEMORY;
    for (size_t i = 0; i < count; i++) {
        const fr_material *material = &interiors[i].material;
        views[i] = (fr_interior_view){.name = fr_arena_string(self->arena, material->name, strlen(material->name)),
                                      .source = interiors[i].source >= self->unpacker.palette->model->materials.count
                                                    ? FR_NO_INDEX
                                                    : interiors[i].source,
                                      .roughness = material->roughness,
                                      .metallic = material->metallic,
                                      .transmission = material->transmission,
                                      .ior = material->ior};
        if (!views[i].name)
            return FR_ERR_MEMORY;
        memcpy(views[i].color, material->color, sizeof views[i].color);
        list[i] = &views[i];
    }
    out->interiors = list;
    out->interior_count = count;
    return FR_OK;
}

static fr_status fill_view(const fr_result *result, fr_arena *arena, fr_arena *scratch, fr_result_view *out)
{
    fr_palette palette;
    FR_TRY(fr_palette_make(scratch, result, &palette));
    view_builder self = {result, arena, fr_unpacker_make(scratch, result, &palette)};
    fr_context_phase(arena->context, 1);
    FR_TRY(copy_fragments(&self, out));
    FR_TRY(copy_bonds(&self, out));
    FR_TRY(copy_interiors(&self, out));
    return copy_material_names(&self, out);
}

fr_status fr_result_view_create(const fr_result *result, const fr_call *call, const fr_result_view **out,
                                fr_error *error)
{
    const fr_solid *solid = result->solid;
    fr_context context;
    fr_context_begin(&context, call, result->arena.held_bytes + fr_solid_held_bytes(solid));
    fr_arena arena = fr_arena_make(&context), scratch = fr_arena_make(&context);
    owned_view *owned = fr_arena_zeroed(&arena, 1, sizeof *owned);
    fr_status status = owned ? fill_view(result, &arena, &scratch, &owned->view) : FR_ERR_MEMORY;
    fr_arena_release(&scratch);
    *out = status == FR_OK ? &owned->view : NULL;
    if (status == FR_OK) {
        fr_arena_detach(&arena);
        owned->arena = arena;
    } else {
        fr_arena_release(&arena);
    }
    return fr_context_end(&context, status, error);
}

void fr_result_view_free(const fr_result_view *view)
{
    if (!view)
        return;
    fr_arena arena = ((const owned_view *)view)->arena;
    fr_arena_release(&arena);
}
