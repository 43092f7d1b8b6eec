#include "clip/clip.h"

#include <string.h>

#include "base/parallel.h"
#include "boolean/overlaps.h"
#include "clip/cap.h"
#include "clip/check.h"
#include "clip/join.h"
#include "clip/section.h"
#include "clip/surface.h"
#include "clip/swept_box.h"
#include "clip/wide_nodes.h"

/* Where a cell's fragments wait until all cells are done. */
typedef struct cell_output {
    uint32_t lane, first, count;
    double dust_volume, gap_volume, area; /* In lattice steps. */
} cell_output;

/* All that one thread needs. It points into itself, so it never moves. */
typedef struct clipper {
    fr_arena scratch, kept;
    fr_arena *target; /* Where the pieces go. */
    fr_cell cell;
    fr_outline outline;
    fr_clear_boxes clear_boxes;
    fr_caps caps;
    fr_surface surface;
    fr_assembler assembler;
    fr_joiner joiner;
    FR_LIST(uint32_t) faces; /* For each level of the BVH, the faces that are still undecided. */
    fr_fragment_list fragments;
    uint32_t number;        /* Of the current cell. */
    fr_grid_box reach;      /* The cell's box, with the margin. */
    fr_cell_measures whole; /* Of the current cell before its walls moved in, with a gap. */
    double depth;           /* The furthest that they moved, in world units. */
    size_t cell_count;
    bool split;
} clipper;

typedef struct clip_job {
    const fr_cells *cells;
    fr_snapped snapped;
    bool split;
    clipper *clippers;
    cell_output *outputs; /* In the order of cutting. */
    uint32_t *turns;      /* Where each cell is in that order, or FR_NONE. */
    fr_watcher *watcher;  /* If it has begun. */
    fr_ledger ledger;
    bool bodies_touch;
} clip_job;

/* Copies to `left` the faces that may cut a box, and counts them. False if the box is outside the cell. */
static bool narrow_faces(const clipper *self, const fr_grid_box *box, const uint32_t *faces, size_t *count,
                         uint32_t *left)
{
    const fr_outline *outline = &self->outline;
    fr_vec3 middle, half;
    double margin = self->surface.culler.margin;
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        middle.at[k] = 0.5 * (box->low[k] + box->high[k]);
        half.at[k] = 0.5 * (box->high[k] - box->low[k]) + margin;
    }
    size_t kept = 0;
    for (size_t i = 0; i < *count; i++) {
        const fr_plane *plane = &outline->faces.items[faces[i]].plane;
        double height = fr_vec3_dot(plane->normal, middle) - plane->offset;
        double spread =
            fabs(plane->normal.x) * half.x + fabs(plane->normal.y) * half.y + fabs(plane->normal.z) * half.z;
        if (height > spread)
            return false;
        left[kept] = faces[i];
        kept += height >= -spread;
    }
    *count = kept;
    return true;
}

static fr_status note_body(clipper *self, uint32_t root)
{
    fr_joiner *joiner = &self->joiner;
    const fr_solid *solid = self->assembler.solid;
    const fr_body *body = &solid->bodies.items[solid->nodes.items[root].body];
    while (joiner->bodies.count < joiner->pieces.count) {
        joiner->pieces.items[joiner->bodies.count].group = body->group;
        if (!fr_list_push(&self->scratch, &joiner->bodies, body->is_disjoint ? FR_NONE : root))
            return FR_ERR_MEMORY;
    }
    return FR_OK;
}

static fr_status make_convex(clipper *self, uint32_t root, const fr_sections *sections, bool *done)
{
    fr_fragment piece;
    FR_TRY(fr_convex_make(&self->assembler, self->caps.snapped, &self->outline, sections, self->target, &piece));
    piece.cell = self->number;
    *done = piece.triangle_count > 0;
    if (*done && !fr_list_push(&self->scratch, &self->joiner.pieces, piece))
        return FR_ERR_MEMORY;
    return note_body(self, root);
}

