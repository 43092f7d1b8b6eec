/* A break's score is its area / √(the smaller side's volume × a mean thickness), where the thickness is that side's or
 * the region's, whichever is greater. It has no scale, and is about 1.4 for halving a square plate of any
 * thickness, 2.4 for a cube, and under 1 for a leg or a handle.
 *
 * Candidates are the nodes within some distance of a seed, along bonds. Seeds lie far apart, so each limb has one. */
#include "pattern/necks.h"

#include <assert.h>
#include <string.h>

#include "base/sort.h"

#define WEAK_SCORE 1.45
#define PROMISING_SCORE 2.0 /* Growing may still make it weak. */
#define GROWTH_STEPS 48
#define SEEDS 24
#define SMOOTHING_ROUNDS 8

typedef struct region {
    double volume, surface;
    double score; /* Of its best break, whose one side is the nodes that are `marked`. */
} region;

typedef struct parter {
    fr_survey *survey;
    fr_node *nodes;
    double least_surface;
    region *regions;
    uint32_t current;  /* The region being searched. */
    uint32_t *members; /* Its nodes. */
    uint32_t member_count;
    uint32_t *queue, *components;
    double *distances, *nearest; /* From the latest seed, and from any. */
    bool *inside, *marked, *queued;
    fr_keyed *order;
} parter;

static double surface_of(const fr_fragment *fragment, double step)
{
    double twice = 0;
    for (uint32_t t = 0; t < fragment->shaded_triangle_count; t++) {
        fr_vec3 at[3];
        fr_fragment_corners(fragment, t, at);
        twice += fr_vec3_length(fr_vec3_normal(at[0], at[1], at[2]));
    }
    return twice / 2 * step * step;
}

static fr_status make_nodes(fr_arena *arena, const fr_lattice *lattice, fr_survey *survey)
{
    const fr_bond *bonds = survey->bonds.items;
    survey->node_count = (uint32_t)survey->fragments.count;
    fr_node *nodes = survey->nodes = fr_arena_array(arena, survey->node_count, sizeof *nodes);
    uint32_t *degrees = fr_arena_zeroed(arena, survey->node_count, sizeof *degrees);
    fr_link *links = fr_arena_array(arena, survey->bonds.count, 2 * sizeof *links);
    if (!nodes || !degrees || !links)
        return FR_ERR_MEMORY;
    for (size_t b = 0; b < survey->bonds.count; b++) {
        degrees[bonds[b].a]++;
        degrees[bonds[b].b]++;
    }
    for (uint32_t n = 0; n < survey->node_count; links += degrees[n++]) {
        const fr_fragment *fragment = &survey->fragments.items[n];
        fr_vec3 center = fr_lattice_to_world(lattice, fr_point_vector(fragment->pivot));
        nodes[n] = (fr_node){center, fragment->volume, surface_of(fragment, lattice->step), 0, links, links};
    }
    for (uint32_t b = 0; b < survey->bonds.count; b++) {
        fr_node *from = &nodes[bonds[b].a], *to = &nodes[bonds[b].b];
        double length = fr_vec3_length(fr_vec3_sub(from->center, to->center));
        *from->links_end++ = (fr_link){bonds[b].b, b, bonds[b].area, length};
        *to->links_end++ = (fr_link){bonds[b].a, b, bonds[b].area, length};
    }
    return FR_OK;
}

static bool is_member(const parter *self, uint32_t node)
{
    return self->nodes[node].region == self->current;
}

static void select_region(parter *self, uint32_t number)
{
    double volume = 0, surface = 0;
    self->current = number;
    self->member_count = 0;
    for (uint32_t n = 0; n < self->survey->node_count; n++)
        if (is_member(self, n)) {
            self->members[self->member_count++] = n;
            volume += self->nodes[n].volume;
            surface += self->nodes[n].surface;
        }
    self->regions[number] = (region){volume, surface, PROMISING_SCORE};
}

