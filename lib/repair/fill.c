#include "repair/fill.h"

#include "repair/patch.h"

static uint32_t row_at(const fr_solid *solid, uint32_t edge)
{
    return solid->triangles.items[edge / 3].rows[edge % 3];
}

static uint32_t material_at(const fr_solid *solid, uint32_t edge)
{
    return solid->triangles.items[edge / 3].material;
}

/* Whether two corners have the same material, UVs and colours. */
static bool look_alike(const fr_solid *solid, uint32_t a, uint32_t b)
{
    const fr_layout *layout = &solid->model->layout;
    const float *left = solid->attributes.items + (size_t)row_at(solid, a) * layout->stride;
    const float *right = solid->attributes.items + (size_t)row_at(solid, b) * layout->stride;
    for (const fr_channel *channel = layout->channels; channel < layout->channels + layout->channel_count; channel++)
        for (uint32_t k = channel->offset; k < channel->offset + channel->width; k++)
            if (channel->kind == FR_CHANNEL_PLAIN && left[k] != right[k])
                return false;
    return material_at(solid, a) == material_at(solid, b);
}

/* Blending across a seam would smear all that lies between two places of a texture over the patch. */
static bool is_seamless(const fr_closing *work, const fr_loop *loop)
{
    const uint32_t *edges = work->rim.items + loop->edges.first;
    for (uint32_t i = 0; i < loop->edges.count; i++)
        if (!look_alike(work->solid, edges[i], fr_edge_next(edges[(i + 1) % loop->edges.count])))
            return false;
    return loop->next_hole == FR_NONE;
}

static uint32_t longest_edge(const fr_closing *work, const fr_loop *loop)
{
    const uint32_t *edges = work->rim.items + loop->edges.first;
    uint32_t longest = edges[0];
    double most = 0;
    for (uint32_t i = 0; i < loop->edges.count; i++) {
        double length = fr_vec3_length(
            fr_vec3_sub(fr_edge_start(work->solid, edges[i]), fr_edge_start(work->solid, fr_edge_next(edges[i]))));
        longest = length > most ? edges[i] : longest;
        most = fr_max(most, length);
    }
    return longest;
}

/* Appends a row from a little inside an edge's triangle, clear of the border of its island in the texture. */
static fr_status add_sample(fr_closing *work, uint32_t edge, uint32_t *row)
{
    const fr_solid *solid = work->solid;
    const fr_layout *layout = &solid->model->layout;
    FR_TRY(fr_closing_add_row(work, row_at(solid, edge), fr_vec3_make(0, 0, 0), row));
    float *all = solid->attributes.items;
    const float *rows[3] = {all + (size_t)row_at(solid, edge) * layout->stride,
                            all + (size_t)row_at(solid, fr_edge_next(edge)) * layout->stride,
                            all + (size_t)row_at(solid, fr_edge_previous(edge)) * layout->stride};
    fr_layout_blend(layout, rows, (const double[3]){0.4375, 0.4375, 0.125}, all + (size_t)*row * layout->stride);
    return FR_OK;
}

fr_status fr_patch_fill(fr_closing *work, const fr_patch *patch)
{
    const fr_solid *solid = work->solid;
    const fr_loop *loop = &work->loops.items[patch->loop];
    size_t first = solid->triangles.count;
    uint32_t model_edge = longest_edge(work, loop), sample = FR_NONE;
    if (!is_seamless(work, loop))
        FR_TRY(add_sample(work, model_edge, &sample));
    for (uint32_t f = 0; f < patch->facets.count; f++) {
        fr_facet facet = work->facets.items[patch->facets.first + f];
        fr_vec3 normal = fr_vec3_unit(fr_facet_normal(solid, facet));
        fr_triangle triangle = {.material = material_at(solid, model_edge)};
        for (int k = 0; k < 3; k++) {
            uint32_t source = sample != FR_NONE ? sample : row_at(solid, facet.edges[k]);
            triangle.points[k] = fr_edge_point(solid, facet.edges[k]);
            FR_TRY(fr_closing_add_row(work, source, normal, &triangle.rows[k]));
        }
        FR_TRY(fr_closing_add_triangle(work, triangle));
        if (!fr_list_push(&work->arena, &work->owners, loop->part))
            return FR_ERR_MEMORY;
    }
    for (uint32_t l = patch->loop; l != FR_NONE; l = work->loops.items[l].next_hole)
        for (uint32_t i = 0; i < work->loops.items[l].edges.count; i++)
            FR_TRY(fr_closing_offer(work, work->rim.items[work->loops.items[l].edges.first + i]));
    return fr_closing_stitch(work, first);
}
