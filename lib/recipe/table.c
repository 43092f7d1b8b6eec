#include "recipe/table.h"

#include <pthread.h>
#include <string.h>

#include "mesh/format.h"
#include "recipe/presets.h"
#include "recipe/value.h"

#define FIELD(field) .name = #field, .offset = FR_OPTION(field)
#define SELECTOR                                                                                                       \
    .type = &fr_type_selector, .least = 1, .most = FR_LONGEST_SELECTOR_ITEM, .fallback = NAN, .shapes_solid = true

#define MOST_EXACT_INTEGER 9007199254740991.0 /* Every JSON reader holds those up to 2^53 - 1. */
#define MOST_COORDINATE 1e18                  /* Its square is still a float. */
#define MOST_WEIGHT 1e36                      /* A weight is a squared length. */
#define LEAST_SCALE 1e-12
#define MOST_SCALE 1e12
#define NEARLY_ALL 0.999999
#define LONGEST_COMPARED 32

static const char *const repairs[] = {[FR_REPAIR_AUTO] = "auto",
                                      [FR_REPAIR_FILL] = "fill",
                                      [FR_REPAIR_THICKEN] = "thicken",
                                      [FR_REPAIR_NONE] = "none",
                                      NULL};
static const char *const overlap_modes[] = {
    [FR_OVERLAPS_UNITE] = "unite", [FR_OVERLAPS_SEPARATE] = "separate", [FR_OVERLAPS_KEEP] = "keep", NULL};
static const char *const up_axes[] = {[FR_UP_Y] = "y", [FR_UP_Z] = "z", NULL};
static const char *const helper_modes[] = {[FR_HELPERS_OMIT] = "omit", [FR_HELPERS_KEEP] = "keep", NULL};
static const char *const cells[] = {
    [FR_CELLS_SOLID] = "solid", [FR_CELLS_PRISM] = "prism", [FR_CELLS_TRIANGLE] = "triangle", NULL};
static const char *const islands[] = {[FR_ISLANDS_SPLIT] = "split", [FR_ISLANDS_KEEP] = "keep", NULL};
static const char *const finishes[] = {
    [FR_FINISH_NONE] = "none", [FR_FINISH_CONCRETE] = "concrete", [FR_FINISH_STONE] = "stone",
    [FR_FINISH_WOOD] = "wood", [FR_FINISH_BRICK] = "brick",       NULL};
static const char *const layouts[] = {[FR_LAYOUT_NODES] = "nodes",
                                      [FR_LAYOUT_MERGED] = "merged",
                                      [FR_LAYOUT_BODIES] = "bodies",
                                      [FR_LAYOUT_UCX] = "ucx",
                                      NULL};
static const char *const animations[] = {[FR_ANIMATE_NONE] = "none",
                                         [FR_ANIMATE_EXPLODE] = "explode",
                                         [FR_ANIMATE_BULLET] = "bullet",
                                         [FR_ANIMATE_PEEL] = "peel",
                                         NULL};

#define SIDE_FILE .type = &fr_type_file, .least = 1, .most = 4096, .fallback = NAN