/* Names `first` as the component of the members that it reaches on its own side. Returns their surface. */
static double flood(parter *self, uint32_t first)
{
    double surface = 0;
    uint32_t count = 0;
    self->components[self->queue[count++] = first] = first;
    for (uint32_t i = 0; i < count; i++) {
        const fr_node *node = &self->nodes[self->queue[i]];
        surface += node->surface;
        for (const fr_link *link = node->links; link < node->links_end; link++)
            if (is_member(self, link->node) && self->components[link->node] == FR_NONE &&
                self->inside[link->node] == self->inside[first])
                self->components[self->queue[count++] = link->node] = first;
    }
    return surface;
}

/* Leaves one side only its largest component. */
static void keep_largest(parter *self, bool side)
{
    uint32_t largest = FR_NONE;
    double most = -1;
    for (uint32_t i = 0; i < self->member_count; i++)
        self->components[self->members[i]] = FR_NONE;
    for (uint32_t i = 0; i < self->member_count; i++) {
        uint32_t n = self->members[i];
        double surface = self->inside[n] == side && self->components[n] == FR_NONE ? flood(self, n) : -1;
        if (surface > most) {
            most = surface;
            largest = n;
        }
    }
    for (uint32_t i = 0; i < self->member_count; i++)
        if (self->components[self->members[i]] != largest)
            self->inside[self->members[i]] = !side;
}

/* Shortest paths by Bellman and Ford, with a circular queue. */
static void measure_from(parter *self, uint32_t seed)
{
    uint32_t room = self->member_count, head = 0, waiting = 1;
    for (uint32_t i = 0; i < room; i++)
        self->distances[self->members[i]] = INFINITY;
    self->distances[self->queue[0] = seed] = 0;
    for (; waiting; waiting--, head = (head + 1) % room) {
        uint32_t n = self->queue[head];
        self->queued[n] = false;
        for (const fr_link *link = self->nodes[n].links; link < self->nodes[n].links_end; link++) {
            double distance = self->distances[n] + link->length;
            if (!is_member(self, link->node) || distance >= self->distances[link->node])
                continue;
            self->distances[link->node] = distance;
            if (!self->queued[link->node])
                self->queue[(head + waiting++) % room] = link->node;
            self->queued[link->node] = true;
        }
    }
}

/* A break of the current region: its area, and the volume and surface that are `inside`. */
typedef struct split {
    double area, volume, surface;
} split;

static double score_of(const parter *self, split cut)
{
    const region *whole = &self->regions[self->current];
    if (cut.volume > whole->volume / 2)
        cut = (split){cut.area, whole->volume - cut.volume, whole->surface - cut.surface};
    if (cut.volume <= 0 || fr_min(cut.surface, whole->surface - cut.surface) < self->least_surface)
        return INFINITY;
    return cut.area / sqrt(cut.volume * 2 * fr_max(whole->volume / whole->surface, cut.volume / cut.surface));
}

/* What the break would be with this node on the other side. */
static split with_moved(const parter *self, split cut, uint32_t n)
{
    const fr_node *node = &self->nodes[n];
    for (const fr_link *link = node->links; link < node->links_end; link++)
        if (is_member(self, link->node))
            cut.area += self->inside[link->node] == self->inside[n] ? link->area : -link->area;
    cut.volume += self->inside[n] ? -node->volume : node->volume;
    cut.surface += self->inside[n] ? -node->surface : node->surface;
    return cut;
}

/* Puts inside the nodes up to the distance that scores best. */
static split sweep(parter *self)
{
    uint32_t count = self->member_count, best_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        /* The bits of positive floats are in the order of their values. */
        float distance = (float)self->distances[self->order[i].index = self->members[i]];
        memcpy(&self->order[i].key, &distance, sizeof distance);
        self->inside[self->members[i]] = false;
    }
    fr_keyed_sort(self->order, self->order + count, count);
    split cut = {0, 0, 0}, best = cut;
    for (uint32_t i = 0; i < count; i++) {
        cut = with_moved(self, cut, self->order[i].index);
        self->inside[self->order[i].index] = true;
        if (score_of(self, cut) < score_of(self, best)) {
            best = cut;
            best_count = i + 1;
        }
    }
    for (uint32_t i = best_count; i < count; i++)
        self->inside[self->order[i].index] = false;
    return best;
}

