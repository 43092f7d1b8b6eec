/* The parameters of a job, parsed and checked. */
#ifndef FR_RECIPE_OPTIONS_H
#define FR_RECIPE_OPTIONS_H

#include "base/arena.h"
#include "base/vector.h"

typedef FR_LIST(fr_vec3) fr_vec3_list;

typedef enum fr_pattern {
    FR_PATTERN_UNIFORM,
    FR_PATTERN_SITES,
} fr_pattern;

typedef enum fr_islands {
    FR_ISLANDS_SPLIT,
    FR_ISLANDS_KEEP,
} fr_islands;

typedef enum fr_repair_mode {
    FR_REPAIR_AUTO,
    FR_REPAIR_FILL,
    FR_REPAIR_THICKEN,
    FR_REPAIR_NONE,
} fr_repair_mode;

/* A number or vector that was not given and has no fixed default is NaN. Choices are held as ints. */
typedef struct fr_options {
    fr_vec3 box;
    int64_t seed;
    int format; /* fr_format */
    const char *name;
    int repair; /* fr_repair_mode */
    double thickness;
    int pattern; /* fr_pattern */
    int64_t count;
    fr_vec3 center;
    fr_vec3 axis; /* As given, its largest component is 1 or -1; it need not have unit length. */
    fr_vec3_list sites;
    int islands;                   /* fr_islands */
    fr_vec3 interior_color;        /* Linear. */
    const char *interior_material; /* NULL if not given. */
    double interior_uv_scale;
    double density;
} fr_options;

/* Of a finished recipe, or the defaults if `recipe` is NULL. Its lists and strings live as long as the recipe. */
fr_options fr_recipe_options(const fr_recipe *recipe);

#endif
