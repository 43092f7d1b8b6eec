/* Presets: named sets of defaults, whose lengths follow the mesh. */
#ifndef FR_RECIPE_PRESETS_H
#define FR_RECIPE_PRESETS_H

#include "recipe/table.h"

#define FR_MOST_PRESET_VALUES 24

/* What a preset's value is a multiple of. docs/presets.md defines each. */
typedef enum fr_preset_scale {
    FR_SCALE_NONE,
    FR_SCALE_DIAGONAL,
    FR_SCALE_SPAN,
    FR_SCALE_RADIUS,
    FR_SCALE_CELL,
    FR_SCALE_RINGS,
    FR_SCALE_SPOKES,
    FR_SCALE_BRICK,
    FR_SCALE_FRONT,
    FR_SCALE_CRATER,
} fr_preset_scale;

/* The meshes that a value is for. */
typedef enum fr_preset_case {
    FR_CASE_ALL,
    FR_CASE_PLATE,
    FR_CASE_BULK,
    FR_CASE_MANY_PARTS,
    FR_CASE_RAYS, /* The pattern's cracks radiate from `center`. */
    FR_CASE_THIN,
    FR_CASE_HIT,
} fr_preset_case;

typedef struct fr_preset_value {
    fr_option option;
    double value; /* A number, the place of a choice, 1 for true, or 0 for the grain `auto`. */
    fr_preset_scale scale;
    fr_preset_case when;
} fr_preset_value;

typedef struct fr_preset {
    const char *description;
    /* Applied in order, so each may depend on those before. They end at one without a parameter. */
    fr_preset_value values[FR_MOST_PRESET_VALUES];
} fr_preset;

/* Both by fr_options.preset. The names end in NULL. */
extern const char *const fr_preset_names[];
extern const fr_preset fr_presets[];

/* Whether the preset has a value for it, on any mesh. A grain counts as one for `stretch`, which replaces it. */
bool fr_preset_mentions(int preset, fr_option option);

/* Whether the pattern takes the parameter, or it is a `count` that the preset turns into the pattern's own. */
bool fr_preset_or_pattern_takes(const fr_options *options, const fr_parameter *parameter);

/* Whether the option gives the count, and whether the value is fitted to that. */
bool fr_preset_is_count(fr_option option);
bool fr_preset_follows_count(const fr_preset_value *value);

/* Adds to the parameter's schema what giving it does to a preset. */
void fr_preset_describe_parameter(const fr_parameter *parameter, fr_output *output);

/* For checking a recipe: which parameters a preset accepts does not depend on the mesh. */
void fr_preset_apply_to_cube(fr_options *options);

/* Stores a number, a choice or a boolean, brought into the parameter's range. */
void fr_preset_store(const fr_parameter *parameter, double value, fr_options *options);

#endif
