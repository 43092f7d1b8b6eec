/* Seeded heaps of parts that overlap, touch and all but touch, checked against measures that are found another way.
 *
 * TEST_ROUNDS sets the rounds for each kind of heap, and TEST_FIRST_ROUND the first one's number. Odd rounds are
 * turned. A failure names its round. */
#include <stdio.h>
#include <string.h>

#include "base/random.h"
#include "geometry/exact.h"
#include "mesh/bvh.h"
#include "mesh/ray.h"
#include "mesh/result.h"
#include "support/box_model.h"
#include "support/checker.h"
#include "support/heap.h"
#include "support/rounds.h"
#include "support/spelling.h"
#include "support/suite.h"

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
#define STEP 0x1p-21 /* Of the lattice of a heap that is 4 to 8 wide. */
#define REACH 20     /* In steps: how far the arrangement and rounding may move a face. */
#define WALL 0.25    /* Round a box's cavity. */

enum {
    MOST_BOXES = 8,
    LINE_COUNT = 40,
};

typedef struct box {
    fr_bounds bounds;
    bool is_hollow;
} box;

typedef struct scene {
    test_points mesh;
    box boxes[MOST_BOXES];
    int box_count;
    bool has_curves; /* The boxes are not all of it. */
} scene;

static int below(fr_random *random, int limit)
{
    return (int)(fr_random_bits(random) % (uint64_t)limit);
}

static fr_vec3 all(double value)
{
    return fr_vec3_make(value, value, value);
}

/* Each coordinate is a whole number from `least` on, of which there are `count`. */
static fr_vec3 whole_point(fr_random *random, int least, int count)
{
    fr_vec3 point;
    for (int k = 0; k < 3; k++)
        point.at[k] = least + below(random, count);
    return point;
}

static fr_bounds cavity_of(box own)
{
    return (fr_bounds){fr_vec3_add(own.bounds.low, all(WALL)), fr_vec3_sub(own.bounds.high, all(WALL))};
}

static double bounds_volume(fr_bounds bounds)
{
    fr_vec3 size = fr_bounds_size(bounds);
    return size.x * size.y * size.z;
}

static double box_volume(box own)
{
    return bounds_volume(own.bounds) - (own.is_hollow ? bounds_volume(cavity_of(own)) : 0);
}

static void add_box(scene *heap, box own)
{
    heap->boxes[heap->box_count++] = own;
    test_mesh_add_box(&heap->mesh, own.bounds.low, own.bounds.high);
    if (!own.is_hollow)
        return;
    size_t first = heap->mesh.count;
    test_mesh_add_box(&heap->mesh, cavity_of(own).low, cavity_of(own).high);
    test_mesh_turn(&heap->mesh, first);
}

static int count_shared_corners(const fr_bounds *a, const fr_bounds *b)
{
    int count = 1;
    for (int k = 0; k < 3; k++) {
        double low = round(a->low.at[k]), high = round(a->high.at[k]);
        double other_low = round(b->low.at[k]), other_high = round(b->high.at[k]);
        count *= (low == other_low) + (low == other_high) + (high == other_low) + (high == other_high);
    }
    return count;
}

/* Whether it is plain which parts the boxes are, and which is the smallest. Welding may make one part of two that share
 * an edge. */
static bool has_plain_parts(const scene *heap)
{
    for (int a = 0; a < heap->box_count; a++)
        for (int b = 0; b < a; b++)
            if (fabs(box_volume(heap->boxes[a]) - box_volume(heap->boxes[b])) < 0.01 ||
                count_shared_corners(&heap->boxes[a].bounds, &heap->boxes[b].bounds) > 1)
                return false;
    return true;
}

/* Whole coordinates, each off by up to `most_steps`. Half of the heaps have plain parts. */
static void add_boxes(scene *heap, fr_random *random, int most_steps, bool has_cavity)
{
    bool is_plain = below(random, 2);
    for (int count = 2 + below(random, MOST_BOXES - 1); heap->box_count < count;) {
        size_t corner_count = heap->mesh.count;
        box own = {.bounds.low = whole_point(random, 0, 4), .is_hollow = has_cavity && heap->box_count < 3};
        own.bounds.high = fr_vec3_add(own.bounds.low, whole_point(random, 1, 4));
        own.bounds.low = fr_vec3_step(own.bounds.low, whole_point(random, 0, most_steps + 1), STEP);
        own.bounds.high = fr_vec3_step(own.bounds.high, whole_point(random, 0, most_steps + 1), STEP);
        add_box(heap, own);
        if (is_plain && !has_plain_parts(heap)) {
            heap->box_count--;
            heap->mesh.count = corner_count;
        }
    }
}

