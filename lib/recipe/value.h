/* The types that a parameter can have. A new type is one more fr_type. */
#ifndef FR_RECIPE_VALUE_H
#define FR_RECIPE_VALUE_H

#include "base/json.h"
#include "base/output.h"
#include "recipe/table.h"

#define FR_MOST_POINTS 10000000
#define FR_MOST_GIVEN_PLANES 1000
#define FR_MOST_LEVELS 8
#define FR_KIND(kind) (1U << FR_JSON_##kind)

/* A value as the caller spelled it. JSON strings arrive decoded, so one reader serves every spelling. */
typedef struct fr_spelling {
    fr_arena *arena;
    const fr_parameter *parameter;
    const char *text, *end;
    const fr_json_source *document; /* The checked JSON that the text lies in, or NULL. */
} fr_spelling;

/* Writes the members of a JSON Schema that give the type and the range. */
typedef void fr_describer(const fr_parameter *parameter, fr_output *output);

struct fr_type {
    size_t size;         /* Of its field, whose bytes equal the default's whenever its meaning does. */
    unsigned json_kinds; /* Those that can spell it. */

    /* What a value must be: "a number". The parameter's range or choices follow it, and then `unit`, if any. */
    const char *noun, *unit;

    /* Sets the default. NULL if that is all zeros. */
    void (*reset)(const fr_parameter *parameter, void *field);

    /* Leaves the field alone if it fails. */
    fr_status (*read)(const fr_spelling *spelling, void *field);

    /* As JSON that reads back exactly. */
    void (*write)(const fr_parameter *parameter, const void *field, fr_output *output);

    fr_describer *describe;
};

extern const fr_type fr_type_integer, fr_type_number, fr_type_choice, fr_type_string, fr_type_vector, fr_type_axis,
    fr_type_color, fr_type_counts, fr_type_points, fr_type_numbers, fr_type_planes, fr_type_gravity, fr_type_boolean,
    fr_type_anchor, fr_type_levels;

/* Parts of a describer. */
void fr_describe_choices(const char *const *choices, fr_output *output);
void fr_describe_array(const fr_parameter *parameter, fr_describer *item, int64_t least, int64_t most,
                       fr_output *output);

/* Fails with what the value must be and what it was. */
fr_status fr_spelling_refuse(const fr_spelling *spelling);

/* Whether the number is in the parameter's range. -0 becomes 0. */
static inline bool fr_parameter_admit(const fr_parameter *parameter, double *value)
{
    if (*value == 0)
        *value = 0;
    return *value >= parameter->least && *value <= parameter->most;
}

#endif