/* Where cells outnumber triangles, most lie within a body or have corners taken off by a few flat sides of it. */
static fr_status try_sections(clipper *self, uint32_t root, bool *done)
{
    const fr_snapped *snapped = self->caps.snapped;
    fr_sections sections;
    if (snapped->solid->triangles.count > self->cell_count ||
        !fr_sections_find(&sections, snapped, root, &self->outline, self->surface.coplanar.reach))
        return FR_OK;
    int depth;
    FR_TRY(fr_sections_depth(&sections, snapped, root, &self->outline, &self->clear_boxes, &depth));
    *done = depth == 0 && sections.count == 0;
    return depth == 1 ? make_convex(self, root, &sections, done) : FR_OK;
}

static fr_status finish_body(clipper *self, uint32_t root)
{
    static const fr_sections none = {0};
    fr_spot known = fr_winding_somewhere(self->caps.snapped, root, &self->outline);
    bool done = false;
    if (known.depth == 1 && self->assembler.draft.vertices.count == 0)
        FR_TRY(make_convex(self, root, &none, &done));
    if (done)
        return FR_OK;
    FR_TRY(fr_caps_close(&self->caps, known));
    bool meets_surface = self->assembler.draft.shaded.count > 0;
    FR_TRY(fr_assemble(&self->assembler, meets_surface, self->number, self->target, &self->joiner.pieces));
    return note_body(self, root);
}

/* Bodies may overlap, and caps through overlapping shells would fold, so each body is clipped by itself. */
static fr_status visit(clipper *self, uint32_t index, uint32_t *faces, size_t face_count, bool in_body)
{
    const fr_snapped *snapped = self->caps.snapped;
    const fr_bvh_node *node = &snapped->solid->nodes.items[index];
    uint32_t *left = faces + face_count;
    const fr_grid_box *box = &snapped->boxes[index];
    const fr_swept_box *swept = fr_swept_box_of(snapped, index);
    if (!fr_grid_boxes_meet(box, &self->reach))
        return FR_OK;
    /* This also drops the walls of the grid's box, which are too near a solid's flat sides for the culler to tell. */
    if (!narrow_faces(self, box, faces, &face_count, left))
        return FR_OK;
    if (swept && !fr_swept_box_narrow_faces(swept, self->surface.culler.margin, &self->outline, left, &face_count))
        return FR_OK;
    bool is_root = !in_body && node->body != FR_NONE;
    if (is_root) {
        bool done = false;
        FR_TRY(index ? try_sections(self, index, &done) : FR_OK);
        if (done)
            return FR_OK;
        FR_TRY(fr_skin_begin_body(&self->surface.skin));
    }
    if (node->body != FR_NONE && (fr_can_cull(snapped, index, face_count) || !node->second)) {
        FR_TRY(fr_surface_add(&self->surface, index, left, face_count));
    } else {
        FR_TRY(visit(self, index + 1, left, face_count, node->body != FR_NONE));
        FR_TRY(visit(self, node->second, left, face_count, node->body != FR_NONE));
    }
    return is_root ? finish_body(self, index) : FR_OK;
}

static fr_status clip_built_cell(clipper *self)
{
    self->surface.coplanar.found = false;
    self->joiner.pieces.count = self->joiner.bodies.count = 0;
    self->assembler.found.dust_volume = self->assembler.found.area = 0;
    if (self->cell.vertices.count == 0)
        return FR_OK;
    fr_outline_begin(&self->outline, &self->cell);
    /* A lone body is tried before the faces are listed, which most of its cells then do without. */
    bool done = false;
    if (self->assembler.solid->nodes.items[0].body != FR_NONE)
        FR_TRY(try_sections(self, 0, &done));
    if (done)
        return FR_OK;
    FR_TRY(fr_outline_list(&self->outline));
    FR_TRY(fr_surface_begin(&self->surface));
    size_t face_count = self->outline.faces.count;
    if (!fr_list_reserve(&self->scratch, &self->faces, face_count * (FR_BVH_MOST_DEPTH + 2)))
        return FR_ERR_MEMORY;
    for (uint32_t f = 0; f < face_count; f++)
        self->faces.items[f] = f;
    self->reach = fr_grid_box_around(&self->outline.bounds, self->surface.culler.margin);
    return visit(self, 0, self->faces.items, face_count, false);
}

