/* The fuzz target for repair, union, cutting and colliders. Its input is a row of choices, from which it writes a
 * recipe and an OBJ file on a lattice so coarse that ties, flush faces, slivers and crossings are the rule. */
#ifndef FUZZ_GEOMETRY_TARGET_H
#define FUZZ_GEOMETRY_TARGET_H

#include "target.h"

enum {
    FUZZ_RECIPE_BYTES = 64, /* Those that follow make the mesh, so a change to one leaves the other alone. */
    FUZZ_MOST_SHAPES = 8
};

typedef struct fuzz_choices {
    const uint8_t *at, *end;
} fuzz_choices;

/* Below `count`, and 0 once the input has ended. */
static inline unsigned fuzz_choose(fuzz_choices *choices, size_t count)
{
    return choices->at < choices->end ? (unsigned)(*choices->at++ % count) : 0;
}

/* ---- Recipes ---- */

/* A capital letter stands for one of its rule's alternatives, which '|' separates. */
static const char *const fuzz_grammar['Z' - 'A' + 1] = {
    ['J' - 'A'] = "PMUSEB,'format':'glb'",
    ['P' - 'A'] =
        "'count':NO|'pattern':'impact','count':N,'center':VO|'pattern':'hit','count':N,'center':V,'crater':L|"
        "'pattern':'sphere','count':N,'steps':1,'step_noise':0,'center':V,'radius':L|'points':[V,V],'count':N|"
        "'pattern':'radial','rings':2,'spokes':N,'jitter':H,'center':V,'axis':AO|'sites':[V,V,V]O|"
        "'pattern':'grid','divisions':[D,D,D],'jitter':HO|'sites':[V,V,V,V],'weights':[0,C,C,1]|"
        "'pattern':'slice','divisions':[D,D,D],'jitter':H|'brick':[2,1,D]|'planes':[Q]|'planes':[Q,Q,Q]|"
        "'pattern':'shatter','count':N,'center':V|'pattern':'weak','count':N|'cutter':'side.mtl'|"
        "'preset':'K','count':N,'interior_finish':'none'|'preset':'K','count':N,'interior_finish':'none','center':V",
    ['O' - 'A'] = "|||,'cells':'prism'|,'cells':'triangle'|,'relax':1|,'stretch':[1,N,1]|,'size_variation':H|"
                  ",'grain':'auto'|,'grain':A,'splinters':H|,'min_distance':L|,'extent':L|,'hole':L",
    ['M' - 'A'] = "||||,'repair':'fill'|,'repair':'fill'|,'repair':'thicken'|,'thickness':L",
    ['U' - 'A'] = "|||||,'overlaps':'separate'|,'overlaps':'separate'|,'overlaps':'keep'|,'keep':'part:1'|"
                  ",'only':'part:0'|,'hollow':0.5|,'parts':[{'select':'part:0',PS}]",
    ['S' - 'A'] = "||||,'gap':L|,'roughness':L,'roughness_size':D|,'chipping':H|,'merge_small':H|,'islands':'keep'|"
                  ",'roughness':L,'roughness_size':D,'chipping':H,'merge_small':H|,'gap':L,'chipping':H|,'remove':0.3",
    ['E' - 'A'] = "||||,'levels':[{'count':D}]|,'levels':[{'pattern':'slice','divisions':[2,1,D],'jitter':0}]|"
                  ",'levels':[{'planes':[Q]},{'count':2}]|,'seed':N",
    ['B' - 'A'] = "|||,'physics':true,'hull_vertices':4|,'layout':'bodies','hulls':D|,'physics':true|,'bonds':true|"
                  ",'bonds':true,'clusters':2,'anchor':'bottom'||,'animate':'peel','duration':0.1",
    ['K' - 'A'] = "concrete|stone|glass|ceramic|wood|brick|metal",
    ['Q' - 'A'] = "[1,0,0,C]|[0,1,0,C]|[0,0,1,C]|[1,-1,0,0]|[1,1,0,C]|[1,1,1,C]|[C,1,C,C]",
    ['V' - 'A'] = "[C,C,C]",
    ['A' - 'A'] = "[0,1,0]|[1,0,0]|[1,1,0]|[C,C,1]",
    ['C' - 'A'] = "0|1|2|3|4|0.5|1.5|2.5|1.0000002|1.99999",
    ['L' - 'A'] = "0.1|0.5|1|2|0.01|0.000001",
    ['H' - 'A'] = "0|0.3|1",
    ['N' - 'A'] = "2|3|4|6|9|1",
    ['D' - 'A'] = "1|2|3|4",
};

/* NOLINTNEXTLINE(misc-no-recursion): no rule leads back to itself. */
static inline void fuzz_expand(FILE *out, fuzz_choices *choices, char symbol)
{
    const char *rule = fuzz_grammar[symbol - 'A'];
    size_t count = 1;
    for (const char *at = rule; *at; at++)
        count += *at == '|';
    for (unsigned skipped = count > 1 ? fuzz_choose(choices, count) : 0; skipped; skipped--)
        rule = strchr(rule, '|') + 1;
    for (; *rule && *rule != '|'; rule++)
        if (*rule >= 'A' && *rule <= 'Z')
            fuzz_expand(out, choices, *rule);
        else
            (void)fputc(*rule == '\'' ? '"' : *rule, out);
}

