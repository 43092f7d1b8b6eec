/* Borders are followed along the sides of pixels, as chains from one junction to the next. Each chain is smoothed
 * between its corners, and then simplified (Douglas and Peucker, 1973).
 *
 * Neither step lets borders cross: smoothing moves a point by under half a pixel, and a shortcut is taken only if it
 * sweeps over no other point. */
#include "pattern/stencil/stencil.h"

#include <assert.h>

/* In pixels. */
#define MOST_SHIFT 0.49
#define TOLERANCE 0.7
#define SEARCH_REACH 2 /* From a chain, within which a shortcut can meet another point. */
#define CORNER_ARM 8

#define CORNER_COSINE 0.7 /* A chain that turns by more than this, about 45 degrees, has a corner. */
#define SMOOTHING_PASSES 8

/* East, north, west and south. */
static const int STEP_X[4] = {1, 0, -1, 0}, STEP_Y[4] = {0, 1, 0, -1};

/* A corner of pixels that a chain passes. A junction has one for each of its chains. */
typedef struct knot {
    int x, y;
    fr_vec2 at;
    double cosine; /* Of the turn there. */
    bool is_pinned;
} knot;

typedef struct chain {
    uint32_t first, last, left, right;
} chain;

typedef struct tracer {
    fr_arena *arena, *scratch;
    const fr_stencil_regions *regions;
    fr_mosaic *map;
    unsigned char *ways; /* For each corner of pixels, a bit for each way in which a border is yet to be followed. */
    uint32_t *knot_at;   /* For each corner of pixels, one of its knots or FR_NONE. */
    uint32_t *point_at;  /* The same for the map's points. */
    FR_LIST(knot) knots;
    FR_LIST(chain) chains;
    FR_LIST(uint32_t) pending;
} tracer;

static size_t place_of(const tracer *self, int x, int y)
{
    return (size_t)y * (self->regions->width + 1) + (size_t)x;
}

/* The region to the left of the way that leaves a corner, or FR_NONE beyond the frame. */
static inline uint32_t left_of(const fr_stencil_regions *regions, int x, int y, int way)
{
    uint32_t column = (uint32_t)(x - (way == 1 || way == 2)), row = (uint32_t)(y - (way >= 2));
    return column < regions->width && row < regions->height
               ? regions->labels[(regions->height - 1 - row) * regions->width + column]
               : FR_NONE;
}

static inline unsigned ways_from(const fr_stencil_regions *regions, int x, int y)
{
    unsigned ways = 0;
    uint32_t right = left_of(regions, x, y, 3);
    for (int way = 0; way < 4; way++) {
        uint32_t left = left_of(regions, x, y, way);
        ways |= (unsigned)(left != right && left != FR_NONE && right != FR_NONE) << way;
        right = left;
    }
    return ways;
}

static bool is_junction(const tracer *self, int x, int y)
{
    return __builtin_popcount(ways_from(self->regions, x, y)) != 2;
}

static fr_status add_knot(tracer *self, int x, int y)
{
    self->knot_at[place_of(self, x, y)] = (uint32_t)self->knots.count;
    return fr_list_push(self->scratch, &self->knots, (knot){x, y, {x, y}, 1, false}) ? FR_OK : FR_ERR_MEMORY;
}

static fr_status follow(tracer *self, int x, int y)
{
    int way = __builtin_ctz(self->ways[place_of(self, x, y)]);
    chain made = {(uint32_t)self->knots.count, 0, left_of(self->regions, x, y, way),
                  left_of(self->regions, x, y, (way + 3) % 4)};
    FR_TRY(add_knot(self, x, y));
    for (;;) {
        self->ways[place_of(self, x, y)] ^= (unsigned char)(1 << way);
        x += STEP_X[way];
        y += STEP_Y[way];
        unsigned char onward = self->ways[place_of(self, x, y)] ^= (unsigned char)(1 << (way ^ 2));
        FR_TRY(add_knot(self, x, y));
        if (!onward || is_junction(self, x, y))
            break;
        way = __builtin_ctz(onward);
    }
    made.last = (uint32_t)self->knots.count - 1;
    return fr_list_push(self->scratch, &self->chains, made) ? FR_OK : FR_ERR_MEMORY;
}

