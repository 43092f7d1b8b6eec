/* The types that a parameter can have. A new type is one more fr_type. */
#ifndef FR_RECIPE_VALUE_H
#define FR_RECIPE_VALUE_H

#include "recipe/table.h"

#define FR_MOST_POINTS 10000000
#define FR_MOST_GIVEN_PLANES 1000
#define FR_MOST_LEVELS 8
#define FR_MOST_PART_RULES 64
#define FR_MOST_SELECTOR_ITEMS 64
#define FR_LONGEST_SELECTOR_ITEM 1000

/* A value as the caller gave it. JSON strings arrive decoded, so one reader serves JSON, forms and queries. */
typedef struct fr_argument {
    fr_arena *arena;
    const fr_parameter *parameter;
    const char *text, *end;
    const fr_json_source *document; /* The checked JSON that the text lies in, or NULL. */
} fr_argument;

/* One way to give a value in JSON, from which its schema follows. Ranges are the parameter's. */
typedef struct fr_form {
    fr_json_kind kind;
    bool is_whole;
    const char *const *choices; /* If they are not the parameter's. */
    const char *regex;
    const struct fr_form *items;
    double least, most;          /* Items. */
    fr_scope scope;              /* An object takes the parameters of this scope and of those after it. */
    const fr_parameter *members; /* What else it takes, if anything, up to one without a name. It needs the first. */
} fr_form;

#define FR_FORM(json_kind, ...) (&(const fr_form){.kind = FR_JSON_##json_kind, __VA_ARGS__})
#define FR_ARRAY_OF(form, least_items, most_items)                                                                     \
    FR_FORM(ARRAY, .items = (form), .least = (least_items), .most = (most_items))
#define FR_NUMBERS(least_items, most_items) FR_ARRAY_OF(FR_FORM(NUMBER, ), least_items, most_items)

struct fr_type {
    size_t size;             /* Of its field, whose bytes equal the default's whenever its meaning does. */
    const fr_form *forms[2]; /* The second may be NULL. */

    /* What a value must be: "a number". The parameter's range or choices follow it, and then `unit`, if any. */
    const char *noun, *unit;

    /* Sets the default. NULL if that is all zeros. */
    void (*reset)(const fr_parameter *parameter, void *field);

    /* Leaves the field alone if it fails. */
    fr_status (*read)(const fr_argument *argument, void *field);

    /* As JSON that reads back exactly. */
    void (*write)(const fr_parameter *parameter, const void *field, fr_output *output);
};

extern const fr_type fr_type_integer, fr_type_number, fr_type_unit, fr_type_choice, fr_type_string, fr_type_file,
    fr_type_vector, fr_type_axis, fr_type_color, fr_type_counts, fr_type_points, fr_type_numbers, fr_type_planes,
    fr_type_gravity, fr_type_boolean, fr_type_anchor, fr_type_grain, fr_type_levels, fr_type_selector,
    fr_type_part_rules;

static inline void fr_value_write(const fr_parameter *parameter, const fr_options *options, const char *key,
                                  fr_output *output)
{
    fr_json_put_key(output, key);
    parameter->type->write(parameter, fr_option_value(options, parameter->offset), output);
}

/* Fails with what the value must be and what it was. */
fr_status fr_argument_refuse(const fr_argument *argument);

/* Whether the number is in the parameter's range. -0 becomes 0. */
static inline bool fr_parameter_admit(const fr_parameter *parameter, double *value)
{
    if (*value == 0)
        *value = 0;
    return *value >= parameter->least && *value <= parameter->most;
}

/* What is left of an argument. Space around tokens is skipped. */
typedef struct fr_scanner {
    const char *at, *end;
} fr_scanner;

/* Whether only space is left. */
bool fr_scan_end(fr_scanner *in);

bool fr_scan_word(fr_scanner *in, const char *word);

/* False too if the number is outside the parameter's range. */
bool fr_scan_number(fr_scanner *in, const fr_parameter *parameter, double *value);

/* Whether the whole argument is one number in range. */
bool fr_argument_number(const fr_argument *argument, double *value);

/* Whether it is `count` numbers in range, as `1,2,3` or `[1,2,3]`. */
bool fr_argument_numbers(const fr_argument *argument, double *values, int count);

/* Its index among the choices, or -1. */
int fr_argument_choice(const fr_argument *argument, const char *const *choices);

/* The argument as a checked JSON array, and the text that it lies in. `title` opens a message about its syntax. */
fr_status fr_argument_array(const fr_argument *argument, const char *title, fr_json_source *source, fr_json *array);

typedef fr_status fr_entry_reader(fr_arena *arena, const fr_json_source *document, fr_json object, fr_options *entry);

/* Reads a JSON list of objects, no more than the parameter's `most`. */
fr_status fr_argument_entries(const fr_argument *argument, const char *title, fr_entry_reader *read_entry,
                              fr_options_list *out);

/* Rewords the failure just recorded, if any, which is about an entry, as one of the list `name`. */
fr_status fr_entry_blame(fr_context *context, const char *name, size_t index, fr_status status);

#endif