static fr_status clip_past_coplanar_faces(clipper *self, const fr_cells *cells, fr_arena *target)
{
    self->target = target;
    FR_TRY(clip_built_cell(self));
    if (self->surface.coplanar.found && !cells->has_fixed_walls) {
        FR_TRY(fr_coplanar_move_walls(&self->surface.coplanar, &self->outline, &cells->grid.bounds, &self->cell));
        FR_TRY(clip_built_cell(self));
    }
    return FR_OK;
}

static bool has_cut_toward(const fr_fragment_list *pieces, uint32_t neighbour)
{
    for (size_t i = 0; i < pieces->count && neighbour != FR_NONE; i++)
        for (uint32_t f = 0; f < pieces->items[i].face_count; f++)
            if (pieces->items[i].faces[f].neighbour == neighbour)
                return true;
    return false;
}

/* In lattice steps, with the cell's dust. */
static double volume_of(const clipper *self, const fr_fragment *pieces, size_t count)
{
    double volume = 0, step = self->assembler.solid->lattice.step;
    for (size_t i = 0; i < count; i++)
        volume += pieces[i].volume;
    return volume / (step * step * step) + self->assembler.found.dust_volume;
}

static fr_plane moved_in(clipper *self, const fr_cells *cells, fr_plane wall)
{
    double depth = cells->retreat(cells->retreat_user, self->number, wall.neighbour);
    self->depth = fr_max(self->depth, depth);
    /* The bound is beyond the whole grid, and keeps the offset a whole number that a double holds. */
    wall.offset = fr_max(wall.offset - floor(depth * fr_grid_slope(&cells->grid, wall.normal) + 0.5), -0x1p52);
    return wall;
}

/* Moves in those walls that cut the solid. One that only lies along its surface stays, or the surface would go. */
static fr_status draw_back(clipper *self, const fr_cells *cells, fr_arena *trial)
{
    FR_TRY(clip_past_coplanar_faces(self, cells, trial));
    self->whole = (fr_cell_measures){volume_of(self, self->joiner.pieces.items, self->joiner.pieces.count),
                                     self->assembler.found.area};
    self->depth = 0;
    if (self->cell.vertices.count == 0)
        return FR_OK;
    FR_TRY(fr_outline_list(&self->outline));
    FR_TRY(fr_cell_reset(&self->cell, &cells->grid.bounds));
    for (size_t f = 0; f < self->outline.faces.count && self->cell.vertices.count; f++) {
        fr_plane wall = self->outline.faces.items[f].plane;
        if (has_cut_toward(&self->joiner.pieces, wall.neighbour))
            wall = moved_in(self, cells, wall);
        FR_TRY(fr_cell_cut(&self->cell, &wall));
    }
    fr_plane crack;
    if (!self->cell.vertices.count || !cells->find_crack || !cells->find_crack(cells->maker, self->number, &crack))
        return FR_OK;
    fr_plane moved = moved_in(self, cells, crack);
    return moved.offset < crack.offset ? fr_cell_cut(&self->cell, &moved) : FR_OK;
}

static fr_status clip_cell(clipper *self, const fr_cells *cells)
{
    FR_TRY(fr_cell_reset(&self->cell, &cells->grid.bounds));
    FR_TRY(cells->build(cells->maker, self->number, &self->cell));
    if (cells->retreat) {
        fr_arena trial = fr_arena_make(self->scratch.context);
        fr_status status = draw_back(self, cells, &trial);
        fr_arena_release(&trial);
        FR_TRY(status);
    }
    FR_TRY(clip_past_coplanar_faces(self, cells, &self->kept));
    return fr_joiner_finish(&self->joiner, &self->assembler, self->split, &self->kept, &self->fragments);
}