/* What is left after the chains from junctions are loops. */
static fr_status follow_all(tracer *self, bool from_junctions)
{
    for (int y = 0; y <= (int)self->regions->height; y++)
        for (int x = 0; x <= (int)self->regions->width; x++)
            while (self->ways[place_of(self, x, y)] && (!from_junctions || is_junction(self, x, y)))
                FR_TRY(follow(self, x, y));
    return fr_context_check(self->scratch->context);
}

static void pin_corners(knot *knots, uint32_t last)
{
    for (uint32_t i = CORNER_ARM; i + CORNER_ARM <= last; i++) {
        fr_vec2 a = knots[i - CORNER_ARM].at, b = knots[i].at, c = knots[i + CORNER_ARM].at;
        knots[i].cosine = ((b.x - a.x) * (c.x - b.x) + (b.y - a.y) * (c.y - b.y)) /
                          sqrt(fr_vec2_squared_distance(a, b) * fr_vec2_squared_distance(b, c));
    }
    for (uint32_t i = CORNER_ARM; i + CORNER_ARM <= last; i++) {
        knots[i].is_pinned = knots[i].cosine < CORNER_COSINE;
        for (uint32_t k = 1; k <= CORNER_ARM; k++)
            knots[i].is_pinned &= knots[i].cosine < knots[i - k].cosine && knots[i].cosine <= knots[i + k].cosine;
    }
    knots[0].is_pinned = knots[last].is_pinned = true;
}

static double blend(double before, double here, double after, int home)
{
    return fr_max(home - MOST_SHIFT, fr_min(home + MOST_SHIFT, (before + 2 * here + after) / 4));
}

static void smooth(knot *knots, uint32_t last)
{
    for (int pass = 0; pass < SMOOTHING_PASSES; pass++) {
        fr_vec2 before = knots[0].at;
        for (uint32_t i = 1; i < last; i++) {
            fr_vec2 here = knots[i].at, after = knots[i + 1].at;
            if (!knots[i].is_pinned)
                knots[i].at = (fr_vec2){blend(before.x, here.x, after.x, knots[i].x),
                                        blend(before.y, here.y, after.y, knots[i].y)};
            before = here;
        }
    }
}

static double distance_from_segment(fr_vec2 a, fr_vec2 b, fr_vec2 p)
{
    double span = fr_vec2_squared_distance(a, b), along = (p.x - a.x) * (b.x - a.x) + (p.y - a.y) * (b.y - a.y);
    if (along <= 0 || along >= span)
        return sqrt(fr_vec2_squared_distance(along <= 0 ? a : b, p));
    return fabs(fr_orient2d(a, b, p)) / sqrt(span);
}

/* Whether a knot from elsewhere is within `width` of the shortcut between two knots. */
static bool is_obstructed(const tracer *self, uint32_t first, uint32_t last, double width)
{
    const knot *knots = self->knots.items;
    fr_vec2 a = knots[first].at, b = knots[last].at;
    for (uint32_t i = first; i <= last; i++) {
        for (int y = knots[i].y - SEARCH_REACH; y <= knots[i].y + SEARCH_REACH; y++) {
            for (int x = knots[i].x - SEARCH_REACH; x <= knots[i].x + SEARCH_REACH; x++) {
                bool is_inside = (uint32_t)x <= self->regions->width && (uint32_t)y <= self->regions->height;
                uint32_t other = is_inside ? self->knot_at[place_of(self, x, y)] : FR_NONE;
                if (other == FR_NONE || (other >= first && other <= last))
                    continue;
                fr_vec2 p = knots[other].at;
                if (fr_vec2_squared_distance(p, a) > 0 && fr_vec2_squared_distance(p, b) > 0 &&
                    distance_from_segment(a, b, p) <= width)
                    return true;
            }
        }
    }
    return false;
}

