#include "write/node.h"

#include "write/unpack.h"

fr_status fr_physics_materials_find(fr_arena *arena, const fr_result *result, fr_physics_materials *materials)
{
    materials->of_fragments = fr_arena_array(arena, result->fragments.count, sizeof *materials->of_fragments);
    if (!materials->of_fragments)
        return FR_ERR_MEMORY;
    for (size_t i = 0; i < result->fragments.count; i++) {
        fr_physics_material material = fr_node_physics_material(result, i);
        materials->of_fragments[i] = FR_NONE;
        if (!isnan(material.friction) || !isnan(material.restitution))
            FR_TRY(fr_numbering_intern(&materials->distinct, arena, &material, sizeof material,
                                       &materials->of_fragments[i]));
    }
    return FR_OK;
}

void fr_node_hull_point(const fr_result *result, size_t fragment, fr_point point, float position[3])
{
    const fr_fragment *piece = &result->fragments.items[fragment];
    for (int k = 0; k < 3; k++)
        position[k] = fr_stored_coordinate(point.at[k], piece->pivot.at[k], result->solid->lattice.step);
}

void fr_node_write_name(size_t fragment, fr_output *output)
{
    fr_output_text(output, "fragment_");
    for (size_t place = 1000; place > 1 && place > fragment; place /= 10)
        fr_output_char(output, '0');
    fr_output_integer(output, (int64_t)fragment);
}

void fr_node_write_hull_name(const fr_result *result, size_t fragment, size_t hull, fr_output *output)
{
    bool is_ucx = result->options.layout == FR_LAYOUT_UCX;
    fr_output_text(output, is_ucx ? "UCX_" : "");
    fr_node_write_name(fragment, output);
    fr_output_text(output, is_ucx ? "" : "_hull");
    if (result->options.layout == FR_LAYOUT_NODES)
        return;
    fr_output_text(output, hull < 10 ? "_0" : "_");
    fr_output_integer(output, (int64_t)hull);
}

void fr_node_write_translation(const fr_result *result, size_t fragment, fr_output *output)
{
    fr_vec3 translation = fr_result_pivot(result, fragment);
    fr_json_put_doubles(output, "translation", translation.at, 3);
}

/* Inlined with its visitor, so that each name is a literal. */
FR_JSON_INLINE void visit_extras(const fr_result *result, size_t fragment, void (*visit)(void *, fr_extra), void *user)
{
    const fr_options *options = &result->options;
    const fr_fragment *piece = &result->fragments.items[fragment];
    visit(user, (fr_extra){"fragment", FR_EXTRA_WHOLE, (double)fragment});
    visit(user, (fr_extra){"cell", FR_EXTRA_WHOLE, piece->cell});
    uint32_t part = result->solid->groups.items[piece->group].part;
    if (part != FR_NONE)
        visit(user, (fr_extra){"part", FR_EXTRA_WHOLE, part});
    visit(user, (fr_extra){"volume", FR_EXTRA_MEASURE, piece->volume});
    visit(user, (fr_extra){"mass", FR_EXTRA_MEASURE, fr_node_mass(result, fragment)});
    if (options->levels.count > 0)
        visit(user, (fr_extra){"level", FR_EXTRA_WHOLE, piece->level});
    if (piece->level > 0)
        visit(user, (fr_extra){"parent", FR_EXTRA_WHOLE, piece->parent});
    if (options->clusters > 0 && fragment < fr_result_finest_count(result))
        visit(user, (fr_extra){"cluster", FR_EXTRA_WHOLE, piece->cluster});
    if (options->anchor.kind != FR_ANCHOR_NONE || options->hinges || options->animate == FR_ANIMATE_PEEL)
        visit(user, (fr_extra){"anchored", FR_EXTRA_FLAG, piece->anchored});
    if (options->chipping > 0 || piece->is_chip)
        visit(user, (fr_extra){"chip", FR_EXTRA_FLAG, piece->is_chip});
}

static void list_extra(void *user, fr_extra extra)
{
    fr_extra **next = user;
    *(*next)++ = extra;
}

size_t fr_node_extras(const fr_result *result, size_t fragment, fr_extra extras[FR_MOST_EXTRAS])
{
    fr_extra *next = extras;
    visit_extras(result, fragment, list_extra, (void *)&next);
    return (size_t)(next - extras);
}

static inline void write_extra(void *output, fr_extra extra)
{
    if (extra.kind == FR_EXTRA_MEASURE)
        fr_json_put_measure(output, extra.name, extra.value);
    else if (extra.kind == FR_EXTRA_FLAG)
        fr_json_put_bool(output, extra.name, extra.value != 0);
    else
        fr_json_put_integer(output, extra.name, (uint64_t)extra.value);
}

__attribute__((flatten)) void fr_node_write_extras(const fr_result *result, size_t fragment, fr_output *output)
{
    visit_extras(result, fragment, write_extra, output);
}

static void put_measures(fr_output *output, const char *key, const double *values, size_t count)
{
    fr_json_begin_array(output, key);
    for (size_t i = 0; i < count; i++)
        fr_json_put_measure(output, NULL, values[i]);
    fr_json_end(output);
}

void fr_node_write_inertia(const fr_inertia *inertia, const char *moments_key, const char *orientation_key,
                           fr_output *output)
{
    put_measures(output, moments_key, inertia->moments.at, 3);
    put_measures(output, orientation_key, inertia->orientation, 4);
}

static void write_hull(const fr_result *result, size_t fragment, const fr_collider *hull, const char *key,
                       fr_output *output)
{
    fr_json_begin_object(output, key);
    fr_json_begin_array(output, "positions");
    for (uint32_t p = 0; p < hull->point_count; p++) {
        float position[3];
        fr_node_hull_point(result, fragment, hull->points[p], position);
        for (uint32_t k = 0; k < 3; k++)
            fr_json_put_float(output, NULL, position[k]);
    }
    fr_json_end(output);
    fr_json_begin_array(output, "indices");
    for (size_t i = 0; i < 3 * (size_t)hull->triangle_count; i++)
        fr_json_put_integer(output, NULL, hull->triangles[i / 3].at[i % 3]);
    fr_json_end_many(output, 2);
}

void fr_node_write_physics(const fr_result *result, size_t fragment, fr_output *output)
{
    if (!result->options.physics)
        return;
    const fr_fragment *piece = &result->fragments.items[fragment];
    if (fr_has_compound_colliders(&result->options)) {
        fr_json_begin_array(output, "hulls");
        for (uint32_t h = 0; h < piece->hull_count; h++)
            write_hull(result, fragment, &piece->collider[h], NULL, output);
        fr_json_end(output);
    } else {
        write_hull(result, fragment, piece->collider, "collider", output);
    }
    fr_json_begin_object(output, "inertia");
    fr_node_write_inertia(&result->inertias[fragment], "diagonal", "orientation", output);
    fr_json_end(output);
    fr_physics_material material = fr_node_physics_material(result, fragment);
    if (!isnan(material.friction))
        fr_json_put_double(output, "friction", material.friction);
    if (!isnan(material.restitution))
        fr_json_put_double(output, "restitution", material.restitution);
}
