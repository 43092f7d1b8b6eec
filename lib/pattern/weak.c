/* Pieces that part first at necks, legs and handles.
 *
 * A fine cut is surveyed for regions that meet at necks (necks.h), and then thrown away. The real cut has few cells:
 * one for each piece, spread through the regions; a pair mirrored in the plane of each neck, whose wall is one flat
 * snap; and guards, added wherever a point of the survey would still fall to another region (Hart's condensed nearest
 * neighbour rule, 1968). Pairs and guards belong to the nearest piece of their region. */
#include <string.h>

#include "base/random.h"
#include "cell/voronoi.h"
#include "clip/clip.h"
#include "pattern/necks.h"
#include "pattern/thin.h"
#include "shape/bonds.h"

#define MOST_SURVEYED_PIECES 256 /* More are about as fine as the survey, and part the thin places anyway. */
#define SURVEY_CELLS 700
#define MOST_SURVEY_NODES 8000 /* Only a mesh of very many parts has more. It is not searched. */
#define MOST_PROBES_IN_NODE 48
#define MOST_GUARDS 1500
#define LEAST_SHARE 0.02       /* Of the surface, on each side of a neck, */
#define LEAST_PIECE_SHARE 0.12 /* or this share of the mean piece if that is less. */
#define LEAST_FLATNESS 0.45    /* Of a snap: the area seen along its normal, over that of its walls in the survey. */
#define RELAX_ROUNDS 3

/* A plane between two regions. The normal points from the first to the second. */
typedef struct snap {
    uint32_t regions[2];
    fr_vec3 center, normal;
    double radius, least_offset;
} snap;

/* A point of the solid that must fall to its region. */
typedef struct probe {
    fr_vec3 at;
    uint32_t region, snap; /* `snap` is FR_NONE unless one is near. */
    uint32_t owner;        /* The region of the nearest site. */
    double squared_distance;
    bool is_spent;
} probe;

typedef struct planner {
    const fr_setting *setting;
    fr_arena *arena, *scratch; /* For the sites and their pieces, and for all else. */
    fr_survey survey;
    FR_LIST(snap) snaps;
    FR_LIST(probe) probes;
    uint32_t *node_snaps; /* The snap that each node touches, or FR_NONE. */
    uint32_t piece_count; /* The first so many sites are the pieces' own. */
    uint32_t piece_regions[MOST_SURVEYED_PIECES];
    fr_vec3_list sites;
    FR_LIST(uint32_t) pieces;
} planner;

static double squared_distance(fr_vec3 a, fr_vec3 b)
{
    fr_vec3 offset = fr_vec3_sub(a, b);
    return fr_vec3_dot(offset, offset);
}

static fr_status make_diagram(fr_arena *arena, const fr_solid *solid, const fr_vec3_list *sites, fr_cells *cells)
{
    fr_voronoi_input input = {.sites = sites->items, .count = sites->count, .frame = fr_frame_identity()};
    return fr_voronoi_make(arena, solid, &input, cells);
}

static fr_status cut_finely(planner *self)
{
    const fr_solid *solid = self->setting->solid;
    fr_survey *survey = &self->survey;
    fr_vec3_list sites = {0};
    fr_cells cells;
    fr_ledger ledger;
    bool bodies_touch;
    FR_TRY(fr_thin_sites_draw(self->scratch, solid, (uint64_t)self->setting->options->seed, SURVEY_CELLS, &sites));
    FR_TRY(make_diagram(self->scratch, solid, &sites, &cells));
    FR_TRY(fr_clip(self->scratch, solid, &cells, true, &survey->fragments, &ledger, &bodies_touch));
    FR_TRY(fr_fragments_link(self->scratch, &survey->fragments, cells.number_count));
    return fr_bonds_find(self->scratch, &solid->lattice, &survey->fragments, &survey->bonds);
}

/* ---- The pieces' own sites ---- */

static uint32_t nearest_piece(const planner *self, uint32_t region, fr_vec3 at)
{
    uint32_t nearest = 0;
    double least = INFINITY;
    for (uint32_t p = 0; p < self->piece_count; p++)
        if (self->piece_regions[p] == region && squared_distance(self->sites.items[p], at) < least) {
            least = squared_distance(self->sites.items[p], at);
            nearest = p;
        }
    return nearest;
}

/* Each region gets a piece, and each further piece goes to the region where it costs least: the one with most surface
 * for the square of its thickness and its number of pieces. A piece with over half the volume is divided first. No
 * region gets more pieces than it has nodes, while another has room. */
