/* The hulls of colliders as meshes: their names, accessors and data. */
#include "write/gltf/gltf.h"

#define POINT_BYTES (3 * sizeof(float))

static fr_status place_hulls(fr_arena *arena, fr_gltf_views *views, fr_gltf_hull *hulls, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t bytes = POINT_BYTES * hulls[i].shape->point_count;
        FR_TRY(fr_gltf_views_append(arena, views, (fr_gltf_view){FR_GLTF_VERTICES, 3, bytes}, &hulls[i].points));
    }
    for (size_t i = 0; i < count; i++) {
        uint64_t bytes = fr_gltf_index_bytes(hulls[i].shape->triangle_count, hulls[i].shape->point_count);
        FR_TRY(fr_gltf_views_append(arena, views, (fr_gltf_view){FR_GLTF_INDICES, 0, bytes}, &hulls[i].indices));
    }
    return FR_OK;
}

fr_status fr_gltf_colliders_plan(fr_writer *writer, fr_gltf_views *views, size_t first_accessor,
                                 fr_gltf_colliders *plan)
{
    const fr_result *result = writer->result;
    *plan = (fr_gltf_colliders){.first_accessor = first_accessor};
    if (!result->options.physics || result->options.layout == FR_LAYOUT_MERGED)
        return FR_OK;
    plan->first_hulls = fr_arena_array(writer->arena, result->fragments.count, sizeof *plan->first_hulls);
    if (!plan->first_hulls)
        return FR_ERR_MEMORY;
    for (uint32_t i = 0; i < result->fragments.count; i++) {
        const fr_fragment *fragment = &result->fragments.items[i];
        assert(fragment->hull_count == 1 || fr_gltf_has_body_children(result));
        plan->first_hulls[i] = plan->hulls.count;
        for (uint32_t h = 0; h < fragment->hull_count; h++) {
            fr_gltf_hull hull = {.shape = &fragment->collider[h], .fragment = i};
            if (!fr_list_push(writer->arena, &plan->hulls, hull))
                return FR_ERR_MEMORY;
        }
    }
    FR_TRY(place_hulls(writer->arena, views, plan->hulls.items, plan->hulls.count));
    return fr_physics_materials_find(writer->arena, result, &plan->materials);
}

void fr_gltf_hull_name_write(const fr_result *result, const fr_gltf_colliders *plan, size_t hull, fr_output *output)
{
    size_t fragment = plan->hulls.items[hull].fragment, number = hull - plan->first_hulls[fragment];
    fr_json_begin_value(output, "name");
    fr_output_char(output, '"');
    fr_node_write_hull_name(result, fragment, number, output);
    fr_output_char(output, '"');
}

void fr_gltf_colliders_write_meshes(const fr_result *result, const fr_gltf_colliders *plan, fr_output *output)
{
    for (size_t i = 0; i < plan->hulls.count && output->status == FR_OK; i++) {
        fr_json_begin_object(output, NULL);
        fr_gltf_hull_name_write(result, plan, i, output);
        fr_json_begin_array(output, "primitives");
        fr_json_begin_object(output, NULL);
        fr_json_begin_object(output, "attributes");
        fr_json_put_integer(output, "POSITION", plan->first_accessor + 2 * i);
        fr_json_end(output);
        fr_json_put_integer(output, "indices", plan->first_accessor + 2 * i + 1);
        fr_json_end_many(output, 3);
    }
}

static void find_bounds(const fr_result *result, fr_gltf_hull hull, float low[3], float high[3])
{
    fr_node_hull_point(result, hull.fragment, hull.shape->points[0], low);
    memcpy(high, low, POINT_BYTES);
    for (uint32_t p = 1; p < hull.shape->point_count; p++) {
        float point[3];
        fr_node_hull_point(result, hull.fragment, hull.shape->points[p], point);
        for (int k = 0; k < 3; k++) {
            low[k] = point[k] < low[k] ? point[k] : low[k];
            high[k] = point[k] > high[k] ? point[k] : high[k];
        }
    }
}

void fr_gltf_colliders_write_accessors(const fr_result *result, const fr_gltf_colliders *plan, fr_output *output)
{
    for (size_t i = 0; i < plan->hulls.count && output->status == FR_OK; i++) {
        const fr_collider *shape = plan->hulls.items[i].shape;
        float low[3], high[3];
        find_bounds(result, plan->hulls.items[i], low, high);
        fr_gltf_range points = {plan->hulls.items[i].points, shape->point_count};
        fr_gltf_range indices = {plan->hulls.items[i].indices, 3 * (uint64_t)shape->triangle_count};
        fr_gltf_accessor_write_floats(points, 3, low, high, output);
        fr_gltf_accessor_write_indices(indices, shape->point_count, output);
    }
}

void fr_gltf_colliders_write_data(const fr_result *result, const fr_gltf_colliders *plan, fr_output *output)
{
    for (size_t i = 0; i < plan->hulls.count && output->status == FR_OK; i++) {
        fr_gltf_hull hull = plan->hulls.items[i];
        for (uint32_t p = 0; p < hull.shape->point_count; p++) {
            float point[3];
            fr_node_hull_point(result, hull.fragment, hull.shape->points[p], point);
            fr_output_bytes(output, point, sizeof point);
        }
    }
    for (size_t i = 0; i < plan->hulls.count && output->status == FR_OK; i++) {
        const fr_collider *shape = plan->hulls.items[i].shape;
        for (uint32_t t = 0; t < shape->triangle_count; t++)
            fr_gltf_indices_write(shape->triangles[t].at, 3, 0, shape->point_count, output);
        fr_gltf_indices_pad(shape->triangle_count, shape->point_count, output);
    }
}
