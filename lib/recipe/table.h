/* The one table of parameters, which drives parsing, the canonical form, the schema and the report. A new parameter is
 * a field of fr_options and a row in table.c. */
#ifndef FR_RECIPE_TABLE_H
#define FR_RECIPE_TABLE_H

#include "recipe/options.h"

typedef struct fr_type fr_type;

typedef struct fr_parameter {
    const char *name;
    const fr_type *type;
    size_t offset;              /* In fr_options. */
    double least, most;         /* For a number, each coordinate, or the length of a string. */
    const char *const *choices; /* In the order of their enum, ending in NULL. */
    double fallback;            /* The default number or choice. NaN if the parameter has no fixed default. */
    const char *fallback_text;  /* The default string. */
    uint32_t patterns;          /* Bit p is set if pattern p takes it. 0 if all do. */
    bool implies_pattern;       /* Giving it selects its one pattern. */
    bool is_for_levels;         /* An entry of `levels` takes it, as it takes all that have `patterns`. */
    bool is_needed;             /* Its patterns cannot do without it. */
    const char *help;
} fr_parameter;

extern const fr_parameter fr_parameters[];
extern const size_t fr_parameter_count;

/* NULL if there is none. */
const fr_parameter *fr_parameter_find(const char *name);

/* The parameter whose name is the fewest edits away. */
const fr_parameter *fr_parameter_nearest(const char *name);

/* Whether the caller gave it. */
bool fr_options_has(const fr_options *options, const char *name);

const char *fr_pattern_name(int pattern);
fr_options fr_options_default(void);

bool fr_parameter_differs(const fr_parameter *parameter, const fr_options *a, const fr_options *b);

static inline bool fr_parameter_applies(const fr_parameter *parameter, int pattern)
{
    return !parameter->patterns || (parameter->patterns >> pattern & 1);
}

static inline const void *fr_parameter_value(const fr_parameter *parameter, const fr_options *options)
{
    return (const char *)options + parameter->offset;
}

#endif