static void share_pieces(planner *self)
{
    const fr_survey *survey = &self->survey;
    struct {
        double volume, surface, nodes, pieces, claim;
    } regions[MOST_SURVEYED_PIECES] = {0};
    for (const fr_node *node = survey->nodes; node < survey->nodes + survey->node_count; node++)
        if (node->region != FR_NONE) {
            regions[node->region].volume += node->volume;
            regions[node->region].surface += node->surface;
            regions[node->region].nodes++;
        }
    for (uint32_t p = 0; p < self->piece_count; p++) {
        uint32_t best = p < survey->region_count ? p : 0;
        for (uint32_t r = 0; p >= survey->region_count && r < survey->region_count; r++)
            best = regions[r].claim > regions[best].claim ? r : best;
        self->piece_regions[p] = best;
        double surface = regions[best].surface, thinness = surface / regions[best].volume;
        double pieces = ++regions[best].pieces;
        bool is_bulk = regions[best].volume / pieces > self->setting->solid->volume / 2;
        double claim = is_bulk ? INFINITY : surface * thinness * thinness / pieces;
        regions[best].claim = pieces < regions[best].nodes ? claim : 0;
    }
}

/* One round of Lloyd's method, within each region. */
static void relax_pieces(planner *self)
{
    fr_vec3 sums[MOST_SURVEYED_PIECES] = {0};
    double volumes[MOST_SURVEYED_PIECES] = {0};
    for (uint32_t n = 0; n < self->survey.node_count; n++) {
        const fr_node *node = &self->survey.nodes[n];
        if (node->region == FR_NONE)
            continue;
        uint32_t p = nearest_piece(self, node->region, node->center);
        sums[p] = fr_vec3_step(sums[p], node->center, node->volume);
        volumes[p] += node->volume;
    }
    for (uint32_t p = 0; p < self->piece_count; p++)
        if (volumes[p] > 0)
            self->sites.items[p] = fr_vec3_scale(sums[p], 1 / volumes[p]);
}

static fr_status place_pieces(planner *self)
{
    const fr_survey *survey = &self->survey;
    double *sums = fr_arena_array(self->scratch, survey->node_count, sizeof *sums);
    bool *is_taken = fr_arena_zeroed(self->scratch, survey->node_count, sizeof *is_taken);
    if (!sums || !is_taken)
        return FR_ERR_MEMORY;
    share_pieces(self);
    fr_random random = fr_random_make((uint64_t)self->setting->options->seed, "weak", 0);
    for (uint32_t p = 0; p < self->piece_count; p++) {
        double sum = 0;
        for (uint32_t n = 0; n < survey->node_count; n++)
            sums[n] = sum +=
                survey->nodes[n].region == self->piece_regions[p] && !is_taken[n] ? survey->nodes[n].volume : 0;
        size_t picked = fr_random_pick(&random, sums, survey->node_count);
        is_taken[picked] = true;
        if (!fr_list_push(self->arena, &self->sites, survey->nodes[picked].center) ||
            !fr_list_push(self->arena, &self->pieces, p))
            return FR_ERR_MEMORY;
    }
    for (int round = 0; round < RELAX_ROUNDS; round++)
        relax_pieces(self);
    return FR_OK;
}

/* ---- Snaps ---- */

/* Lists the connected bonds that lie between the same two regions as `patch[0]`. Returns how many there are. */
static uint32_t gather_patch(const fr_survey *survey, uint32_t *patch, bool *is_seen)
{
    const fr_bond *bonds = survey->bonds.items;
    uint32_t count = 1;
    is_seen[patch[0]] = true;
    for (uint32_t i = 0; i < 2 * count; i++) {
        const fr_bond *bond = &bonds[patch[i / 2]];
        const fr_node *node = &survey->nodes[i % 2 ? bond->a : bond->b];
        uint32_t across = survey->nodes[i % 2 ? bond->b : bond->a].region;
        for (const fr_link *link = node->links; link < node->links_end; link++)
            if (survey->nodes[link->node].region == across && !is_seen[link->bond])
                is_seen[patch[count++] = link->bond] = true;
    }
    return count;
}

