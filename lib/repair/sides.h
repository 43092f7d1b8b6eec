/* The looks of faces that coincide. A look is a material and the attributes at three corners. Repair keeps one face in
 * each place, and remembers the side that it drops, since a later stage may turn the face or give it a back. */
#ifndef FR_REPAIR_SIDES_H
#define FR_REPAIR_SIDES_H

#include "repair/repair.h"

/* Before the solid has normals: `kept` and `dropped` are triangles with the same points that face the same way. The
 * more opaque look goes to `kept`. */
fr_status fr_sides_merge(fr_repairer *work, uint32_t kept, uint32_t dropped);

/* Before the solid has normals: records that `back` has the points of `front` and faces the other way. Of a wall both
 * sides stay in the solid; otherwise the caller drops the back. */
fr_status fr_sides_record(fr_repairer *work, fr_triangle front, fr_triangle back, bool is_wall);

/* Notes a material for the warning of fr_sides_warn. */
fr_status fr_sides_lose(fr_repairer *work, uint32_t material);

/* Whether the model had a face back to back with this one. */
bool fr_sides_has_back(const fr_repairer *work, const fr_triangle *triangle);

/* The same, and whether that face looked different. */
bool fr_sides_has_own_back(const fr_repairer *work, const fr_triangle *triangle);

/* Gives each face that has been turned over the look of the side that now shows. */
fr_status fr_sides_follow_flips(fr_repairer *work);

/* `back` is a triangle of the solid that was made behind `front`, with the corners in reverse order. Gives it the look
 * of the front's other side, if that has one of its own. */
fr_status fr_sides_paint_back(fr_repairer *work, uint32_t front, uint32_t back, bool *is_painted);

/* Takes closed shells, and drops those that are only the inner side of others. */
fr_status fr_linings_drop(fr_repairer *work, fr_arena *scratch);

/* Takes shells that are turned outward. Gives each face its last look. */
fr_status fr_sides_settle(fr_repairer *work);

/* Once overlaps are resolved, names the materials of the faces whose look is lost. */
fr_status fr_sides_warn(fr_repairer *work);

#endif