/* Moves single nodes across while that lowers the score. */
static split smooth(parter *self, split cut)
{
    bool has_moved = true;
    for (int round = 0; round < SMOOTHING_ROUNDS && has_moved; round++) {
        has_moved = false;
        for (uint32_t i = 0; i < self->member_count; i++) {
            uint32_t n = self->order[i].index;
            split trial = with_moved(self, cut, n);
            if (score_of(self, trial) < score_of(self, cut)) {
                cut = trial;
                self->inside[n] = !self->inside[n];
                has_moved = true;
            }
        }
    }
    return cut;
}

static split measure_split(const parter *self)
{
    split cut = {0, 0, 0};
    for (uint32_t i = 0; i < self->member_count; i++) {
        const fr_node *node = &self->nodes[self->members[i]];
        if (!self->inside[self->members[i]])
            continue;
        cut.volume += node->volume;
        cut.surface += node->surface;
        for (const fr_link *link = node->links; link < node->links_end; link++)
            cut.area += is_member(self, link->node) && !self->inside[link->node] ? link->area : 0;
    }
    return cut;
}

/* Marks the break, with each side made connected, if it is the region's best so far. */
static void offer(parter *self)
{
    region *whole = &self->regions[self->current];
    keep_largest(self, true);
    keep_largest(self, false);
    double score = score_of(self, measure_split(self));
    if (score >= whole->score)
        return;
    whole->score = score;
    for (uint32_t i = 0; i < self->member_count; i++)
        self->marked[self->members[i]] = self->inside[self->members[i]];
}

static void try_seed(parter *self, uint32_t seed)
{
    double best = self->regions[self->current].score;
    measure_from(self, seed);
    split cut = sweep(self);
    if (score_of(self, cut) < 2 * best && score_of(self, smooth(self, cut)) < best)
        offer(self);
}

static bool is_on_border(const parter *self, uint32_t n)
{
    for (const fr_link *link = self->nodes[n].links; link < self->nodes[n].links_end; link++)
        if (is_member(self, link->node) && self->inside[link->node] != self->inside[n])
            return true;
    return false;
}

/* The node beside a side whose joining it scores best, or FR_NONE. */
static uint32_t best_to_join(const parter *self, split cut, bool side)
{
    uint32_t best = FR_NONE;
    double least = INFINITY;
    for (uint32_t i = 0; i < self->member_count; i++) {
        uint32_t n = self->members[i];
        double score =
            self->inside[n] != side && is_on_border(self, n) ? score_of(self, with_moved(self, cut, n)) : INFINITY;
        if (score < least) {
            least = score;
            best = n;
        }
    }
    return best;
}

/* Grows the smaller side of the marked break, through worse scores too, and offers the best on the way (after Fiduccia
 * and Mattheyses, 1982). This takes both ends of a handle to the cup. */
static void grow(parter *self)
{
    for (uint32_t i = 0; i < self->member_count; i++)
        self->inside[self->members[i]] = self->marked[self->members[i]];
    split cut = measure_split(self), best = cut;
    bool side = cut.volume < self->regions[self->current].volume / 2;
    uint32_t moved = 0, kept = 0;
    for (uint32_t n; moved < GROWTH_STEPS && (n = best_to_join(self, cut, side)) != FR_NONE;) {
        cut = with_moved(self, cut, n);
        self->inside[self->queue[moved++] = n] = side;
        if (score_of(self, cut) < score_of(self, best)) {
            best = cut;
            kept = moved;
        }
    }
    while (moved > kept)
        self->inside[self->queue[--moved]] = !side;
    offer(self);
}

