/* Finds out whether a body meets a cell in the simplest way: in a few triangles, each of which passes clean through the
 * cell and takes some corners off. Ties and nearly coplanar faces are left to the general clipper. */
#ifndef FR_CLIP_SECTION_H
#define FR_CLIP_SECTION_H

#include "cell/outline.h"
#include "clip/assemble.h"
#include "clip/snapped.h"

#define FR_MOST_SECTIONS 4
#define FR_MOST_SECTION_VERTICES 64 /* Of the cell. */
#define FR_CLEAR_BOXES 8

typedef struct fr_section {
    const fr_triangle *triangle;
    fr_vec3 corners[3], normal; /* On the grid. */
    double margin;              /* Heights over the plane that are smaller than this decide nothing. */
    uint64_t taken;             /* A bit for each vertex that it takes off. No other section takes those. */
} fr_section;

typedef struct fr_sections {
    fr_section items[FR_MOST_SECTIONS + 1]; /* With room to try one more. */
    uint32_t count;
    uint64_t taken;    /* By any. */
    bool is_box_clear; /* Whether the body's surface misses even the box around the cell. */
} fr_sections;

/* A box that a body's surface misses. Two that meet lie equally deep in it. */
typedef struct fr_clear_box {
    fr_grid_box box;
    uint32_t root;
    int depth;
} fr_clear_box;

/* The latest few of `count`. They spare rays, and change no answer. */
typedef struct fr_clear_boxes {
    fr_clear_box items[FR_CLEAR_BOXES];
    size_t count;
} fr_clear_boxes;

/* False if the body meets the cell in any other way. `reach` is that of fr_coplanar. There may be no sections, and they
 * may yet cross each other. */
bool fr_sections_find(fr_sections *sections, const fr_snapped *snapped, uint32_t root, const fr_outline *outline,
                      double reach);

/* How many times the body covers what the sections leave of the cell. */
fr_status fr_sections_depth(const fr_sections *sections, const fr_snapped *snapped, uint32_t root, fr_outline *outline,
                            fr_clear_boxes *known, int *depth);

static inline double fr_section_height(const fr_section *section, fr_vec3 position)
{
    return fr_vec3_dot(section->normal, fr_vec3_sub(position, section->corners[0]));
}

/* Fills in all of `fragment` but its cell, in `arena`, and adds to the assembler's sum of areas. It leaves the fragment
 * without triangles if sections cross, two points round to one, or the piece is dust: those need the draft. */
fr_status fr_convex_make(fr_assembler *assembler, const fr_snapped *snapped, fr_outline *outline,
                         const fr_sections *sections, fr_arena *arena, fr_fragment *fragment);

#endif
