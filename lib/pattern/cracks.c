/* Radial cracks grow outward together, one step at a time, and each step leaves a polygon between each two of them.
 * Some of the sides that run across then become cracks too, and polygons with no crack between them make a piece. */
#include "pattern/cracks.h"

#include <assert.h>

#include "base/elementary.h"
#include "base/numbering.h"
#include "base/sort.h"
#include "base/union_find.h"

#define TURN (2 * FR_PI)
#define LEAST_SPOKES 8
#define LEAST_WIDTH 12     /* Of a polygon, so that rounding its corners cannot turn it over. */
#define WIDEST_GAP 1.0     /* Between two radial cracks, in radians. */
#define FIRST_STEP 0.05    /* As a share of the radius. */
#define FORK_RATE 0.36     /* Forks of one crack while its distance from the blow grows e times. */
#define FORK_SLOPE 0.4     /* The tangent of the angle between the branches. */
#define SLANTED_SHARE 0.15 /* Of the quadrilaterals, in which a cross crack may run from corner to corner. */
#define LAST_LATITUDE 2.8  /* In radians from the blow. Cracks on a sphere end there. */
#define RING_STRENGTH 0.45 /* How much rings count against chance, which is 1, in the ranks of cross cracks. */
#define TRIES 6            /* At a step, each straighter than the one before. */

/* The latest stretch of a radial crack. The branches of a fork share `from`, and cracks that meet share `to`. */
typedef struct ray {
    uint32_t from, to;
    double angle;  /* Of `to` about the blow, in radians. */
    double slope;  /* The tangent of its angle with the straight way out. */
    bool is_crack; /* If not, it only bounds polygons. */
} ray;

typedef FR_LIST(ray) ray_list;

typedef struct side {
    uint32_t ends[2];
    uint32_t polygons[2], first_corner; /* The corner of the first polygon at which it starts. */
    double rank;                        /* Cross cracks open from the lowest up. NAN along a ray. */
    bool is_crack;
} side;

typedef struct grower {
    const fr_crack_plan *plan;
    fr_crack_map *map;
    fr_arena *arena, *scratch;
    fr_random random;
    ray_list rays, next; /* In the order of their angles. */
    fr_numbering side_numbers;
    FR_LIST(side) sides;
    double radius;
    double growth;           /* A step's length as a share of its distance from the blow. */
    double distance, stride; /* Where the current step ends, and its length. */
    double ring_rank;        /* What the cross cracks of this step have in common. */
    double ring_phase;       /* In turns. Each turn makes a ring. */
    size_t piece_count;      /* So far, on the glass. */
} grower;

static double chance(grower *self)
{
    return fr_random_unit(&self->random);
}

/* From -1 to 1. */
static double swing(grower *self)
{
    return 2 * chance(self) - 1;
}

/* ---- The surface ---- */

static double latitude(const grower *self)
{
    return self->plan->is_flat ? 0 : self->distance / FR_CRACK_SPHERE;
}

/* The least length that a radian about the blow spans, from this step on. */
static double least_girth(const grower *self)
{
    return fr_min(self->distance, self->plan->is_flat ? INFINITY : FR_CRACK_SPHERE / 4.0);
}

static fr_status add_point(grower *self, double angle, double distance, uint32_t *number)
{
    fr_turn about = fr_turn_make(angle / TURN);
    fr_vec3 point = fr_vec3_make(distance * about.cosine, distance * about.sine, 1);
    if (!self->plan->is_flat) {
        const fr_vec3 *axes = self->plan->axes.rows;
        fr_turn away = fr_turn_make(distance / FR_CRACK_SPHERE / TURN);
        fr_vec3 outward = fr_vec3_step(fr_vec3_scale(axes[0], about.cosine), axes[1], about.sine);
        point = fr_vec3_scale(fr_vec3_step(fr_vec3_scale(axes[2], away.cosine), outward, away.sine), FR_CRACK_SPHERE);
    }
    *number = (uint32_t)self->map->points.count;
    return fr_list_push(self->arena, &self->map->points, fr_vec3_round(point)) ? FR_OK : FR_ERR_MEMORY;
}