/* Checks and records the volume that the gap took from the cell. The first `known` fragments are of earlier cells. */
static fr_status account_for_gap(const clipper *self, const fr_snapped *snapped, size_t known, cell_output *output)
{
    const fr_fragment *kept = output->count ? self->fragments.items + known : NULL;
    double volume = volume_of(self, kept, output->count);
    output->gap_volume = self->whole.volume - volume;
    output->area = fr_max(output->area, self->whole.area);
    return fr_check_gap(self->scratch.context, self->whole, kept, output->count, volume,
                        self->depth / snapped->solid->lattice.step, 8 * (1 + snapped->error + snapped->rounding));
}

static fr_status clip_range(void *argument, size_t first, size_t end, unsigned lane)
{
    clip_job *job = argument;
    clipper *self = &job->clippers[lane];
    fr_island_set *found = &self->assembler.found;
    for (size_t i = first; i < end; i++) {
        size_t known = self->fragments.count;
        self->number = job->cells->order ? job->cells->order[i] : (uint32_t)i;
        FR_TRY(clip_cell(self, job->cells));
        for (size_t f = known; f < self->fragments.count; f++) {
            self->fragments.items[f].turn = (uint32_t)i;
            FR_TRY(fr_check_closed(self->scratch.context, &self->fragments.items[f]));
        }
        job->outputs[i] = (cell_output){
            lane, (uint32_t)known, (uint32_t)(self->fragments.count - known), found->dust_volume, 0, found->area};
        if (job->cells->retreat)
            FR_TRY(account_for_gap(self, &job->snapped, known, &job->outputs[i]));
    }
    if (job->watcher)
        job->watcher->see(job->watcher, first, end, &self->fragments, job->outputs[first].first);
    return FR_OK;
}

static void set_up_clipper(clipper *self, fr_context *context, const clip_job *job)
{
    const fr_grid *grid = &job->cells->grid;
    self->scratch = self->kept = fr_arena_make(context);
    self->split = job->split;
    self->cell_count = job->cells->count;
    self->cell.arena = self->joiner.touch_test.arena = self->assembler.draft.arena = &self->scratch;
    self->assembler.solid = job->snapped.solid;
    self->assembler.dust = fr_max(1, 2 * grid->unit);
    self->caps.snapped = &job->snapped;
    self->caps.outline = &self->outline;
    self->caps.draft = &self->assembler.draft;
    self->caps.sweep.arena = &self->scratch;
    self->caps.sweep.expects_crossings = job->snapped.solid->was_arranged;
    self->caps.sweep.sliver = fr_max(2, 2 / grid->unit);
    self->joiner.touch_test.reach = 2 * job->snapped.rounding;
    self->surface.skin.caps = &self->caps;
    self->surface.coplanar.reach = fr_max(2, job->snapped.rounding / grid->unit);
    /* The margin leaves every tie and nearly coplanar face to the exact tests. */
    self->surface.culler =
        (fr_culler){.snapped = &job->snapped, .outline = &self->outline, .margin = self->surface.coplanar.reach + 1};
}