/* The canonical form follows this order. A new row may go anywhere, but moving old ones would change keys. */
const fr_parameter fr_parameters[] = {
    {FIELD(box), .type = &fr_type_vector, .least = LEAST_SCALE, .most = MOST_SCALE, .fallback = NAN,
     .help = "The width, height and depth of a box about the origin, to break in place of a mesh."},
    {FIELD(seed), .type = &fr_type_integer, .least = -MOST_EXACT_INTEGER, .most = MOST_EXACT_INTEGER, .fallback = 0,
     .scope = FR_SCOPE_LEVEL, .help = "Decides all that is random. Another seed gives other fragments."},
    {FIELD(format), .type = &fr_type_choice, .choices = fr_format_names, .fallback = FR_FORMAT_GLTF,
     .help = "The result's format: glTF as one JSON file, binary glTF, plain JSON arrays, Wavefront OBJ, USDZ, or a "
             "zip archive of an OBJ with its materials and images."},
    {FIELD(name), .type = &fr_type_string, .least = 1, .most = 255, .fallback_text = "fractured",
     .help = "The name of the node that holds the fragments."},
    {FIELD(preset), .type = &fr_type_choice, .choices = fr_preset_names, .fallback = 0, .scope = FR_SCOPE_MATERIAL,
     .help = "A material: defaults scaled to the mesh, which every parameter that is given overrides."},
    {FIELD(unit), .type = &fr_type_unit, .least = LEAST_SCALE, .most = MOST_SCALE, .fallback = 1, .shapes_solid = true,
     .help = "The file's unit of length, by name or in metres. The result and all other parameters are in metres."},
    {FIELD(up), .type = &fr_type_choice, .choices = up_axes, .fallback = FR_UP_Y, .shapes_solid = true,
     .help = "The axis that points up in the file. The result and all other parameters have y up."},
    {FIELD(repair), .type = &fr_type_choice, .choices = repairs, .fallback = FR_REPAIR_AUTO, .shapes_solid = true,
     .help = "How open parts become solid: by filling holes, by thickening, or by a choice for each. `none` refuses."},
    {FIELD(thickness), .type = &fr_type_number, .least = LEAST_SCALE, .most = MOST_SCALE, .fallback = NAN,
     .shapes_solid = true,
     .help = "The depth added behind a thickened surface. By default, 0.5% of the diagonal of the mesh's bounds."},
    {FIELD(overlaps), .type = &fr_type_choice, .choices = overlap_modes, .fallback = FR_OVERLAPS_UNITE,
     .shapes_solid = true, .scope = FR_SCOPE_MATERIAL,
     .help = "Where parts overlap: unite them, keep each a solid of its own, or keep them as they are and count the "
             "space twice."},
    {FIELD(hollow), .type = &fr_type_number, .least = LEAST_SCALE, .most = MOST_SCALE, .fallback = NAN,
     .shapes_solid = true, .scope = FR_SCOPE_MATERIAL,
     .help = "Leaves only a wall this thick behind the surface. What is thinner than twice this stays solid."},
    {FIELD(only), SELECTOR,
     .help = "The parts that break, while the rest stay whole: `material:GLOB`, `node:GLOB`, `part:3,4`, `at:x,y,z`, a "
             "glob for either name, or a list of these."},
    {FIELD(keep), SELECTOR, .help = "The parts that stay whole, selected as for `only`."},
    {FIELD(exclude), SELECTOR, .help = "The parts that are left out before repair, selected as for `only`."},
    {FIELD(helpers), .type = &fr_type_choice, .choices = helper_modes, .fallback = FR_HELPERS_OMIT,
     .shapes_solid = true,
     .help = "Whether collision meshes and coarser levels of detail, known by their names, are left out or kept."},
    {FIELD(parts), .type = &fr_type_part_rules, .least = 0, .most = FR_MOST_PART_RULES, .fallback = NAN,
     .shapes_solid = true,
     .help = "Rules, each with `select` and its own preset, pattern, shaping or material, or `whole`. A part follows "
             "the first that selects it, or else the job."},
    {FIELD(pattern), .type = &fr_type_choice, .choices = fr_pattern_names, .fallback = FR_PATTERN_UNIFORM,
     .scope = FR_SCOPE_LEVEL,
     .help = "Where the cells' sites go or, for `slice`, `brick` and `planes`, where the cuts run."},
    {FIELD(count), .type = &fr_type_integer, .least = 1, .most = FR_MOST_POINTS, .fallback = 50,
     .scope = FR_SCOPE_PATTERN,
     .help = "How many sites to place, inside the solid wherever the pattern reaches it, or shards to make."},
    {FIELD(piece_size), .type = &fr_type_number, .least = LEAST_SCALE, .most = MOST_SCALE, .fallback = NAN,
     .scope = FR_SCOPE_PATTERN,
     .help = "Sets the count so that fragments are about this wide: at least 2, and at most `count` if that is given."},
    {FIELD(center), .type = &fr_type_vector, .least = -MOST_COORDINATE, .most = MOST_COORDINATE, .fallback = NAN,
     .scope = FR_SCOPE_LEVEL,
     .help = "The centre, for patterns that have one; with a preset, where it is hit. By default, the middle of the "
             "mesh's bounds."},
    {FIELD(axis), .type = &fr_type_axis, .least = -MOST_COORDINATE, .most = MOST_COORDINATE, .fallback = NAN,
     .scope = FR_SCOPE_LEVEL,
     .help = "The direction, for patterns that have one. By default, a plate's normal or the bounds' thinnest side."},
    {FIELD(radius), .type = &fr_type_number, .least = LEAST_SCALE, .most = MOST_SCALE, .fallback = NAN,
     .scope = FR_SCOPE_PATTERN,
     .help = "How far sites or cross cracks reach; for `impact`, their deviation; for `hit`, the size of the finest "
             "zone. By "
             "default, a quarter of the bounds' diagonal."},
    {FIELD(crater), .type = &fr_type_number, .least = 0, .most = MOST_SCALE, .fallback = 0, .scope = FR_SCOPE_PATTERN,
     .help = "The radius of a shallow bowl of small fragments at the surface nearest `center`, or within which bricks "
             "break. 0 for none."},
    {FIELD(steps), .type = &fr_type_integer, .least = 0, .most = FR_MOST_POINTS, .fallback = 0,
     .scope = FR_SCOPE_PATTERN,
     .help = "How many evenly spaced shells or circles the sites lie on. With 0 they lie anywhere within `radius`."},
    {FIELD(step_noise), .type = &fr_type_number, .least = 0, .most = 1, .fallback = 0.05, .scope = FR_SCOPE_PATTERN,
     .help = "The deviation of a site from its shell, as a share of the shell's radius. It needs `steps`."},
    {FIELD(points), .type = &fr_type_points, .least = -MOST_COORDINATE, .most = MOST_COORDINATE, .fallback = NAN,
     .scope = FR_SCOPE_PATTERN,
     .help = "The corners of the line that sites gather along. Giving them selects the pattern `curve`."},
    {FIELD(rings), .type = &fr_type_integer, .least = 1, .most = FR_MOST_POINTS, .fallback = 6,
     .scope = FR_SCOPE_PATTERN, .help = "How many rings of sites surround `center`. The last lies at `radius`."},
    {FIELD(spokes), .type = &fr_type_integer, .least = 1, .most = FR_MOST_POINTS, .fallback = 12,
     .scope = FR_SCOPE_PATTERN, .help = "How many sites each ring has."},
    {FIELD(jitter), .type = &fr_type_number, .least = 0, .most = 1, .fallback = NAN, .scope = FR_SCOPE_PATTERN,
     .help = "How far sites or cuts stray from their regular places. By default, 0.3 for `radial`, 0.2 for "
             "`shatter` and otherwise 0."},
    {FIELD(divisions), .type = &fr_type_counts, .least = 1, .most = FR_MOST_POINTS, .fallback = NAN,
     .scope = FR_SCOPE_PATTERN,
     .help = "How many parts the mesh's bounds are divided into along x, y and z. One number serves for all three."},
    {FIELD(sites), .type = &fr_type_points, .least = -MOST_COORDINATE, .most = MOST_COORDINATE, .fallback = NAN,
     .scope = FR_SCOPE_PATTERN,
     .help = "Your own sites, in the mesh's world space. Giving them selects the pattern `sites`."},
    {FIELD(weights), .type = &fr_type_numbers, .least = -MOST_WEIGHT, .most = MOST_WEIGHT, .fallback = NAN,
     .scope = FR_SCOPE_PATTERN,
     .help =
         "One number for each of `sites`. A point belongs to the site with the least squared distance less weight."},
    {FIELD(brick), .type = &fr_type_vector, .least = LEAST_SCALE, .most = MOST_SCALE, .fallback = NAN,
     .scope = FR_SCOPE_PATTERN,
     .help =
         "A brick's width, height and depth; by default, scaled to the mesh. Giving it selects the pattern `brick`."},
    {FIELD(planes), .type = &fr_type_planes, .least = -MOST_COORDINATE, .most = MOST_COORDINATE, .fallback = NAN,
     .scope = FR_SCOPE_PATTERN,
     .help = "Your own cuts, each [a,b,c,d] for ax+by+cz=d. Giving them selects the pattern `planes`."},
    {FIELD(cutter), SIDE_FILE, .scope = FR_SCOPE_PATTERN,
     .help = "A side file with a mesh in the model's space. What lies in each of its parts becomes a fragment, and so "
             "does the rest. Giving it selects the pattern `cutter`."},
    {FIELD(stencil), SIDE_FILE, .scope = FR_SCOPE_PATTERN,
     .help = "A side file, PNG or JPEG, whose regions become fragments. Giving it selects the pattern `stencil`."},
    {FIELD(cells), .type = &fr_type_choice, .choices = cells, .fallback = FR_CELLS_SOLID, .scope = FR_SCOPE_SITES,
     .help = "The cells' shape: 3-D Voronoi cells, or 2-D Voronoi cells or Delaunay triangles extruded along `axis`."},
    {FIELD(min_distance), .type = &fr_type_number, .least = 0, .most = MOST_SCALE, .fallback = 0,
     .scope = FR_SCOPE_SITES,
     .help = "No two sites are nearer than this. If not all fit, there are fewer, and a warning."},
    {FIELD(relax), .type = &fr_type_integer, .least = 0, .most = 100, .fallback = 0, .scope = FR_SCOPE_SITES,
     .help = "How many times each site moves to the middle of its cell, which evens out the fragments."},
    {FIELD(stretch), .type = &fr_type_vector, .least = LEAST_SCALE, .most = MOST_SCALE, .fallback = 1,
     .scope = FR_SCOPE_SITES,
     .help = "Factors on the cells' shape along x, y and z, the largest at most 1,000 times the smallest."},
    {FIELD(grain), .type = &fr_type_grain, .least = -MOST_COORDINATE, .most = MOST_COORDINATE, .fallback = NAN,
     .scope = FR_SCOPE_SITES,
     .help = "The direction along which cells are 8 times as long. `auto` follows each part's length or grooves."},
    {FIELD(splinters), .type = &fr_type_number, .least = 0, .most = 1, .fallback = 0, .scope = FR_SCOPE_SITES,
     .help = "How finely breaks that cross `grain` end in pointed, interlocking spikes."},
    {FIELD(size_variation), .type = &fr_type_number, .least = 0, .most = 1, .fallback = 0, .scope = FR_SCOPE_SITES,
     .help = "How much random weights on the sites make the cells differ in size."},
    {FIELD(islands), .type = &fr_type_choice, .choices = islands, .fallback = FR_ISLANDS_SPLIT,
     .scope = FR_SCOPE_SHAPING,
     .help = "Whether a cell's unconnected parts become fragments of their own or stay one."},
    {FIELD(interior_color), .type = &fr_type_color, .least = 0, .most = 1, .fallback = NAN, .scope = FR_SCOPE_MATERIAL,
     .help = "The colour of cut faces: `#rrggbb` in sRGB, or three linear numbers. By default, the surface's mean."},
    {FIELD(interior_material), .type = &fr_type_string, .least = 1, .most = 255, .fallback = NAN,
     .scope = FR_SCOPE_MATERIAL, .help = "The name of one of the mesh's materials, of which cut faces get a copy."},
    {FIELD(interior_finish), .type = &fr_type_choice, .choices = finishes, .fallback = FR_FINISH_NONE,
     .scope = FR_SCOPE_MATERIAL,
     .help = "Built-in colour and normal maps for cut faces, tinted by the part. A map or material of your own "
             "replaces them."},
    {FIELD(interior_texture), SIDE_FILE, .scope = FR_SCOPE_MATERIAL,
     .help = "A side file, PNG or JPEG, that is the colour map of cut faces."},
    {FIELD(interior_normal), SIDE_FILE, .scope = FR_SCOPE_MATERIAL,
     .help = "A side file, PNG or JPEG, that is the normal map of cut faces."},
    {FIELD(interior_uv_scale), .type = &fr_type_number, .least = LEAST_SCALE, .most = MOST_SCALE, .fallback = 1,
     .scope = FR_SCOPE_MATERIAL,
     .help = "How many times a texture repeats along one unit of length on cut faces. A finish fits it to the mesh."},
    {FIELD(density), .type = &fr_type_number, .least = LEAST_SCALE, .most = MOST_SCALE, .fallback = 1000,
     .scope = FR_SCOPE_MATERIAL, .help = "The mass of one cubic unit, from which each fragment's mass follows."},
    {FIELD(layout), .type = &fr_type_choice, .choices = layouts, .fallback = FR_LAYOUT_NODES,
     .help = "A node for each fragment, one mesh whose `_FRAGMENT` attribute numbers them, rigid bodies for a game "
             "engine, or "
             "those with hulls named for Unreal."},
    {FIELD(merge_small), .type = &fr_type_number, .least = 0, .most = 1, .fallback = 0, .scope = FR_SCOPE_SHAPING,
     .help = "A fragment under this share of the mean volume joins the neighbour that it shares most area with."},
    {FIELD(extent), .type = &fr_type_number, .least = 0, .most = MOST_SCALE, .fallback = NAN, .scope = FR_SCOPE_SHAPING,
     .help = "Only cells with a site this near `center` break off. The rest stay in one piece."},
    {FIELD(hole), .type = &fr_type_number, .least = 0, .most = MOST_SCALE, .fallback = NAN, .scope = FR_SCOPE_SHAPING,
     .help = "Cells with a site this near `center` are left out."},
    {FIELD(remove), .type = &fr_type_number, .least = 0, .most = NEARLY_ALL, .fallback = 0, .scope = FR_SCOPE_SHAPING,
     .help = "The share of the fragments that is left out at random."},
    {FIELD(gap), .type = &fr_type_number, .least = 0, .most = MOST_SCALE, .fallback = 0, .scope = FR_SCOPE_SHAPING,
     .help = "The width of the cracks. The outer surface does not move."},
    {FIELD(roughness), .type = &fr_type_number, .least = 0, .most = MOST_SCALE, .fallback = 0,
     .scope = FR_SCOPE_SHAPING, .help = "The height of the noise on cut faces. Neighbours still fit exactly."},
    {FIELD(roughness_size), .type = &fr_type_number, .least = LEAST_SCALE, .most = MOST_SCALE, .fallback = NAN,
     .scope = FR_SCOPE_SHAPING, .help = "The wavelength of `roughness`. By default, it is scaled to the job."},
    {FIELD(chipping), .type = &fr_type_number, .least = 0, .most = 1, .fallback = 0, .scope = FR_SCOPE_SHAPING,
     .help = "How much is chipped off the edges where cracks meet the surface. Chips are fragments of their own."},
    {FIELD(levels), .type = &fr_type_levels, .least = 0, .most = FR_MOST_LEVELS, .fallback = NAN,
     .help = "Sets of pattern parameters. Each breaks every fragment of the level before again."},
    {FIELD(clusters), .type = &fr_type_integer, .least = 0, .most = FR_MOST_POINTS, .fallback = 0,
     .help = "How many connected clusters the fragments are grouped into. 0 for none."},
    {FIELD(physics), .type = &fr_type_boolean,
     .help = "Adds the collider and the inertia of each fragment. The layouts `bodies` and `ucx` imply it."},
    {FIELD(hulls), .type = &fr_type_integer, .least = 1, .most = 64, .fallback = 16,
     .help = "The most convex hulls in the collider of one fragment. `layout=nodes` always has one."},
    {FIELD(hull_vertices), .type = &fr_type_integer, .least = 4, .most = 255, .fallback = 32,
     .help = "The most vertices that a hull has. It needs `physics`."},
    {FIELD(friction), .type = &fr_type_number, .least = 0, .most = 10, .fallback = NAN, .scope = FR_SCOPE_MATERIAL,
     .help = "The colliders' coefficient of friction. By default, the engine chooses. It needs `physics`."},
    {FIELD(restitution), .type = &fr_type_number, .least = 0, .most = 1, .fallback = NAN, .scope = FR_SCOPE_MATERIAL,
     .help = "The share of its speed that a collider keeps in a bounce. By default, the engine chooses. It needs "
             "`physics`."},
    {FIELD(bonds), .type = &fr_type_boolean,
     .help = "Reports which fragments touch, with the area, centroid and normal of each contact."},
    {FIELD(strength), .type = &fr_type_number, .least = 1e-6, .most = 1e15, .fallback = 1e6, .scope = FR_SCOPE_MATERIAL,
     .help = "The stress that parts a bond, in pascals. A bond's `strength` is this times its area."},
    {FIELD(anchor), .type = &fr_type_anchor, .least = -MOST_COORDINATE, .most = MOST_COORDINATE, .fallback = 0,
     .help = "Fragments that touch this are static: the bounds' `bottom`, their `rim` around `axis`, or a box."},
    {FIELD(hinges), .type = &fr_type_boolean,
     .help = "Hinges each fragment to its next neighbour away from `center`. `animate=peel` implies it."},
    {FIELD(debris), .type = &fr_type_number, .least = 0, .most = 1, .fallback = 0.1,
     .help = "The share of the fragments that get no hinge. It needs `hinges`."},
    {FIELD(animate), .type = &fr_type_choice, .choices = animations, .fallback = FR_ANIMATE_NONE,
     .help = "Bakes an animation: pushed from `center`, pushed along `axis`, or bent about the hinges."},
    {FIELD(force), .type = &fr_type_number, .least = 0, .most = MOST_SCALE, .fallback = NAN,
     .help = "How hard `animate` pushes or bends, as a multiple of what suits the mesh. By default, 1."},
    {FIELD(duration), .type = &fr_type_number, .least = 0.01, .most = 3600, .fallback = NAN,
     .help = "The length of the animation in seconds. By default, long enough for every fragment to come to rest."},
    {FIELD(gravity), .type = &fr_type_gravity, .least = -MOST_SCALE, .most = MOST_SCALE, .fallback = 9.81,
     .help = "The acceleration in the animation: a vector, or one number along -y."},
    {FIELD(floor), .type = &fr_type_number, .least = -MOST_COORDINATE, .most = MOST_COORDINATE, .fallback = NAN,
     .help = "The y below which no fragment falls. By default, the bottom of the mesh's bounds."},
    {FIELD(rebuild), .type = &fr_type_boolean,
     .help = "The animation ends by drawing every fragment back to its place."},
};