static bool is_on_glass(const grower *self, uint32_t point)
{
    fr_vec3 at = self->map->points.items[point], low = self->plan->pane.low, high = self->plan->pane.high;
    return !self->plan->is_flat || (at.x > low.x && at.x < high.x && at.y > low.y && at.y < high.y);
}

/* The distance from the blow to the furthest glass. */
static double reach_of(const fr_crack_plan *plan)
{
    double x = fr_max(-plan->pane.low.x, plan->pane.high.x), y = fr_max(-plan->pane.low.y, plan->pane.high.y);
    return plan->is_flat ? sqrt(x * x + y * y) : LAST_LATITUDE * FR_CRACK_SPHERE;
}

/* ---- Polygons ---- */

static bool is_convex(const grower *self, const fr_crack_polygon *polygon)
{
    const fr_vec3 *points = self->map->points.items;
    for (uint32_t k = 0; k < polygon->count; k++) {
        fr_vec3 a = points[polygon->corners[k]], b = points[polygon->corners[(k + 1) % polygon->count]];
        if (fr_vec3_dot(fr_vec3_cross(a, b), points[polygon->corners[(k + 2) % polygon->count]]) <= 0)
            return false;
    }
    return polygon->count >= 3;
}

static fr_crack_polygon polygon_after(const ray_list *rays, size_t index)
{
    const ray *right = &rays->items[index], *left = &rays->items[(index + 1) % rays->count];
    fr_crack_polygon polygon = {.count = 2, .corners = {right->from, right->to}};
    if (left->to != right->to)
        polygon.corners[polygon.count++] = left->to;
    if (left->from != right->from)
        polygon.corners[polygon.count++] = left->from;
    return polygon;
}

/* Cuts a quadrilateral along the diagonal from corner 0 or 1. False unless that lies inside it. */
static bool halve(const grower *self, const fr_crack_polygon *whole, uint32_t first, fr_crack_polygon halves[2])
{
    const uint32_t *at = whole->corners;
    halves[0] = (fr_crack_polygon){.count = 3, .corners = {at[first], at[first + 1], at[first + 2]}};
    halves[1] = (fr_crack_polygon){.count = 3, .corners = {at[first + 2], at[(first + 3) % 4], at[first]}};
    return whole->count == 4 && is_convex(self, &halves[0]) && is_convex(self, &halves[1]);
}

static bool is_step_untangled(const grower *self)
{
    for (size_t i = 0; i < self->next.count; i++) {
        fr_crack_polygon polygon = polygon_after(&self->next, i), halves[2];
        if (!is_convex(self, &polygon) && !halve(self, &polygon, 0, halves) && !halve(self, &polygon, 1, halves))
            return false;
    }
    return true;
}

/* Cross cracks gather in some rings, and thin out with distance. On a sphere they also part the long far shards. */
static double draw_rank(grower *self)
{
    double remoteness = fr_min(self->distance / self->radius, self->plan->is_flat ? 4 : 0.45);
    return chance(self) + self->ring_rank + 0.75 * remoteness * remoteness;
}

/* Finds the side between two points, or adds it. It stays in place until the next call. */
static fr_status find_side(grower *self, uint32_t a, uint32_t b, side **found)
{
    uint32_t key[2] = {a < b ? a : b, a < b ? b : a}, number;
    FR_TRY(fr_numbering_intern(&self->side_numbers, self->scratch, key, sizeof key, &number));
    if (number == self->sides.count &&
        !fr_list_push(self->scratch, &self->sides, (side){{a, b}, {FR_NONE, FR_NONE}, 0, draw_rank(self), false}))
        return FR_ERR_MEMORY;
    *found = &self->sides.items[number];
    return FR_OK;
}