/* ---- Meshes ---- */

/* Faces are digits that count back from the last corner. A box's corners follow from two points. */
static const struct fuzz_shape {
    int corner_count;
    bool is_box;
    const char *faces;
} fuzz_shapes[] = {
    {8, true, "8657 4312 8734 6215 8426 7513"},
    {4, false, "123 142 134 243"},
    {5, false, "1234 215 325 435 145"},
    {6, false, "123 654 1452 2563 3641"},
    {4, false, "1234"},
    {3, false, "123"},
};

/* Most are on the lattice, and some miss it by about a float's rounding or a little more. */
static inline double fuzz_coordinate(fuzz_choices *choices)
{
    static const double misses[32] = {[26] = 0.5, 2e-7, -5e-7, 2e-6, -3e-5, 1e-3};
    unsigned choice = fuzz_choose(choices, 160);
    return choice % 5 + misses[choice / 5];
}

/* A turn or a shift makes near ties of exact ones, and a squeeze makes slivers. */
static inline void fuzz_put_corner(FILE *out, unsigned placement, const double at[3])
{
    double x = at[0], y = at[1], z = at[2];
    if (placement == 4 || placement == 5) {
        x = 0.8 * at[0] - 0.6 * at[1];
        y = 0.6 * at[0] + 0.8 * at[1];
    }
    (void)fprintf(out, "v %.9g %.9g %.9g\n", x + (placement == 5 ? 1000 : 0), y,
                  z * (placement == 6   ? 1e-2
                       : placement == 7 ? 1e-5
                                        : 1));
}

static inline void fuzz_put_corners(FILE *out, fuzz_choices *choices, unsigned placement,
                                    const struct fuzz_shape *shape)
{
    double points[8][3];
    for (int i = 0; i < (shape->is_box ? 3 : shape->corner_count); i++)
        for (int axis = 0; axis < 3; axis++)
            points[i][axis] = fuzz_coordinate(choices);
    for (int axis = 0; shape->is_box && axis < 3; axis++) /* Or half of all boxes would be flat. */
        points[1][axis] += points[1][axis] == points[0][axis];
    int moved = shape->is_box ? (int)fuzz_choose(choices, 32) - 24 : -1;
    for (int i = 0; i < shape->corner_count; i++) {
        double at[3];
        for (int axis = 0; axis < 3; axis++)
            at[axis] = points[!shape->is_box ? i : i == moved ? 2 : i >> axis & 1][axis];
        fuzz_put_corner(out, placement, at);
    }
}

/* One face may be left out, turned over or doubled. */
static inline void fuzz_put_shape(FILE *out, fuzz_choices *choices, unsigned placement)
{
    unsigned kind = fuzz_choose(choices, 10), material = fuzz_choose(choices, 3), flaw = fuzz_choose(choices, 64);
    const struct fuzz_shape *shape = &fuzz_shapes[kind < 5 ? 0 : kind - 4];
    fuzz_put_corners(out, choices, placement, shape);
    (void)fprintf(out, "usemtl m%u\n", material);
    const char *face = shape->faces;
    for (unsigned number = 0; *face; number++) {
        size_t size = strcspn(face, " ");
        for (int copies = flaw == 40 + number ? 0 : flaw == 48 + number ? 2 : 1; copies; copies--) {
            (void)fputc('f', out);
            for (size_t i = 0; i < size; i++)
                (void)fprintf(out, " -%c", face[flaw == 56 + number ? size - 1 - i : i]);
            (void)fputc('\n', out);
        }
        face += size + (face[size] == ' ');
    }
}

/* With FUZZ_SHOW set it prints the job. That text, which fuzz_mesh takes, is what to keep of a finding. */
static inline void fuzz_geometry(const uint8_t *bytes, size_t size)
{
    if (size <= FUZZ_RECIPE_BYTES)
        return;
    fuzz_choices recipe = {bytes, bytes + FUZZ_RECIPE_BYTES}, mesh = {recipe.end, bytes + size};
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    FUZZ_REQUIRE(out != NULL);
    (void)fputs("#{", out);
    fuzz_expand(out, &recipe, 'J');
    (void)fputs("}\n", out);
    FUZZ_REQUIRE(fflush(out) == 0);
    unsigned placement = fuzz_choose(&mesh, 8), count = 1 + fuzz_choose(&mesh, FUZZ_MOST_SHAPES);
    bool has_cutter = strstr(text, "cutter");
    for (unsigned i = 0; i < count && mesh.at < mesh.end; i++) {
        if (has_cutter && i == (count + 1) / 2)
            (void)fputs(FUZZ_SIDE_FILE, out);
        fuzz_put_shape(out, &mesh, placement);
    }
    FUZZ_REQUIRE(fclose(out) == 0);
    if (getenv("FUZZ_SHOW"))
        FUZZ_REQUIRE(fputs(text, stdout) >= 0 && fflush(stdout) == 0);
    fuzz_mesh((const uint8_t *)text, length);
    free(text);
}

#endif
