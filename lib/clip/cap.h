/* Closes the clipped surface with caps on the cell's faces.
 *
 * An edge of the surface that lies on a face is, reversed, an edge of that face's cap. The rest of a cap's boundary
 * runs along the face's rim, as many times over as the body covers it there. That depth changes only where cap edges
 * arrive or leave, so it spreads over the whole cell from one known spot. */
#ifndef FR_CLIP_CAP_H
#define FR_CLIP_CAP_H

#include "cell/outline.h"
#include "clip/fan.h"
#include "clip/snapped.h"
#include "geometry/sweep.h"

/* A vertex of the draft, and the first three faces of the cell that it lies on, in rising order. */
typedef struct fr_contact {
    uint32_t vertex;
    uint32_t faces[3], face_count;
} fr_contact;

typedef struct fr_cap_edge {
    fr_directed_edge ends;
    uint32_t earlier; /* On the same face, or FR_NONE. */
} fr_cap_edge;

typedef struct fr_cap_face {
    uint32_t latest_edge; /* Or FR_NONE. */
    int depth;            /* Just after the start of its first edge. */
    bool is_touched;      /* Whether it has a cap edge or a stop. */
} fr_cap_face;

/* A vertex where plain edges pass from one face to another. */
typedef struct fr_cap_turn {
    uint32_t vertex, before, after;
} fr_cap_turn;

typedef struct fr_rim fr_rim;
typedef struct fr_rim_stop fr_rim_stop;

/* Zero it and set the first three members and the sweep's; it can then be used any number of times. */
typedef struct fr_caps {
    const fr_snapped *snapped;
    fr_outline *outline;
    fr_draft *draft;
    fr_sweep sweep;
    fr_fan fan;
    FR_LIST(fr_cap_edge) edges;
    FR_LIST(fr_cap_face) faces;
    FR_LIST(fr_cap_turn) turns;
    FR_LIST(fr_rim) rims; /* For each edge of the outline, or none until they are needed. */
    FR_LIST(fr_rim_stop) stops;
    FR_LIST(uint32_t) corner_vertices;
    FR_LIST(uint32_t) pending;
    FR_LIST(fr_directed_edge) boundary;
} fr_caps;

/* Starts on another body, or another cell. */
fr_status fr_caps_begin(fr_caps *caps);

/* Sets the vertex of a contact with three faces, which is a corner of the cell. The draft must have room for it. */
fr_status fr_caps_meet_corner(fr_caps *caps, fr_contact *contact);

/* Notes an edge of the surface that lies on `face`. One along the cell's edge goes to the lower-numbered face. */
fr_status fr_caps_add_edge(fr_caps *caps, uint32_t face, const fr_contact *from, const fr_contact *to);

/* The same in steps, for many edges without ties. This makes room for `count` more and as many turns. */
fr_status fr_caps_reserve(fr_caps *caps, size_t count);

/* Adds an edge to the boundary of a face's cap. */
static inline void fr_caps_chain(fr_caps *caps, uint32_t face, fr_directed_edge ends)
{
    caps->edges.items[caps->edges.count] = (fr_cap_edge){ends, caps->faces.items[face].latest_edge};
    caps->faces.items[face].latest_edge = (uint32_t)caps->edges.count++;
}

static inline void fr_caps_add_plain_edge(fr_caps *caps, uint32_t face, uint32_t from, uint32_t to)
{
    fr_caps_chain(caps, face, (fr_directed_edge){to, from});
    caps->faces.items[face].is_touched = true;
}

static inline void fr_caps_add_turn(fr_caps *caps, uint32_t vertex, uint32_t before, uint32_t after)
{
    caps->turns.items[caps->turns.count++] = (fr_cap_turn){vertex, before, after};
}

/* The draft's vertex at a corner of the cell. The draft must have room for it. */
static inline uint32_t fr_caps_add_corner(fr_caps *caps, uint32_t corner)
{
    fr_vec3 position = fr_cell_position(caps->outline->cell, corner);
    return fr_draft_vertex_at(caps->draft, position, fr_frame_apply(&caps->snapped->grid->back, position));
}

/* A spot on a cell, and how many times a body covers it. It lies in the face of `edge`, beside the edge and infinitely
 * near its start. Where the body's own surface lies in that face, the surface is what closes the fragment, so the spot
 * is not covered. */
typedef struct fr_spot {
    uint32_t corner; /* Where the edge starts. */
    uint32_t edge;   /* FR_NONE if the surface is far away, so that any edge from the corner will do. */
    int depth;
} fr_spot;

/* Adds the caps to the draft. */
fr_status fr_caps_close(fr_caps *caps, fr_spot known);

/* Makes the face of a fragment that lies in a wall, as yet without triangles. */
static inline void fr_cut_face_begin(fr_face *face, const fr_grid *grid, const fr_plane *wall)
{
    fr_vec3 normal = fr_grid_normal_to_world(grid, wall->normal);
    face->first = face->count = 0;
    face->material = FR_MATERIAL_INTERIOR;
    face->neighbour = wall->neighbour;
    face->normal[0] = (float)normal.x;
    face->normal[1] = (float)normal.y;
    face->normal[2] = (float)normal.z;
}

/* A vertex that is plainly outside a box, or FR_NONE. */
uint32_t fr_vertex_beyond(const fr_outline *outline, const fr_grid_box *box);

/* Picks a spot on a cell whose faces are listed. */
fr_spot fr_winding_somewhere(const fr_snapped *snapped, uint32_t root, fr_outline *outline);

#endif
