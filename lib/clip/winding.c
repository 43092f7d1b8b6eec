/* How many times a body covers one exact spot on a cell. */
#include "clip/cap.h"

#include "clip/swept_box.h"
#include "geometry/triangle.h"

/* Leaves the cell along an axis, from corner 0 moved by ε toward corner 1 and by ε² toward corner 2. */
typedef struct ray {
    const fr_snapped *snapped;
    const fr_cell *cell;
    fr_grid_box path;
    uint32_t corners[3];
    fr_vec3 origin;
    int axis, u, v, direction;
} ray;

/* The side of the plane through `point` that the ray starts on; 0 only if the cell's whole face lies in it. */
static int start_side(void *user, const int64_t normal[3], const fr_point *point)
{
    const ray *self = user;
    fr_wide offset = 0;
    for (int k = 0; k < 3; k++)
        offset += (fr_wide)normal[k] * point->at[k];
    int side = 0;
    for (int i = 0; i < 3 && side == 0; i++)
        side = fr_cell_vertex_side(self->cell, self->corners[i], normal, offset);
    return side;
}

/* Whether the ray is plainly to the left of one of the triangle's edges, and to the right of another. */
static bool passes_by(const ray *self, const fr_point *const corners[3])
{
    double u[3], v[3];
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        u[k] = corners[k]->at[self->u] - self->origin.at[self->u];
        v[k] = corners[k]->at[self->v] - self->origin.at[self->v];
    }
    double a = u[0] * v[1] - v[0] * u[1], b = u[1] * v[2] - v[1] * u[2], c = u[2] * v[0] - v[2] * u[0];
    double doubt = 8 * FR_CELL_ERROR * FR_GRID_REACH;
    return fr_min(-fr_min(fr_min(a, b), c), fr_max(fr_max(a, b), c)) > doubt;
}

static inline bool is_on_path(const void *query, uint32_t index)
{
    const ray *self = query;
    const fr_swept_box *swept = fr_swept_box_of(self->snapped, index);
    if (swept && fr_swept_box_misses_line(swept, self->origin, self->u, self->v))
        return false;
    return fr_grid_boxes_meet(&self->path, &self->snapped->boxes[index]);
}

static int winding_at_edge(const fr_snapped *snapped, uint32_t root, const fr_outline *outline, uint32_t edge)
{
    const fr_outline_edge *edges = outline->edges.items;
    fr_vec3 normal = outline->faces.items[edges[edge].face].plane.normal;
    ray self = {.snapped = snapped, .cell = outline->cell, .axis = fr_vec3_dominant(normal)};
    self.u = (self.axis + 1) % 3;
    self.v = (self.axis + 2) % 3;
    self.direction = normal.at[self.axis] > 0 ? 1 : -1;
    for (int i = 0; i < 3; i++, edge = edges[edge].next)
        self.corners[i] = edges[edge].corner;
    self.origin = fr_cell_position(self.cell, self.corners[0]);
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        self.path.low[k] = (int32_t)self.origin.at[k] - 2;
        self.path.high[k] = (int32_t)self.origin.at[k] + 2;
    }
    (self.direction > 0 ? self.path.high : self.path.low)[self.axis] = self.direction * (int32_t)FR_GRID_REACH;

    int winding = 0;
    fr_search search;
    fr_search_begin(&search, snapped->solid->nodes.items, root, is_on_path, &self);
    for (const fr_bvh_node *leaf; (leaf = fr_search_next(&search, is_on_path, &self));) {
        for (uint32_t t = leaf->first; t < leaf->first + leaf->count; t++) {
            const uint32_t *points = snapped->solid->triangles.items[t].points;
            const fr_point *corners[3] = {&snapped->points[points[0]], &snapped->points[points[1]],
                                          &snapped->points[points[2]]};
            winding +=
                passes_by(&self, corners) ? 0 : fr_ray_crossing(corners, self.axis, self.direction, start_side, &self);
        }
    }
    return winding;
}

uint32_t fr_vertex_beyond(const fr_outline *outline, const fr_grid_box *box)
{
    const double *columns[3] = {outline->cell->x, outline->cell->y, outline->cell->z};
    for (int k = 2; k >= 0; k--) {
        double low = box->low[k] - 1, high = box->high[k] + 1;
        if (outline->bounds.low.at[k] < low - 1 || outline->bounds.high.at[k] > high + 1)
            for (uint32_t v = 0; v < outline->cell->vertices.count; v++)
                if (columns[k][v] < low || columns[k][v] > high)
                    return v;
    }
    return FR_NONE;
}

fr_spot fr_winding_somewhere(const fr_snapped *snapped, uint32_t root, fr_outline *outline)
{
    uint32_t beyond = fr_vertex_beyond(outline, &snapped->boxes[root]);
    if (beyond != FR_NONE)
        return (fr_spot){beyond, FR_NONE, 0};
    for (uint32_t v = 0; snapped->occupancy && v < outline->cell->vertices.count; v++) {
        fr_vec3 steps = fr_frame_apply(&snapped->grid->back, fr_cell_position(outline->cell, v));
        int depth = fr_occupancy_winding(snapped->occupancy, steps);
        if (depth != FR_OCCUPANCY_UNKNOWN)
            return (fr_spot){v, FR_NONE, depth};
    }
    /* No cap edge runs along the rim of the last face, so there the cap's depth is the rim's. */
    fr_outline_trace(outline);
    uint32_t edge = outline->faces.items[outline->faces.count - 1].first;
    return (fr_spot){outline->edges.items[edge].corner, edge, winding_at_edge(snapped, root, outline, edge)};
}
