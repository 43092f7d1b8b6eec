/* The types of parameters that switch something on: booleans and anchors. */
#include "recipe/scanner.h"

/* ---- Booleans ---- */

static fr_status read_boolean(const fr_spelling *spelling, void *field)
{
    /* In pairs. The capitals are what Python makes of its booleans in a form. */
    static const char *const words[] = {"false", "true", "0", "1", "no", "yes", "off", "on", "False", "True", NULL};
    int word = fr_spelled_choice(spelling, words);
    if (word < 0)
        return fr_spelling_refuse(spelling);
    *(bool *)field = word % 2;
    return FR_OK;
}

static void write_boolean(const fr_parameter *parameter, const void *field, fr_output *output)
{
    (void)parameter;
    fr_output_text(output, *(const bool *)field ? "true" : "false");
}

static void describe_boolean(const fr_parameter *parameter, fr_output *output)
{
    (void)parameter;
    fr_output_text(output, "\"type\":\"boolean\"");
}

const fr_type fr_type_boolean = {
    .size = sizeof(bool),
    .json_kinds = FR_KIND(BOOLEAN),
    .noun = "true or false (in a field or query also 1, 0, yes, no, on or off)",
    .read = read_boolean,
    .write = write_boolean,
    .describe = describe_boolean,
};

/* ---- Anchors ---- */

static const char *const anchor_names[] = {
    [FR_ANCHOR_NONE] = "none", [FR_ANCHOR_BOTTOM] = "bottom", [FR_ANCHOR_RIM] = "rim", NULL};

/* Any two opposite corners. */
static bool spells_box(const fr_spelling *spelling, fr_bounds *box)
{
    double corners[6];
    if (!fr_spells_numbers(spelling, corners, 6))
        return false;
    for (int k = 0; k < 3; k++) {
        box->low.at[k] = fr_min(corners[k], corners[k + 3]);
        box->high.at[k] = fr_max(corners[k], corners[k + 3]);
    }
    return true;
}

static fr_status read_anchor(const fr_spelling *spelling, void *field)
{
    int named = fr_spelled_choice(spelling, anchor_names);
    fr_anchor anchor = {.kind = named < 0 ? FR_ANCHOR_BOX : named};
    if (named < 0 && !spells_box(spelling, &anchor.box))
        return fr_spelling_refuse(spelling);
    *(fr_anchor *)field = anchor;
    return FR_OK;
}

static void write_anchor(const fr_parameter *parameter, const void *field, fr_output *output)
{
    (void)parameter;
    const fr_anchor *anchor = field;
    fr_vec3 low = anchor->box.low, high = anchor->box.high;
    if (anchor->kind == FR_ANCHOR_BOX)
        fr_output_doubles(output, (const double[]){low.x, low.y, low.z, high.x, high.y, high.z}, 6);
    else
        fr_output_string(output, anchor_names[anchor->kind]);
}

static void describe_anchor(const fr_parameter *parameter, fr_output *output)
{
    fr_output_text(output, "\"oneOf\":[{");
    fr_describe_choices(anchor_names, output);
    fr_output_text(output, "},{");
    fr_describe_array(parameter, fr_type_number.describe, 6, 6, output);
    fr_output_text(output, "}]");
}

const fr_type fr_type_anchor = {
    .size = sizeof(fr_anchor),
    .json_kinds = FR_KIND(STRING) | FR_KIND(ARRAY),
    .noun = "none, bottom, rim or a box of six numbers",
    .unit = " (x, y and z of one corner, then of the opposite one)",
    .read = read_anchor,
    .write = write_anchor,
    .describe = describe_anchor,
};