static fr_status add_polygon(grower *self, fr_crack_polygon polygon)
{
    uint32_t number = (uint32_t)self->map->polygons.count;
    for (uint32_t k = 0; k < polygon.count; k++) {
        side *shared;
        FR_TRY(find_side(self, polygon.corners[k], polygon.corners[(k + 1) % polygon.count], &shared));
        uint32_t other = polygon.neighbours[k] = shared->polygons[0];
        assert(shared->polygons[1] == FR_NONE);
        shared->polygons[other != FR_NONE] = number;
        if (other == FR_NONE)
            shared->first_corner = k;
        else
            self->map->polygons.items[other].neighbours[shared->first_corner] = number;
    }
    return fr_list_push(self->arena, &self->map->polygons, polygon) ? FR_OK : FR_ERR_MEMORY;
}

/* Adds the polygons between the rays of `next`, which then become the current ones. */
static fr_status keep_step(grower *self)
{
    for (size_t i = 0; i < self->next.count; i++) {
        const ray *own = &self->next.items[i];
        side *along;
        FR_TRY(find_side(self, own->from, own->to, &along));
        along->rank = NAN;
        along->is_crack = own->is_crack;
        fr_crack_polygon polygon = polygon_after(&self->next, i), halves[2];
        self->piece_count += own->is_crack && own->from == self->next.items[(i + 1) % self->next.count].from &&
                             is_on_glass(self, own->from);
        uint32_t first = chance(self) < 0.5;
        bool splits = chance(self) < SLANTED_SHARE || !is_convex(self, &polygon);
        if (splits && (halve(self, &polygon, first, halves) || halve(self, &polygon, 1 - first, halves))) {
            FR_TRY(add_polygon(self, halves[0]));
            polygon = halves[1];
        }
        FR_TRY(add_polygon(self, polygon));
    }
    self->rays.count = 0;
    for (size_t i = 0; i < self->next.count; i++)
        if (self->next.items[i].to != self->next.items[(i + 1) % self->next.count].to &&
            !fr_list_push(self->scratch, &self->rays, self->next.items[i]))
            return FR_ERR_MEMORY;
    return FR_OK;
}

/* ---- Radial cracks ---- */

/* Ends a ray about as far out as the step does, and adds it to `next`. */
static fr_status add_ray(grower *self, ray added, double freedom)
{
    double distance = self->distance + 0.3 * freedom * self->stride * swing(self);
    FR_TRY(add_point(self, added.angle, distance, &added.to));
    return fr_list_push(self->scratch, &self->next, added) ? FR_OK : FR_ERR_MEMORY;
}

static double gap_after(const ray_list *rays, size_t index)
{
    size_t next = (index + 1) % rays->count;
    return rays->items[next].angle - rays->items[index % rays->count].angle + (next ? 0 : TURN);
}

/* How far a ray may turn into the gap on one side, leaving room for its neighbour to do the same. */
static double room_in(const grower *self, double gap, double other_gap)
{
    double least = LEAST_WIDTH / least_girth(self);
    return fr_max(0, 0.4 * fr_min(gap - least, WIDEST_GAP - other_gap));
}

/* Continues a ray, as one or as two. `freedom`, from 0 to 1, scales all that is not straight. */
static fr_status extend_ray(grower *self, size_t index, double freedom)
{
    const ray_list *rays = &self->rays;
    double before = gap_after(rays, index + rays->count - 1), after = gap_after(rays, index);
    double least = -freedom * room_in(self, before, after), most = freedom * room_in(self, after, before);
    ray own = rays->items[index];
    own.from = own.to;
    /* A crack keeps most of its heading, and veers toward the wider of the shards beside it. */
    double wander = sqrt(self->plan->jitter * self->growth) * (1 + latitude(self) / 2);
    own.slope = (1 - self->growth) * own.slope + 0.5 * wander * swing(self) +
                0.6 * self->growth * (after - before) / (after + before);
    double pace = self->stride / self->distance, turn = fr_clamp(own.slope * pace, least, most);
    own.slope = turn / pace;
    ray branch = own;
    own.angle += turn;

    double fork = fr_clamp(turn + (after > before ? FORK_SLOPE : -FORK_SLOPE) * pace, least, most);
    double odds = FORK_RATE * pace * fr_max(before, after) * (double)rays->count / TURN;
    double opening = fabs(fork - turn) * least_girth(self);
    if (chance(self) >= odds || opening < LEAST_WIDTH || latitude(self) > FR_PI / 2 ||
        (self->plan->is_flat ? 3 : 4) * rays->count > self->plan->count)
        return add_ray(self, own, freedom);
    branch.angle += fork;
    branch.slope = fork / pace;
    FR_TRY(add_ray(self, fork < turn ? branch : own, freedom / 2));
    return add_ray(self, fork < turn ? own : branch, freedom / 2);
}