/* Fits a plane to a patch of bonds. False if it is far from flat. */
static bool fit_snap(const fr_survey *survey, const uint32_t *patch, uint32_t count, snap *out)
{
    const fr_bond *bonds = survey->bonds.items;
    *out = (snap){.regions = {survey->nodes[bonds[*patch].a].region, survey->nodes[bonds[*patch].b].region}};
    double area = 0;
    for (uint32_t i = 0; i < count; i++) {
        const fr_bond *bond = &bonds[patch[i]];
        bool is_forward = survey->nodes[bond->a].region == out->regions[0];
        out->normal = fr_vec3_step(out->normal, bond->normal, is_forward ? bond->area : -bond->area);
        out->center = fr_vec3_step(out->center, bond->centroid, bond->area);
        area += bond->area;
    }
    if (fr_vec3_length(out->normal) <= LEAST_FLATNESS * area)
        return false;
    out->normal = fr_vec3_unit(out->normal);
    out->center = fr_vec3_scale(out->center, 1 / area);
    for (uint32_t i = 0; i < count; i++)
        out->radius = fr_max(out->radius, sqrt(squared_distance(bonds[patch[i]].centroid, out->center)));
    out->radius += sqrt(area) / 2;
    out->least_offset = sqrt(area) / 16;
    return true;
}

static fr_status find_snaps(planner *self)
{
    const fr_survey *survey = &self->survey;
    const fr_bond *bonds = survey->bonds.items;
    uint32_t *patch = fr_arena_array(self->scratch, survey->bonds.count, sizeof *patch);
    bool *is_seen = fr_arena_zeroed(self->scratch, survey->bonds.count, sizeof *is_seen);
    self->node_snaps = fr_arena_array(self->scratch, survey->node_count, sizeof *self->node_snaps);
    if (!patch || !is_seen || !self->node_snaps)
        return FR_ERR_MEMORY;
    memset(self->node_snaps, 0xff, survey->node_count * sizeof *self->node_snaps);
    for (uint32_t b = 0; b < survey->bonds.count; b++) {
        if (is_seen[b] || survey->nodes[bonds[b].a].region == survey->nodes[bonds[b].b].region)
            continue;
        patch[0] = b;
        uint32_t count = gather_patch(survey, patch, is_seen);
        snap made;
        if (!fit_snap(survey, patch, count, &made))
            continue;
        for (uint32_t i = 0; i < count; i++)
            self->node_snaps[bonds[patch[i]].a] = self->node_snaps[bonds[patch[i]].b] = (uint32_t)self->snaps.count;
        if (!fr_list_push(self->scratch, &self->snaps, made))
            return FR_ERR_MEMORY;
    }
    return FR_OK;
}

static double height_over(const snap *plane, fr_vec3 at)
{
    return fr_vec3_dot(fr_vec3_sub(at, plane->center), plane->normal);
}

/* ---- Probes and guards ---- */

/* A point has its node's region, unless the node or a neighbour touches a snap that is near. Then the plane decides. */
static probe make_probe(const planner *self, uint32_t n, fr_vec3 at)
{
    const fr_node *node = &self->survey.nodes[n];
    probe made = {.at = at, .region = node->region, .snap = FR_NONE, .squared_distance = INFINITY};
    double least = INFINITY;
    for (const fr_link *link = node->links; link <= node->links_end; link++) {
        uint32_t number = self->node_snaps[link < node->links_end ? link->node : n];
        if (number == FR_NONE)
            continue;
        const snap *plane = &self->snaps.items[number];
        double distance = sqrt(squared_distance(at, plane->center)) / plane->radius;
        if (distance < least && (distance < 1 || number == self->node_snaps[n]) &&
            (node->region == plane->regions[0] || node->region == plane->regions[1])) {
            least = distance;
            made.snap = number;
            made.region = plane->regions[height_over(plane, at) > 0];
        }
    }
    return made;
}

/* The centre of each node, and points just short of its corners, which it shares with its neighbours. */
static fr_status make_probes(planner *self)
{
    for (uint32_t n = 0; n < self->survey.node_count; n++) {
        const fr_fragment *fragment = &self->survey.fragments.items[n];
        fr_vec3 center = self->survey.nodes[n].center;
        if (self->survey.nodes[n].region == FR_NONE)
            continue;
        for (uint32_t p = 0; p < fragment->point_count; p += 1 + fragment->point_count / MOST_PROBES_IN_NODE) {
            fr_vec3 corner = fr_lattice_to_world(&self->setting->solid->lattice, fr_point_vector(fragment->points[p]));
            fr_vec3 at = fr_vec3_step(corner, fr_vec3_sub(center, corner), 0.02);
            if (!fr_list_push(self->scratch, &self->probes, make_probe(self, n, at)))
                return FR_ERR_MEMORY;
        }
    }
    return FR_OK;
}