static void make_flush(scene *heap, fr_random *random)
{
    add_boxes(heap, random, 0, false);
}

static void make_nearly_flush(scene *heap, fr_random *random)
{
    add_boxes(heap, random, 1 + below(random, 30), false);
}

static void make_hollow(scene *heap, fr_random *random)
{
    add_boxes(heap, random, 0, true);
}

/* Cubes of a grid, which touch along faces and edges and at corners, and may repeat. */
static void make_touching(scene *heap, fr_random *random)
{
    while (heap->box_count < MOST_BOXES) {
        fr_vec3 low = fr_vec3_scale(whole_point(random, 0, 3), 2);
        add_box(heap, (box){.bounds = {low, fr_vec3_add(low, all(2))}});
    }
}

static void make_repeated(scene *heap, fr_random *random)
{
    add_boxes(heap, random, 0, false);
    for (int count = heap->box_count; heap->box_count < MOST_BOXES;)
        add_box(heap, heap->boxes[below(random, count)]);
}

/* Each box lies in the one before, and is flush with some of its sides. */
static void make_nested(scene *heap, fr_random *random)
{
    box own = {.bounds = {all(0), all(7)}};
    while (heap->box_count < 4) {
        add_box(heap, own);
        own.bounds.low = fr_vec3_add(own.bounds.low, whole_point(random, 0, 2));
        own.bounds.high = fr_vec3_sub(own.bounds.high, whole_point(random, 0, 2));
    }
}

static void make_balls(scene *heap, fr_random *random)
{
    add_boxes(heap, random, 0, false);
    heap->has_curves = true;
    for (int count = 2 + below(random, 4); count > 0; count--) {
        fr_vec3 center = whole_point(random, 2, 3);
        int radius = 1 + below(random, 2);
        test_mesh_add_ball(&heap->mesh, center, radius, 4 + 4 * below(random, 3));
    }
}

/* A torus is bent into a figure of eight, whose two passes are level or nearly so. */
static void make_crossed_tube(scene *heap, fr_random *random)
{
    double rise = 0.1 * below(random, 3);
    heap->has_curves = true;
    test_mesh_add_torus(&heap->mesh, 1, 0.2, 14 + below(random, 12));
    for (fr_vec3 *point = heap->mesh.items; point < heap->mesh.items + heap->mesh.count; point++) {
        fr_vec3 level = fr_vec3_make(point->x, point->y, 0), turn = fr_vec3_unit(level);
        fr_vec3 middle = fr_vec3_make(3 * turn.x, 3 * turn.x * turn.y, rise * turn.y + point->z);
        fr_vec3 sideways = fr_vec3_unit(fr_vec3_make(turn.x * turn.x - turn.y * turn.y, turn.y, 0));
        *point = fr_vec3_step(fr_vec3_add(middle, all(3)), sideways, fr_vec3_length(level) - 1);
    }
}

static const struct {
    const char *name;
    void (*make)(scene *heap, fr_random *random);
} kinds[] = {{"flush", make_flush},       {"nearly flush", make_nearly_flush}, {"hollow", make_hollow},
             {"touching", make_touching}, {"repeated", make_repeated},         {"nested", make_nested},
             {"balls", make_balls},       {"crossed tube", make_crossed_tube}};

static const char *const modes[] = {"unite", "separate"};

static scene make_scene(int kind, long round)
{
    fr_random random = fr_random_make((uint64_t)round, "heap", (uint64_t)kind);
    scene heap = {0};
    kinds[kind].make(&heap, &random);
    fr_vec3 axis = whole_point(&random, -3, 7);
    if (round % 2)
        test_points_transform(&heap.mesh, test_rotation(axis.x, axis.y, axis.z, 1 + below(&random, 5)));
    return heap;
}