/* On the far side of a sphere, where cracks draw together, some run into a neighbour and end. */
static void end_some_rays(grower *self, double freedom)
{
    ray_list *rays = &self->next;
    for (size_t i = 1; i + 2 < rays->count; i++) {
        double gap = gap_after(rays, i);
        if (chance(self) >= freedom * 3 * self->growth || gap > 3 * self->growth ||
            gap + fr_max(gap_after(rays, i - 1), gap_after(rays, i + 1)) > WIDEST_GAP)
            continue;
        size_t ends = chance(self) < 0.5;
        ray *ending = &rays->items[i + ends], *lasting = &rays->items[i + 1 - ends];
        *ending = (ray){ending->from, lasting->to, lasting->angle, lasting->slope, ending->is_crack};
        i += 2;
    }
}

static fr_status take_step(grower *self)
{
    FR_TRY(fr_context_check(self->scratch->context));
    double longest = self->plan->is_flat ? INFINITY : FR_CRACK_SPHERE;
    self->stride = fr_max(3 * LEAST_WIDTH, self->growth * fr_min(self->distance, longest));
    self->distance += self->stride;
    self->ring_phase += 0.2 + 0.1 * chance(self);
    self->ring_rank = RING_STRENGTH * fr_turn_make(self->ring_phase).cosine;
    size_t point_count = self->map->points.count;
    for (int attempt = 0; attempt < TRIES; attempt++) {
        double freedom = 1 - attempt / (TRIES - 1.0);
        self->next.count = 0;
        self->map->points.count = point_count;
        for (size_t i = 0; i < self->rays.count; i++)
            FR_TRY(extend_ray(self, i, freedom));
        if (latitude(self) > FR_PI / 2 + self->growth)
            end_some_rays(self, freedom);
        if (is_step_untangled(self))
            break;
    }
    assert(is_step_untangled(self)); /* The last try runs straight out. */
    return keep_step(self);
}

static fr_status start_rays(grower *self, size_t spokes)
{
    uint32_t blow;
    FR_TRY(add_point(self, 0, 0, &blow));
    self->distance = fr_max(FIRST_STEP * self->radius, LEAST_WIDTH * (double)spokes / 2);
    self->stride = self->growth * self->distance;
    size_t cracks = self->plan->count < spokes ? self->plan->count : spokes;
    double first = chance(self);
    for (size_t i = 0; i < spokes; i++) {
        double angle = TURN * (first + ((double)i + 0.3 * swing(self)) / (double)spokes);
        FR_TRY(add_ray(self, (ray){.from = blow, .angle = angle, .is_crack = i * cracks % spokes < cracks}, 1));
    }
    return keep_step(self);
}

/* What is left of a sphere becomes the end of one shard, on which the other cracks stop. A very few meet instead. */
static fr_status close_sphere(grower *self)
{
    uint32_t pole;
    FR_TRY(add_point(self, 0, FR_PI * FR_CRACK_SPHERE, &pole));
    for (size_t i = 0; i < self->rays.count; i++) {
        uint32_t right = self->rays.items[i].to, left = self->rays.items[(i + 1) % self->rays.count].to;
        side *found;
        FR_TRY(add_polygon(self, (fr_crack_polygon){.count = 3, .corners = {right, pole, left}}));
        FR_TRY(find_side(self, right, pole, &found));
        found->rank = NAN;
        found->is_crack = self->rays.items[i].is_crack && self->plan->count < LEAST_SPOKES;
        FR_TRY(find_side(self, right, left, &found));
        found->rank = NAN;
        found->is_crack = i > 0 && self->plan->count >= LEAST_SPOKES;
    }
    return FR_OK;
}

