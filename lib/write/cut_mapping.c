#include "write/cut_mapping.h"

#include "write/vertex_format.h"

/* Interior UVs of a mesh far from the origin are brought back by multiples of this, to keep their precision. */
#define UV_PERIOD 64.0

/* The cosine of the steepest slope that a rough face's own projection may stretch a map over. */
#define LEAST_FACING 0.45

static bool lies_along_face(const fr_fragment *fragment, const fr_face *face, uint32_t triangle)
{
    fr_vec3 at[3], plane = fr_face_normal(face);
    fr_fragment_corners(fragment, triangle, at);
    fr_vec3 normal = fr_vec3_normal(at[0], at[1], at[2]);
    return fr_vec3_dot(plane, plane) > 0 && fr_vec3_dot(normal, plane) >= LEAST_FACING * fr_vec3_length(normal);
}

/* A direction that changed from corner to corner would smear a texture, so curved surfaces get a box projection. A
 * rough face with maps of its own is projected as the flat cut that it was, which leaves no seams in it. */
int fr_projection_choose(const fr_cut_mapping *cuts, const fr_fragment *fragment, const fr_face *face,
                         uint32_t triangle)
{
    if (fr_interior_has_own_maps(fr_palette_interior(cuts->palette, fragment)) &&
        lies_along_face(fragment, face, triangle))
        return FR_ALONG_FACE;
    fr_vec3 a = fr_vec3_of_floats(fr_corner_row(cuts->solid, fragment, 3 * triangle));
    fr_vec3 b = fr_vec3_of_floats(fr_corner_row(cuts->solid, fragment, 3 * triangle + 1));
    fr_vec3 c = fr_vec3_of_floats(fr_corner_row(cuts->solid, fragment, 3 * triangle + 2));
    fr_vec3 to_b = fr_vec3_sub(b, a), to_c = fr_vec3_sub(c, a);
    if (fr_vec3_dot(to_b, to_b) + fr_vec3_dot(to_c, to_c) < 1e-12)
        return FR_ALONG_NORMAL;
    return fr_vec3_dominant(fr_vec3_add(a, fr_vec3_add(b, c)));
}

/* The projection along a triangle's normal that gives its corners their own UVs, which are at `offset` in a row. */
static fr_projection project_as_triangle(const fr_cut_mapping *cuts, const fr_fragment *fragment, uint32_t triangle,
                                         uint32_t offset)
{
    fr_vec3 at[3];
    fr_fragment_corners(fragment, triangle, at);
    fr_vec3 to_b = fr_vec3_sub(at[1], at[0]), to_c = fr_vec3_sub(at[2], at[0]), normal = fr_vec3_cross(to_b, to_c);
    normal = fr_vec3_scale(normal, 1 / fr_vec3_dot(normal, normal));
    fr_vec3 weight_b = fr_vec3_cross(to_c, normal), weight_c = fr_vec3_cross(normal, to_b);
    fr_projection along;
    for (uint32_t k = 0; k < 2; k++) {
        double values[3];
        for (uint32_t c = 0; c < 3; c++)
            values[c] = fr_corner_row(cuts->solid, fragment, 3 * triangle + c)[offset + k];
        along.axes[k] = fr_vec3_step(fr_vec3_scale(weight_b, values[1] - values[0]), weight_c, values[2] - values[0]);
        along.offsets[k] = values[0] - fr_vec3_dot(at[0], along.axes[k]);
    }
    return along;
}

/* The UVs with which a material looks up the interior's mask; NULL if it does not. */
static const fr_channel *find_mask_uvs(const fr_model *model, uint32_t material, const fr_interior *interior)
{
    const fr_map *map = material == FR_MATERIAL_INTERIOR ? NULL : &model->materials.items[material].maps[FR_MAP_COLOR];
    if (!map || map->texture != interior->material.maps[FR_MAP_COLOR].texture)
        return NULL;
    fr_channel set = fr_uv_set_make(map->uv_set);
    return fr_material_channel(model, material, set.name);
}

/* Carries the UVs of the fragment's largest masked triangle through the glass, if it has one. */
static void follow_surface(fr_cut_mapping *cuts, const fr_fragment *fragment)
{
    double largest = 0;
    for (const fr_face *face = fragment->faces; face < fragment->faces + fragment->face_count; face++) {
        const fr_channel *uvs = find_mask_uvs(cuts->solid->model, face->material, cuts->interior);
        for (uint32_t t = face->first; uvs && t < face->first + face->count; t++) {
            fr_vec3 at[3];
            fr_fragment_corners(fragment, t, at);
            double area = fr_vec3_length(fr_vec3_cross(fr_vec3_sub(at[1], at[0]), fr_vec3_sub(at[2], at[0])));
            if (area > largest) {
                largest = area;
                cuts->surface = project_as_triangle(cuts, fragment, t, uvs->offset);
            }
        }
    }
    cuts->follows_surface = largest > 0;
}

/* Where cells have no grain, fibres follow their stretch, or else the longest side of the bounds. */
static fr_vec3 find_grain(const fr_solid *solid, const fr_options *options)
{
    if (!isnan(options->grain.x) && !fr_grain_is_auto(options))
        return fr_vec3_unit(options->grain);
    fr_vec3 stretch = options->stretch;
    int axis =
        fr_vec3_dominant(stretch.x == stretch.y && stretch.y == stretch.z ? fr_bounds_size(solid->bounds) : stretch);
    return fr_vec3_make(axis == 0, axis == 1, axis == 2);
}

void fr_cuts_map(fr_cut_mapping *cuts, const fr_fragment *fragment)
{
    const fr_options *options = fr_group_options(cuts->result, fragment->group);
    double scale = options->interior_uv_scale;
    for (int k = 0; k < 3 && scale != cuts->uv_scale; k++) {
        double origin = cuts->solid->lattice.origin.at[k] * scale;
        cuts->uv_origin.at[k] = origin - floor(origin / UV_PERIOD + 0.5) * UV_PERIOD;
    }
    cuts->uv_scale = scale;
    cuts->interior = fr_palette_interior(cuts->palette, fragment);
    cuts->grain = cuts->interior->finish == FR_FINISH_WOOD ? find_grain(cuts->solid, options) : fr_vec3_make(0, 0, 0);
    cuts->follows_surface = false;
    if (fr_interior_is_masked(cuts->interior))
        follow_surface(cuts, fragment);
}