static test_job run(const test_points *mesh, const char *mode, const char *more, const fr_call *call)
{
    test_buffer file = test_mesh_obj(mesh, true), parameters = {0};
    test_buffer_print(&parameters, "{\"format\":\"glb\",\"count\":8,\"overlaps\":\"%s\"%s}", mode, more);
    test_job job = test_job_run(&file, parameters.bytes, call);
    test_buffer_free(&parameters);
    test_buffer_free(&file);
    return job;
}

static bool has_kept_overlaps(const fr_solid *solid)
{
    for (size_t i = 0; i < solid->warnings.count; i++)
        if (strcmp(solid->warnings.items[i].code, "overlaps_kept") == 0)
            return true;
    return false;
}

static int compare_numbers(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* The smallest box that has material at a place, or -1. */
static int find_owner(const scene *heap, fr_vec3 place)
{
    int owner = -1;
    for (int b = 0; b < heap->box_count; b++) {
        box own = heap->boxes[b];
        fr_bounds cavity = cavity_of(own), point = {place, place};
        if (fr_bounds_hold(&own.bounds, &point) && !(own.is_hollow && fr_bounds_hold(&cavity, &point)) &&
            (owner < 0 || box_volume(own) < box_volume(heap->boxes[owner])))
            owner = b;
    }
    return owner;
}

/* The planes of all faces divide space into blocks, each of which has one owner. */
static void measure_boxes(const scene *heap, double volumes[MOST_BOXES])
{
    double planes[3][4 * MOST_BOXES];
    int count = 0;
    for (int k = 0; k < 3; k++) {
        count = 0;
        for (const box *own = heap->boxes; own < heap->boxes + heap->box_count; own++)
            for (int inner = 0; inner <= own->is_hollow; inner++) {
                planes[k][count++] = own->bounds.low.at[k] + inner * WALL;
                planes[k][count++] = own->bounds.high.at[k] - inner * WALL;
            }
        qsort(planes[k], (size_t)count, sizeof(double), compare_numbers);
    }
    for (int i = 0, side = count - 1; i < side * side * side; i++) {
        int x = i % side, y = i / side % side, z = i / side / side;
        fr_bounds block = {fr_vec3_make(planes[0][x], planes[1][y], planes[2][z]),
                           fr_vec3_make(planes[0][x + 1], planes[1][y + 1], planes[2][z + 1])};
        int owner = find_owner(heap, fr_bounds_middle(block));
        if (owner >= 0)
            volumes[owner] += bounds_volume(block);
    }
}

static void measure_groups(const fr_solid *solid, double volumes[MOST_BOXES])
{
    double step = solid->lattice.step;
    for (const fr_body *body = solid->bodies.items; body < solid->bodies.items + solid->bodies.count; body++) {
        const fr_bvh_node *node = &solid->nodes.items[body->root];
        ck_assert_uint_lt(body->group, MOST_BOXES);
        for (uint32_t t = node->first; t < node->first + node->count; t++)
            volumes[body->group] += (double)fr_triangle_six_volumes(solid, t) / 6 * step * step * step;
    }
}

static bool agree(const char *what, double found, double expected, double slack, test_fault *fault)
{
    snprintf(fault->text, sizeof fault->text, "%s is %.9g and should be %.9g", what, found, expected);
    return fabs(found - expected) <= slack;
}

static bool check_volumes(const scene *heap, const fr_result *result, test_fault *fault)
{
    const fr_solid *solid = result->solid;
    double expected[MOST_BOXES] = {0}, found[MOST_BOXES] = {0}, total = 0;
    double slack = REACH * solid->lattice.step * solid->area;
    measure_boxes(heap, expected);
    for (int b = 0; b < MOST_BOXES; b++)
        total += expected[b];
    if (!agree("the volume", solid->volume, total, slack, fault))
        return false;
    if (result->options.overlaps != FR_OVERLAPS_SEPARATE || !has_plain_parts(heap))
        return true;
    measure_groups(solid, found);
    qsort(expected, MOST_BOXES, sizeof *expected, compare_numbers);
    qsort(found, MOST_BOXES, sizeof *found, compare_numbers);
    for (int b = 0; b < MOST_BOXES; b++)
        if (!agree("a part's volume", found[b], expected[b], slack, fault))
            return false;
    return true;
}

typedef struct line {
    fr_vec3 origin, direction;
} line;

/* Where a line passes through a triangle, and the cosine between them: below 0 on the way in, and 0 if it misses. */
typedef struct crossing {
    double along, cosine;
} crossing;

static crossing cross(line probe, const fr_vec3 corners[3])
{
    int turns = 0;
    for (int k = 0; k < 3; k++)
        turns += fr_vec3_dot(probe.direction, fr_vec3_normal(probe.origin, corners[k], corners[(k + 1) % 3])) > 0;
    fr_vec3 normal = fr_vec3_unit(fr_vec3_normal(corners[0], corners[1], corners[2]));
    double cosine = fr_vec3_dot(normal, probe.direction);
    if (turns % 3 || cosine == 0)
        return (crossing){0};
    return (crossing){fr_vec3_dot(normal, fr_vec3_sub(corners[0], probe.origin)) / cosine, cosine};
}

/* The length of the line that lies in any part. `leverage` is how much that changes as the faces move. */
static double length_in_parts(line probe, const test_points *mesh, double *leverage)
{
    crossing *crossings = test_resize(NULL, mesh->count, sizeof *crossings);
    size_t count = 0;
    for (size_t i = 0; i < mesh->count; i += 3) {
        crossings[count] = cross(probe, mesh->items + i);
        count += crossings[count].cosine != 0;
    }
    qsort(crossings, count, sizeof *crossings, compare_numbers);
    double length = 0;
    for (size_t i = 0, depth = 0; i < count; i++) {
        length += depth ? crossings[i].along - crossings[i - 1].along : 0;
        depth = crossings[i].cosine < 0 ? depth + 1 : depth - 1;
        *leverage += 1 / fabs(crossings[i].cosine);
    }
    free(crossings);
    return length;
}

/* What lies in two fragments, or twice in one, counts twice. */
static double length_in_fragments(line probe, const fr_result *result)
{
    double length = 0;
    probe.origin = fr_lattice_from_world(&result->solid->lattice, probe.origin);
    for (size_t i = 0; i < result->fragments.count; i++)
        for (uint32_t t = 0; t < result->fragments.items[i].triangle_count; t++) {
            fr_vec3 corners[3];
            fr_fragment_corners(&result->fragments.items[i], t, corners);
            crossing found = cross(probe, corners);
            length += found.cosine < 0 ? -found.along : found.along;
        }
    return length * result->solid->lattice.step;
}

static fr_vec3 place_within(fr_random *random, fr_bounds bounds)
{
    for (int k = 0; k < 3; k++)
        bounds.low.at[k] += fr_random_unit(random) * (bounds.high.at[k] - bounds.low.at[k]);
    return bounds.low;
}

static bool check_lines(const scene *heap, const fr_result *result, test_fault *fault)
{
    fr_random random = fr_random_make(0, "lines", 0);
    for (int i = 0; i < LINE_COUNT; i++) {
        line probe = {.origin = place_within(&random, result->solid->bounds)};
        probe.direction = fr_vec3_unit(fr_vec3_sub(place_within(&random, result->solid->bounds), probe.origin));
        double leverage = 1, expected = length_in_parts(probe, &heap->mesh, &leverage);
        if (!agree("the length of a line inside", length_in_fragments(probe, result), expected,
                   REACH * result->solid->lattice.step * leverage, fault))
            return false;
    }
    return true;
}

static bool check_job(const scene *heap, const test_job *job, test_fault *fault)
{
    return test_check_fragments(job, fault) && test_check_manifold(job->result, fault) &&
           agree("overlaps_kept", has_kept_overlaps(job->solid), 0, 0, fault) &&
           (heap->has_curves || check_volumes(heap, job->result, fault)) && check_lines(heap, job->result, fault);
}

START_TEST(heaps_fill_their_space_once)
{
    test_rounds rounds = test_rounds_read(12);
    for (long round = rounds.first; round < rounds.end; round++) {
        scene heap = make_scene(_i / 2, round);
        test_job job = run(&heap.mesh, modes[_i % 2], "", NULL);
        test_fault fault;
        ck_assert_msg(check_job(&heap, &job, &fault), "%s, %s, round %ld: %s", kinds[_i / 2].name, modes[_i % 2], round,
                      fault.text);
        test_job_free(&job);
        test_points_free(&heap.mesh);
    }
}
END_TEST

START_TEST(the_checks_notice_space_that_counts_twice)
{
    scene heap = make_scene(_i, 0);
    test_job job = run(&heap.mesh, "keep", "", NULL);
    test_fault fault;
    ck_assert(test_check_fragments(&job, &fault));
    ck_assert(!check_lines(&heap, job.result, &fault) && !check_volumes(&heap, job.result, &fault));
    test_job_free(&job);
    test_points_free(&heap.mesh);
}
END_TEST

START_TEST(threads_do_not_change_the_bytes)
{
    scene heap = make_scene(_i / 2, 1);
    test_heap memory = {0};
    fr_call one = test_heap_call(&memory), four = one;
    one.threads = 1;
    four.threads = 4;
    test_job first = run(&heap.mesh, modes[_i % 2], "", &one), second = run(&heap.mesh, modes[_i % 2], "", &four);
    ck_assert(first.status == FR_OK && test_buffer_equal(&first.output, &second.output));
    test_job_free(&first);
    test_job_free(&second);
    test_points_free(&heap.mesh);
}
END_TEST

START_TEST(closed_parts_may_overlap_without_repair)
{
    scene heap = {0};
    add_box(&heap, (box){.bounds = {all(0), all(4)}, .is_hollow = true});
    add_box(&heap, (box){.bounds = {fr_vec3_make(3, 0, 1), fr_vec3_make(6, 3, 3)}});
    test_job job = run(&heap.mesh, modes[_i], ",\"repair\":\"none\"", NULL);
    test_fault fault;
    ck_assert_msg(check_job(&heap, &job, &fault), "%s", fault.text);
    test_job_free(&job);
    test_points_free(&heap.mesh);
}
END_TEST

enum {
    STRIDE = 8 /* A normal, UVs and a colour. */
};

/* All but the normal are linear in the place, and tell the material. */
static void paint(fr_vec3 place, fr_vec3 normal, uint32_t material, float row[STRIDE])
{
    for (int k = 0; k < 3; k++)
        row[k] = (float)normal.at[k];
    for (int k = 3; k < STRIDE; k++)
        row[k] = (float)((place.at[k % 3] + k * place.at[(k + 1) % 3] / 8 + material) / 32 + 0.4);
}

/* Each 12 triangles, as many as a box has, get a material of their own. */
static fr_model *make_painted_model(box_model *storage, const test_points *mesh)
{
    fr_model *model = box_model_begin(storage);
    memset(model->hash, '0', FR_HASH_SIZE - 1);
    model->layout = (fr_layout){{{"NORMAL", FR_CHANNEL_NORMAL, 0, 3},
                                 {"TEXCOORD_0", FR_CHANNEL_PLAIN, 3, 2},
                                 {"COLOR_0", FR_CHANNEL_PLAIN, 5, 3}},
                                3,
                                STRIDE};
    fr_material material = fr_material_plain("paint");
    material.channels = 7;
    ck_assert(fr_list_resize(&model->arena, &model->attributes, STRIDE * mesh->count));
    for (uint32_t i = 0; i < mesh->count; i++) {
        const fr_vec3 *corners = mesh->items + i - i % 3;
        paint(mesh->items[i], fr_vec3_unit(fr_vec3_normal(corners[0], corners[1], corners[2])), i / 36,
              model->attributes.items + (size_t)STRIDE * i);
        fr_triangle triangle = {{i, i + 1, i + 2}, {i, i + 1, i + 2}, i / 36};
        if (!fr_list_push(&model->arena, &model->positions, mesh->items[i]) ||
            (i % 3 == 0 && !fr_list_push(&model->arena, &model->triangles, triangle)) ||
            (i % 36 == 0 && !fr_list_push(&model->arena, &model->materials, material)))
            ck_abort_msg("no memory for a model");
    }
    return model;
}

static test_job cut_model(const fr_model *model, const char *mode)
{
    test_job job = {0};
    test_buffer text = {0};
    test_buffer_print(&text, "{\"count\":8,\"overlaps\":\"%s\"}", mode);
    ck_assert_int_eq(test_recipe_parse(NULL, text.bytes, &job.recipe, NULL), FR_OK);
    ck_assert_int_eq(fr_model_repair(model, job.recipe, NULL, &job.solid, NULL), FR_OK);
    ck_assert_int_eq(fr_solid_fracture(job.solid, job.recipe, NULL, &job.result, NULL), FR_OK);
    test_buffer_free(&text);
    return job;
}

/* The largest error of an attribute. Slivers have no normal to speak of, and so are left out. */
static double paint_error(const fr_solid *solid, const fr_fragment *fragment, const fr_face *face)
{
    double error = 0;
    for (uint32_t t = face->first; t < face->first + face->count; t++) {
        fr_vec3 at[3];
        fr_fragment_corners(fragment, t, at);
        for (int k = 0; k < 3; k++)
            at[k] = fr_lattice_to_world(&solid->lattice, at[k]);
        fr_vec3 normal = fr_vec3_normal(at[0], at[1], at[2]);
        for (int k = 0; k < 3 && fr_vec3_length(normal) > 0.01; k++) {
            float expected[STRIDE];
            paint(at[k], fr_vec3_unit(normal), face->material, expected);
            const float *row = fragment->attributes + (size_t)STRIDE * fragment->rows[t].at[k];
            for (int i = 0; i < STRIDE; i++)
                error = fr_max(error, fabs((double)row[i] - expected[i]) * (i < 3 ? 1e-3 : 1));
        }
    }
    return error;
}

START_TEST(attributes_and_materials_carry_through)
{
    test_rounds rounds = test_rounds_read(2);
    for (long round = rounds.first; round < rounds.end; round++) {
        scene heap = make_scene(_i / 2, round);
        box_model storage;
        fr_model *model = make_painted_model(&storage, &heap.mesh);
        test_job job = cut_model(model, modes[_i % 2]);
        double error = 0, painted_count = 0;
        for (size_t i = 0; i < job.result->fragments.count; i++) {
            const fr_fragment *fragment = &job.result->fragments.items[i];
            for (const fr_face *face = fragment->faces; face < fragment->faces + fragment->face_count; face++)
                if (face->material != FR_MATERIAL_INTERIOR) {
                    error = fr_max(error, paint_error(job.solid, fragment, face));
                    painted_count++;
                }
        }
        ck_assert_msg(painted_count > 0 && error < 1e-5, "%s, %s, round %ld: an attribute is off by %g",
                      kinds[_i / 2].name, modes[_i % 2], round, error);
        test_job_free(&job);
        fr_model_free(model);
        test_points_free(&heap.mesh);
    }
}
END_TEST

START_TEST(what_glass_holds_keeps_its_surface)
{
    test_points mesh = {0};
    test_mesh_add_box(&mesh, all(0), all(4));
    test_mesh_add_box(&mesh, all(1), fr_vec3_make(2, 2, 6));
    box_model storage;
    fr_model *model = make_painted_model(&storage, &mesh);
    model->materials.items[0].transmission = _i;
    test_job job = cut_model(model, "unite");
    double area = 0, step = job.solid->lattice.step;
    for (size_t t = 0; t < job.solid->triangles.count; t++)
        if (job.solid->triangles.items[t].material == 1)
            area += fr_vec3_length(fr_triangle_normal(job.solid, t)) / 2 * step * step;
    ck_assert_double_eq_tol(area, _i ? 22 : 9, 1e-3);
    ck_assert_double_eq_tol(job.result->volume, 66, 1e-3);
    test_job_free(&job);
    fr_model_free(model);
    test_points_free(&mesh);
}
END_TEST

/* A bow tie, drawn out along z, has one lobe that is inside out. It lies in a box, and must take nothing from it. */
START_TEST(a_lobe_that_is_inside_out_makes_no_hole)
{
    test_points mesh = {0};
    test_mesh_add_box(&mesh, fr_vec3_make(0, -1, 0), fr_vec3_make(3, 1, 1));
    for (size_t i = 0; i < mesh.count; i++)
        mesh.items[i].y *= mesh.items[i].x > 0 ? -0.5 : 1;
    test_mesh_add_box(&mesh, fr_vec3_make(1.9, -2, -1), fr_vec3_make(4, 2, 2));
    test_job job = run(&mesh, "unite", "", NULL);
    ck_assert_int_eq(job.status, FR_OK);
    ck_assert_int_eq(
        fr_ray_winding(job.solid, 0, fr_lattice_from_world(&job.solid->lattice, fr_vec3_make(2.9, 0.01, 0.5))).number,
        1);
    test_job_free(&job);
    test_points_free(&mesh);
}
END_TEST

/* In the loose heap a part crosses a few others, and in the tight one all of them. */
START_TEST(two_thousand_parts_fit_a_budget)
{
    bool is_tight = _i / 2;
    fr_random random = fr_random_make(0, "large heap", 0);
    scene heap = {0};
    for (int i = 0; i < 2000; i++) {
        fr_vec3 low = place_within(&random, (fr_bounds){all(0), all(is_tight ? 0.5 : 14)});
        test_mesh_add_box(&heap.mesh, low, fr_vec3_add(low, all(1)));
    }
    test_heap memory = {0};
    fr_call call = test_heap_call(&memory);
    call.memory_budget = 512 << 20;
    test_job job = run(&heap.mesh, modes[_i % 2], "", &call);
    test_fault fault;
    ck_assert_msg(test_check_fragments(&job, &fault), "%s", fault.text);
    ck_assert_int_eq(has_kept_overlaps(job.solid), is_tight);
    if (is_tight)
        ck_assert_double_eq_tol(job.solid->volume, 2000, 0.01);
    else
        ck_assert_msg(check_lines(&heap, job.result, &fault), "%s", fault.text);
    test_job_free(&job);
    test_points_free(&heap.mesh);
}
END_TEST

static fr_wide draw_wide(fr_random *random, int bits)
{
    fr_unsigned_wide value = (fr_unsigned_wide)fr_random_bits(random) << 64;
    value |= fr_random_bits(random);
    fr_wide size = (fr_wide)(value >> (128 - bits));
    return below(random, 2) ? size : -size;
}

/* Adding a multiple of one row or column to another keeps the determinant. So a diagonal matrix, whose sign is plain,
 * is stirred until its numbers are large and all but cancel. */
START_TEST(determinants_have_the_sign_of_their_diagonal_form)
{
    fr_random random = fr_random_make(0, "determinants", 0);
    int wrong_count = 0;
    for (int round = 0; round < 20000; round++) {
        fr_wide rows[3][3] = {{0}};
        int sign = 1, bits = 1 + below(&random, 119);
        for (int k = 0; k < 3; k++) {
            rows[k][k] = draw_wide(&random, round % 2 ? bits : 2);
            sign *= (rows[k][k] > 0) - (rows[k][k] < 0);
        }
        for (int stir = 0; stir < 100; stir++) {
            int to = below(&random, 3), from = (to + 1 + below(&random, 2)) % 3;
            fr_wide factor = draw_wide(&random, 6), *targets[3], sums[3];
            bool fits = true;
            for (int k = 0; k < 3; k++) {
                targets[k] = stir % 2 ? &rows[to][k] : &rows[k][to];
                sums[k] = *targets[k] + factor * (stir % 2 ? rows[from][k] : rows[k][from]);
                fits &= (sums[k] < 0 ? -sums[k] : sums[k]) >> 120 == 0;
            }
            for (int k = 0; fits && k < 3; k++)
                *targets[k] = sums[k];
        }
        wrong_count += fr_exact_determinant_sign(rows[0], rows[1], rows[2]) != sign;
    }
    ck_assert_int_eq(wrong_count, 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("overlap properties");
    TCase *heaps = tcase_create("heaps"), *cases = tcase_create("cases"), *large = tcase_create("large");
    tcase_add_loop_test(heaps, heaps_fill_their_space_once, 0, 2 * COUNT(kinds));
    tcase_add_loop_test(heaps, attributes_and_materials_carry_through, 0, 2 * COUNT(kinds));
    tcase_add_loop_test(cases, the_checks_notice_space_that_counts_twice, 0, 2);
    tcase_add_loop_test(cases, threads_do_not_change_the_bytes, 0, 2 * COUNT(kinds));
    tcase_add_loop_test(cases, closed_parts_may_overlap_without_repair, 0, 2);
    tcase_add_loop_test(cases, what_glass_holds_keeps_its_surface, 0, 2);
    tcase_add_test(cases, determinants_have_the_sign_of_their_diagonal_form);
    tcase_add_test(large, a_lobe_that_is_inside_out_makes_no_hole);
    tcase_add_loop_test(large, two_thousand_parts_fit_a_budget, 0, 4);
    suite_add_tcase(suite, heaps);
    suite_add_tcase(suite, cases);
    suite_add_tcase(suite, large);
    return suite;
}