const size_t fr_parameter_count = sizeof fr_parameters / sizeof *fr_parameters;

const fr_parameter *fr_parameter_find(const char *name)
{
    for (size_t i = 0; i < fr_parameter_count; i++)
        if (strcmp(fr_parameters[i].name, name) == 0)
            return &fr_parameters[i];
    return NULL;
}

const fr_parameter *fr_parameter_of(fr_option option)
{
    const fr_parameter *parameter = fr_parameters;
    for (; parameter->offset != option; parameter++)
        assert(parameter + 1 < fr_parameters + fr_parameter_count);
    return parameter;
}

static size_t lesser(size_t a, size_t b)
{
    return a < b ? a : b;
}

static bool same_letter(char a, char b)
{
    return (a | 0x20) == (b | 0x20);
}

/* Insertions, deletions, changes and swaps of neighbours each count 1 (Damerau, 1964); case does not count. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t rows = strnlen(a, LONGEST_COMPARED), columns = strnlen(b, LONGEST_COMPARED);
    size_t cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1] = {{0}};
    for (size_t i = 0; i <= LONGEST_COMPARED; i++)
        cost[i][0] = cost[0][i] = i;
    for (size_t i = 1; i <= rows; i++) {
        for (size_t j = 1; j <= columns; j++) {
            size_t changed = cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]);
            cost[i][j] = lesser(changed, lesser(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]))
                cost[i][j] = lesser(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[rows][columns];
}

const fr_parameter *fr_parameter_nearest(const char *name)
{
    const fr_parameter *nearest = fr_parameters;
    double least = INFINITY;
    for (size_t i = 0; i < fr_parameter_count; i++) {
        /* As a share of the longer name, or else short names would always win. */
        const char *known = fr_parameters[i].name;
        double length = fr_max((double)strnlen(name, LONGEST_COMPARED), (double)strlen(known));
        double distance = (double)edit_distance(name, known) / length;
        if (distance < least) {
            least = distance;
            nearest = &fr_parameters[i];
        }
    }
    return nearest;
}

bool fr_parameter_applies(const fr_parameter *parameter, int pattern)
{
    if (parameter->scope != FR_SCOPE_PATTERN)
        return parameter->scope != FR_SCOPE_SITES || fr_patterns[pattern]->place_sites;
    fr_option wanted = parameter->offset == FR_OPTION(piece_size) ? FR_OPTION(count) : parameter->offset;
    const fr_option *option = fr_patterns[pattern]->takes;
    while (*option && *option != wanted)
        option++;
    return *option != 0;
}

static fr_options defaults;

static void fill_defaults(void)
{
    for (size_t i = 0; i < fr_parameter_count; i++)
        if (fr_parameters[i].type->reset)
            fr_parameters[i].type->reset(&fr_parameters[i], (char *)&defaults + fr_parameters[i].offset);
}

const fr_options *fr_options_default(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_defaults);
    return &defaults;
}