/* Gives a site the probes to which it is the nearest so far. */
static void claim_probes(planner *self, fr_vec3 site, uint32_t region)
{
    for (size_t i = 0; i < self->probes.count; i++) {
        probe *each = &self->probes.items[i];
        double distance = squared_distance(each->at, site);
        if (distance < each->squared_distance) {
            each->squared_distance = distance;
            each->owner = region;
        }
    }
}

static fr_status add_guard(planner *self, fr_vec3 at, uint32_t region)
{
    uint32_t piece = nearest_piece(self, region, at);
    claim_probes(self, at, region);
    return fr_list_push(self->arena, &self->sites, at) && fr_list_push(self->arena, &self->pieces, piece)
               ? FR_OK
               : FR_ERR_MEMORY;
}

/* Adds a guard at a point and another at its mirror image. */
static fr_status add_pair(planner *self, const snap *plane, fr_vec3 at)
{
    double height = height_over(plane, at), offset = fr_max(fabs(height), plane->least_offset);
    FR_TRY(add_guard(self, fr_vec3_step(at, plane->normal, -offset - height), plane->regions[0]));
    return add_guard(self, fr_vec3_step(at, plane->normal, offset - height), plane->regions[1]);
}

/* Of the probes that another region owns, the furthest from any site: a guard there wins the most. Or NULL. */
static probe *worst_probe(const planner *self)
{
    probe *worst = NULL;
    for (size_t i = 0; i < self->probes.count; i++) {
        probe *each = &self->probes.items[i];
        if (each->owner != each->region && !each->is_spent &&
            (!worst || each->squared_distance > worst->squared_distance))
            worst = each;
    }
    return worst;
}

static fr_status guard_regions(planner *self)
{
    FR_TRY(find_snaps(self));
    FR_TRY(make_probes(self));
    for (uint32_t p = 0; p < self->piece_count; p++)
        claim_probes(self, self->sites.items[p], self->piece_regions[p]);
    for (size_t s = 0; s < self->snaps.count; s++)
        FR_TRY(add_pair(self, &self->snaps.items[s], self->snaps.items[s].center));
    for (probe *worst; self->sites.count < self->piece_count + MOST_GUARDS && (worst = worst_probe(self));) {
        FR_TRY(fr_context_check(self->scratch->context));
        worst->is_spent = true;
        FR_TRY(worst->snap == FR_NONE ? add_guard(self, worst->at, worst->region)
                                      : add_pair(self, &self->snaps.items[worst->snap], worst->at));
    }
    return FR_OK;
}

/* ---- The pattern ---- */

/* Leaves the sites empty if the solid cannot be searched. */
static fr_status plan(planner *self)
{
    const fr_solid *solid = self->setting->solid;
    uint32_t count = self->piece_count;
    FR_TRY(cut_finely(self));
    if (self->survey.fragments.count == 0 || self->survey.fragments.count > MOST_SURVEY_NODES)
        return FR_OK;
    /* A quarter of the pieces are kept for the bulk. */
    FR_TRY(fr_necks_part(self->scratch, &solid->lattice, &self->survey, count, count - count / 4,
                         solid->area * fr_min(LEAST_SHARE, LEAST_PIECE_SHARE / count)));
    FR_TRY(place_pieces(self));
    return self->survey.region_count > 1 ? guard_regions(self) : FR_OK;
}

static fr_status make_cells(const fr_setting *setting, fr_arena *arena, bool halves, fr_cells *cells)
{
    (void)halves;
    size_t count = (size_t)setting->options->count;
    fr_arena scratch = fr_arena_make(arena->context);
    planner self = {.setting = setting, .arena = arena, .scratch = &scratch, .piece_count = (uint32_t)count};
    fr_status status = count > 1 && count <= MOST_SURVEYED_PIECES ? plan(&self) : FR_OK;
    fr_arena_release(&scratch);
    FR_TRY(status);
    if (self.sites.count == 0)
        FR_TRY(fr_thin_sites_draw(arena, setting->solid, (uint64_t)setting->options->seed, count, &self.sites));
    FR_TRY(make_diagram(arena, setting->solid, &self.sites, cells));
    if (self.pieces.count) {
        cells->pieces = self.pieces.items;
        cells->piece_count = count;
        cells->joins_strays = true;
    }
    return FR_OK;
}

const fr_pattern fr_pattern_weak = {.takes = {FR_OPTION(count)}, .make_cells = make_cells};