/* ---- Cross cracks and pieces ---- */

/* No two share an end, so each stops on a radial crack in a T, and no ring closes. */
static fr_status open_cross_cracks(grower *self)
{
    fr_keyed *order = fr_arena_array(self->scratch, 2 * self->sides.count, sizeof *order);
    bool *is_taken = fr_arena_zeroed(self->scratch, self->map->points.count, sizeof *is_taken);
    if (!order || !is_taken)
        return FR_ERR_MEMORY;
    size_t count = 0;
    for (uint32_t i = 0; i < self->sides.count; i++) {
        const side *each = &self->sides.items[i];
        if (!isnan(each->rank) && is_on_glass(self, each->ends[0]) && is_on_glass(self, each->ends[1]))
            order[count++] = (fr_keyed){(uint32_t)((each->rank + 1) * 0x1p24), i};
    }
    fr_keyed_sort(order, order + count, count);
    for (size_t i = 0; i < count && self->piece_count < self->plan->count; i++) {
        side *each = &self->sides.items[order[i].index];
        if (is_taken[each->ends[0]] || is_taken[each->ends[1]])
            continue;
        each->is_crack = is_taken[each->ends[0]] = is_taken[each->ends[1]] = true;
        self->piece_count++;
    }
    return FR_OK;
}

static fr_status number_pieces(const grower *self)
{
    fr_crack_map *map = self->map;
    uint32_t *sets = fr_arena_array(self->scratch, map->polygons.count, sizeof *sets);
    map->pieces = fr_arena_array(self->arena, map->polygons.count, sizeof *map->pieces);
    if (!sets || !map->pieces)
        return FR_ERR_MEMORY;
    fr_union_find_reset(sets, map->polygons.count);
    for (size_t i = 0; i < self->sides.count; i++) {
        const side *each = &self->sides.items[i];
        if (!each->is_crack && each->polygons[1] != FR_NONE)
            fr_union_find_join(sets, each->polygons[0], each->polygons[1]);
    }
    for (uint32_t i = 0; i < map->polygons.count; i++)
        if (fr_union_find_root(sets, i) == i)
            map->pieces[i] = (uint32_t)map->piece_count++;
    for (uint32_t i = 0; i < map->polygons.count; i++)
        map->pieces[i] = map->pieces[fr_union_find_root(sets, i)];
    return FR_OK;
}

/* On the plane, the sides between the rays' ends must clear the pane, though they are chords of an uneven ring. */
static bool has_arrived(const grower *self, double reach)
{
    return self->plan->is_flat ? 0.75 * (self->distance - 0.3 * self->stride) > reach
                               : self->distance + self->stride > reach;
}

static fr_status grow(grower *self)
{
    double root = sqrt((double)self->plan->count), reach = reach_of(self->plan);
    self->radius = fr_clamp(self->plan->radius, reach / 1000, reach);
    self->ring_phase = 0.5;
    self->ring_rank = -RING_STRENGTH;
    self->growth = fr_min(0.3, 2.2 / root);
    FR_TRY(start_rays(self, (size_t)fr_max(LEAST_SPOKES, 1.3 * root)));
    while (!has_arrived(self, reach))
        FR_TRY(take_step(self));
    if (!self->plan->is_flat)
        FR_TRY(close_sphere(self));
    FR_TRY(open_cross_cracks(self));
    return number_pieces(self);
}

fr_status fr_crack_map_make(fr_arena *arena, const fr_crack_plan *plan, fr_crack_map *map)
{
    fr_arena scratch = fr_arena_make(arena->context);
    *map = (fr_crack_map){0};
    fr_status status = grow(&(grower){.plan = plan,
                                      .map = map,
                                      .arena = arena,
                                      .scratch = &scratch,
                                      .random = fr_random_make(plan->seed, "cracks", 0)});
    fr_arena_release(&scratch);
    return status;
}