static void find_best_break(parter *self, uint32_t number)
{
    select_region(self, number);
    if (self->regions[number].surface < 2 * self->least_surface)
        return;
    uint32_t seed = self->members[0];
    for (uint32_t i = 0; i < self->member_count; i++)
        self->nearest[self->members[i]] = INFINITY;
    for (uint32_t s = 0; s < SEEDS && s < self->member_count; s++) {
        try_seed(self, seed);
        double furthest = 0;
        for (uint32_t i = 0; i < self->member_count; i++) {
            uint32_t n = self->members[i];
            self->nearest[n] = fr_min(self->nearest[n], self->distances[n]);
            if (self->nearest[n] > furthest) {
                furthest = self->nearest[n];
                seed = n;
            }
        }
    }
    if (self->regions[number].score < PROMISING_SCORE)
        grow(self);
}

/* Makes regions of the largest components: always one, and others only if they have the least surface. */
static void find_parts(parter *self, uint32_t most)
{
    uint32_t count = self->survey->node_count;
    double *surfaces = self->distances;
    memset(self->components, 0xff, count * sizeof *self->components);
    for (uint32_t n = 0; n < count; n++)
        surfaces[n] = self->components[n] == FR_NONE ? flood(self, n) : 0;
    for (uint32_t n = 0; n < count; n++)
        self->nodes[n].region = FR_NONE;
    for (uint32_t *made = &self->survey->region_count; *made < most; ++*made) {
        uint32_t largest = 0;
        for (uint32_t n = 0; n < count; n++)
            largest = surfaces[n] > surfaces[largest] ? n : largest;
        if (*made && surfaces[largest] < self->least_surface)
            break;
        surfaces[largest] = 0;
        for (uint32_t n = 0; n < count; n++)
            if (self->components[n] == largest)
                self->nodes[n].region = *made;
    }
}

static fr_status break_regions(parter *self, fr_context *context, uint32_t most)
{
    fr_survey *survey = self->survey;
    for (uint32_t r = 0; r < survey->region_count && survey->region_count < most; r++)
        find_best_break(self, r);
    while (survey->region_count < most) {
        FR_TRY(fr_context_check(context));
        uint32_t weakest = 0, added = survey->region_count;
        for (uint32_t r = 0; r < added; r++)
            weakest = self->regions[r].score < self->regions[weakest].score ? r : weakest;
        if (self->regions[weakest].score >= WEAK_SCORE)
            break;
        for (uint32_t n = 0; n < survey->node_count; n++)
            if (self->nodes[n].region == weakest && self->marked[n])
                self->nodes[n].region = added;
        if (++survey->region_count < most) {
            find_best_break(self, weakest);
            find_best_break(self, added);
        }
    }
    return FR_OK;
}

fr_status fr_necks_part(fr_arena *arena, const fr_lattice *lattice, fr_survey *survey, uint32_t most_parts,
                        uint32_t most_regions, double least_surface)
{
    assert(survey->fragments.count && most_regions <= most_parts && least_surface > 0);
    FR_TRY(make_nodes(arena, lattice, survey));
    size_t count = survey->node_count;
    uint32_t *numbers = fr_arena_array(arena, count, 3 * sizeof *numbers);
    double *lengths = fr_arena_array(arena, count, 2 * sizeof *lengths);
    bool *flags = fr_arena_zeroed(arena, count, 3 * sizeof *flags);
    fr_keyed *order = fr_arena_array(arena, count, 2 * sizeof *order);
    region *regions = fr_arena_zeroed(arena, most_parts, sizeof *regions);
    if (!numbers || !lengths || !flags || !order || !regions)
        return FR_ERR_MEMORY;
    parter self = {.survey = survey,
                   .nodes = survey->nodes,
                   .least_surface = least_surface,
                   .regions = regions,
                   .members = numbers,
                   .queue = numbers + count,
                   .components = numbers + 2 * count,
                   .distances = lengths,
                   .nearest = lengths + count,
                   .inside = flags,
                   .marked = flags + count,
                   .queued = flags + 2 * count,
                   .order = order};
    find_parts(&self, most_parts);
    return break_regions(&self, arena->context, most_regions);
}