static fr_status gather(fr_arena *arena, clip_job *job, fr_fragment_list *fragments)
{
    const fr_solid *solid = job->snapped.solid;
    size_t total = fragments->count;
    for (unsigned lane = 0; lane < fr_parallel_lanes(arena->context); lane++)
        total += job->clippers[lane].fragments.count;
    if (!fr_list_reserve(arena, fragments, total))
        return FR_ERR_MEMORY;
    double step = solid->lattice.step, volume = 0, dust = 0, gaps = 0, area = 0;
    memset(job->turns, 0xff, job->cells->number_count * sizeof *job->turns);
    for (uint32_t i = 0; i < job->cells->count; i++)
        job->turns[job->cells->order ? job->cells->order[i] : i] = i;
    for (const uint32_t *turn = job->turns; turn < job->turns + job->cells->number_count; turn++) {
        if (*turn == FR_NONE)
            continue;
        const cell_output *output = &job->outputs[*turn];
        for (uint32_t i = 0; i < output->count; i++) {
            const fr_fragment *fragment = &job->clippers[output->lane].fragments.items[output->first + i];
            fragments->items[fragments->count++] = *fragment;
            volume += fragment->volume;
        }
        dust += output->dust_volume * step * step * step;
        gaps += output->gap_volume * step * step * step;
        area += output->area * step * step;
    }
    /* Rounding moves the outer surface. It moves both sides of a cut alike, but they may be triangulated apart. */
    double slack = (2 * solid->area + area / 8) * (1 + job->snapped.error + job->snapped.rounding) * step;
    /* Gaps add volume only where they take from a lobe that is inside out. */
    job->ledger = (fr_ledger){dust + (fr_overlaps_are_resolved(solid) ? fr_max(gaps, 0) : gaps), slack};
    return fr_check_volume(arena->context, volume, solid->volume - job->ledger.removed, slack);
}

static fr_status run_job(fr_arena *arena, fr_arena *scratch, const fr_solid *solid, clip_job *job,
                         fr_fragment_list *fragments)
{
    fr_context *context = arena->context;
    double until = context->progress_to;
    context->progress_to = context->progress_from;
    FR_TRY(fr_snapped_make(&job->snapped, scratch, solid, job->cells));
    FR_TRY(fr_swept_boxes_make(&job->snapped, scratch, job->cells->count));
    FR_TRY(fr_wide_nodes_make(&job->snapped, scratch, job->cells->count));
    fr_context_phase(context, until);

    job->outputs = fr_arena_array(scratch, job->cells->count, sizeof *job->outputs);
    job->turns = fr_arena_array(scratch, job->cells->number_count, sizeof *job->turns);
    job->clippers = fr_arena_zeroed(scratch, fr_parallel_lanes(context), sizeof *job->clippers);
    if (!job->outputs || !job->turns || !job->clippers)
        return FR_ERR_MEMORY;
    for (unsigned lane = 0; lane < fr_parallel_lanes(context); lane++)
        set_up_clipper(&job->clippers[lane], context, job);

    /* A cell costs about as much as 64 triangles. */
    size_t grain = 1 + 2048 / (64 + solid->triangles.count / (job->cells->count + 1));
    fr_watcher *watcher = job->cells->watcher;
    job->watcher = watcher && watcher->begin(watcher, job->cells->count) ? watcher : NULL;
    fr_status status = fr_parallel_for(context, job->cells->count, grain, clip_range, job);
    if (status == FR_OK)
        status = gather(arena, job, fragments);
    if (job->watcher)
        job->watcher->end(job->watcher);
    for (unsigned lane = 0; lane < fr_parallel_lanes(context); lane++) {
        job->bodies_touch |= job->clippers[lane].joiner.touched;
        fr_arena_adopt(arena, &job->clippers[lane].kept);
        fr_arena_release(&job->clippers[lane].scratch);
    }
    return status;
}

fr_status fr_clip(fr_arena *arena, const fr_solid *solid, const fr_cells *cells, bool split,
                  fr_fragment_list *fragments, fr_ledger *ledger, bool *bodies_touch)
{
    fr_arena scratch = fr_arena_make(arena->context);
    clip_job job = {.cells = cells, .split = split};
    fr_status status = run_job(arena, &scratch, solid, &job, fragments);
    fr_arena_release(&scratch);
    *ledger = job.ledger;
    *bodies_touch = job.bodies_touch;
    return status;
}