/* The knot at which a stretch of a chain must be split, or FR_NONE if it can be straight. */
static uint32_t find_split(const tracer *self, uint32_t first, uint32_t last)
{
    const knot *knots = self->knots.items;
    uint32_t farthest = FR_NONE;
    double width = 0;
    for (uint32_t i = first + 1; i < last; i++) {
        double distance = distance_from_segment(knots[first].at, knots[last].at, knots[i].at);
        if (distance > width) {
            width = distance;
            farthest = i;
        }
    }
    return width > TOLERANCE || is_obstructed(self, first, last, width) ? farthest : FR_NONE;
}

static fr_status number_point(tracer *self, uint32_t index, uint32_t *number)
{
    const knot *each = &self->knots.items[index];
    uint32_t *known = &self->point_at[place_of(self, each->x, each->y)];
    if (*known == FR_NONE) {
        *known = (uint32_t)self->map->points.count;
        if (!fr_list_push(self->arena, &self->map->points, each->at))
            return FR_ERR_MEMORY;
    }
    *number = *known;
    return FR_OK;
}

static fr_status simplify(tracer *self, chain each)
{
    for (uint32_t i = each.last; i > each.first; i--)
        if (self->knots.items[i].is_pinned && !fr_list_push(self->scratch, &self->pending, i))
            return FR_ERR_MEMORY;
    for (uint32_t from = each.first; self->pending.count > 0;) {
        uint32_t to = self->pending.items[self->pending.count - 1], split = find_split(self, from, to);
        if (split != FR_NONE) {
            FR_TRY(fr_list_push(self->scratch, &self->pending, split) ? fr_context_check(self->scratch->context)
                                                                      : FR_ERR_MEMORY);
            continue;
        }
        fr_border border = {.left = each.left, .right = each.right};
        FR_TRY(number_point(self, from, &border.from));
        FR_TRY(number_point(self, to, &border.to));
        assert(border.from != border.to);
        if (!fr_list_push(self->arena, &self->map->borders, border))
            return FR_ERR_MEMORY;
        from = to;
        self->pending.count--;
    }
    return FR_OK;
}

static fr_status trace(tracer *self)
{
    const fr_stencil_regions *regions = self->regions;
    size_t count = ((size_t)regions->width + 1) * (regions->height + 1);
    self->ways = fr_arena_array(self->scratch, count, sizeof *self->ways);
    self->knot_at = fr_arena_array(self->scratch, count, sizeof *self->knot_at);
    self->point_at = fr_arena_array(self->scratch, count, sizeof *self->point_at);
    if (!self->ways || !self->knot_at || !self->point_at)
        return FR_ERR_MEMORY;
    for (int y = 0; y <= (int)regions->height; y++) {
        for (int x = 0; x <= (int)regions->width; x++) {
            size_t place = place_of(self, x, y);
            self->ways[place] = (unsigned char)ways_from(regions, x, y);
            self->knot_at[place] = self->point_at[place] = FR_NONE;
        }
    }
    FR_TRY(follow_all(self, true));
    FR_TRY(follow_all(self, false));
    for (size_t i = 0; i < self->chains.count; i++) {
        chain each = self->chains.items[i];
        pin_corners(self->knots.items + each.first, each.last - each.first);
        smooth(self->knots.items + each.first, each.last - each.first);
    }
    for (size_t i = 0; i < self->chains.count; i++)
        FR_TRY(simplify(self, self->chains.items[i]));
    return FR_OK;
}

fr_status fr_stencil_trace(fr_arena *arena, const fr_stencil_regions *regions, fr_mosaic *map)
{
    fr_arena scratch = fr_arena_make(arena->context);
    *map = (fr_mosaic){.piece_count = regions->count};
    fr_status status = trace(&(tracer){.arena = arena, .scratch = &scratch, .regions = regions, .map = map});
    fr_arena_release(&scratch);
    return status;
}
