/* Finds what a selector matches. */
#include <stdio.h>
#include <string.h>

#include "base/decimal.h"
#include "base/utf8.h"
#include "mesh/bvh.h"
#include "mesh/ray.h"
#include "repair/parts.h"

#define MOST_STEPS 200000000 /* Of a job's selectors: letters compared, and parts, nodes and triangles looked at. */

typedef struct search {
    fr_matcher *matcher;
    fr_selection *selection;
    const char *parameter;
    bool *has_material, *has_node; /* Whether there is something to select under each name. */
} search;

typedef struct pattern {
    const char *written, *folded;
    bool has_question_mark;
} pattern;

/* Unlike tolower, it is the same in every locale. */
static int fold_case(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

/* NULL if the item does not start with the prefix. */
static const char *after(const char *item, const char *prefix)
{
    for (; *prefix; item++, prefix++)
        if (fold_case(*item) != *prefix)
            return NULL;
    return item;
}

static const char *next_character(const char *text)
{
    do
        text++;
    while ((*text & 0xc0) == 0x80);
    return text;
}

/* Not fnmatch, which depends on the locale, cannot be stopped, and takes the brackets in "Plank[2]" for a set. */
static bool matches(fr_matcher *matcher, const char *glob, const char *name)
{
    const char *after_star = NULL, *retry = NULL;
    while (++matcher->steps <= MOST_STEPS) {
        if (*glob == '*') {
            after_star = ++glob;
            retry = name;
        } else if (!*name) {
            return !*glob;
        } else if (*glob == '?' || fold_case(*glob) == fold_case(*name)) {
            name = *glob++ == '?' ? next_character(name) : name + 1;
        } else if (after_star) {
            glob = after_star;
            name = retry = next_character(retry);
        } else {
            return false;
        }
    }
    return false;
}

/* NULL if there is no memory. */
static const char *fold(fr_arena *arena, const char *text)
{
    char *folded = fr_arena_array(arena, FR_FOLDED_SIZE(strlen(text)), 1);
    if (folded)
        fr_utf8_fold(text, folded);
    return folded;
}

static fr_status fold_names(fr_matcher *matcher)
{
    const fr_model *model = matcher->solid->model;
    size_t materials = model->materials.count, count = materials + model->nodes.count;
    const char **names = fr_arena_array(matcher->scratch, count, sizeof *names);
    if (!names)
        return FR_ERR_MEMORY;
    for (size_t i = 0; i < count; i++) {
        FR_TRY(fr_context_check(matcher->scratch->context));
        names[i] = fold(matcher->scratch,
                        i < materials ? model->materials.items[i].name : model->nodes.items[i - materials].name);
        if (!names[i])
            return FR_ERR_MEMORY;
    }
    matcher->folded_names = names;
    return FR_OK;
}

/* Folding makes two letters of some, such as "ss" of a sharp s, so a `?` is tried on the name as written too. */
static bool matches_name(fr_matcher *matcher, const pattern *glob, const char *name, size_t index)
{
    return matches(matcher, glob->folded, matcher->folded_names[index]) ||
           (glob->has_question_mark && matches(matcher, glob->written, name));
}

static bool select_materials(search *work, const pattern *glob)
{
    const fr_model *model = work->matcher->solid->model;
    bool is_found = false;
    for (size_t m = 0; m < model->materials.count; m++)
        if (work->has_material[m] && matches_name(work->matcher, glob, model->materials.items[m].name, m))
            is_found = work->selection->materials[m] = true;
    return is_found;
}

static bool select_nodes(search *work, const pattern *glob)
{
    const fr_model *model = work->matcher->solid->model;
    bool is_found = false;
    for (size_t n = 0; n < model->nodes.count; n++)
        if (work->has_node[n] &&
            matches_name(work->matcher, glob, model->nodes.items[n].name, model->materials.count + n))
            is_found = work->selection->nodes[n] = true;
    return is_found;
}

/* Reads a number and the comma after it. Returns where the next one starts, or NULL for anything else. */
static const char *read_number(const char *text, const char *end, double *value)
{
    text = fr_number_parse(text + strspn(text, " "), end, value);
    if (!text)
        return NULL;
    text += strspn(text, " ");
    if (text == end)
        return end;
    return *text == ',' && text + 1 < end ? text + 1 : NULL;
}

static bool select_numbers(search *work, const char *text)
{
    const fr_solid *solid = work->matcher->solid;
    const char *end = text + strlen(text);
    bool is_found;
    do {
        double number;
        text = read_number(text, end, &number);
        is_found = false;
        for (size_t p = 0; text && p < solid->parts.count; p++)
            if (solid->parts.items[p].number == number)
                is_found = work->selection->parts[p] = true;
        work->matcher->steps += (int64_t)solid->parts.count;
    } while (is_found && text < end && work->matcher->steps <= MOST_STEPS);
    return is_found;
}

/* The smallest part that holds the place, since that one keeps it where they overlap, or else the nearest. */
static uint32_t find_part_at(const fr_solid *solid, fr_vec3 place)
{
    const fr_part *parts = solid->parts.items;
    uint32_t best = FR_NONE;
    for (uint32_t p = 0; p < solid->parts.count; p++) {
        uint32_t root = solid->bodies.items[p].root;
        if ((best == FR_NONE || parts[p].volume < parts[best].volume) &&
            fr_bvh_squared_distance(&solid->nodes.items[root], place) == 0 && fr_ray_winding(solid, root, place).number)
            best = p;
    }
    if (best != FR_NONE)
        return best;
    uint32_t nearest = fr_surface_nearest(solid, place, INFINITY).triangle;
    return nearest == FR_NONE ? FR_NONE : fr_bvh_body(solid, nearest);
}

static bool select_place(search *work, const char *text)
{
    const fr_solid *solid = work->matcher->solid;
    const char *end = text + strlen(text);
    fr_vec3 place;
    for (int k = 0; k < 3 && text; k++)
        text = read_number(text, end, &place.at[k]);
    if (text != end)
        return false;
    uint32_t part = find_part_at(solid, fr_lattice_from_world(&solid->lattice, place));
    work->matcher->steps += (int64_t)solid->triangles.count / 8; /* A search seldom looks at more. */
    if (part != FR_NONE)
        work->selection->parts[part] = true;
    return part != FR_NONE;
}

static bool select_item(search *work, const char *item, const char *folded)
{
    const char *material = after(item, "material:"), *node = after(item, "node:");
    const char *numbers = after(item, "part:"), *place = after(item, "at:");
    if (numbers || place)
        return numbers ? select_numbers(work, numbers) : select_place(work, place);
    const char *name = material ? material : node;
    size_t prefix = name ? (size_t)(name - item) : 0;
    pattern glob = {item + prefix, folded + prefix, strchr(item, '?') != NULL};
    bool has_material = !node && select_materials(work, &glob);
    bool has_node = !material && select_nodes(work, &glob);
    return has_material || has_node;
}

void fr_name_list_add(fr_name_list *list, const char *name)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->names[i], name) == 0)
            return;
    if (list->is_cut || !*name)
        return;
    size_t used = strlen(list->text), room = sizeof list->text - used;
    const char *comma = list->count ? ", " : "";
    list->is_cut = list->count == FR_MOST_LISTED_NAMES || strnlen(name, 60) + sizeof ", \"\", and more" > room;
    if (list->is_cut) {
        (void)snprintf(list->text + used, room, ", and more");
        return;
    }
    (void)snprintf(list->text + used, room, "%s\"%.60s\"", comma, name);
    list->names[list->count++] = name;
}

static fr_status refuse_item(const search *work, const char *item)
{
    const fr_solid *solid = work->matcher->solid;
    const fr_model *model = solid->model;
    fr_name_list materials = {0}, nodes = {0};
    for (size_t m = 0; m < model->materials.count; m++)
        fr_name_list_add(&materials, work->has_material[m] ? model->materials.items[m].name : "");
    for (size_t n = 0; n < model->nodes.count; n++)
        fr_name_list_add(&nodes, work->has_node[n] ? model->nodes.items[n].name : "");
    uint32_t lowest = FR_NONE, highest = 0;
    for (const fr_part *part = solid->parts.items; part < solid->parts.items + solid->parts.count; part++) {
        lowest = part->number < lowest ? part->number : lowest;
        highest = part->number > highest ? part->number : highest;
    }
    return fr_fail_parameter(work->matcher->scratch->context, FR_ERR_MESH, "no_such_part", work->parameter,
                             "\"%.60s\" in `%s` matches no part. Materials: %s. Nodes: %s. Parts: %zu, numbered from "
                             "%u to %u.",
                             item, work->parameter, materials.count ? materials.text : "none named",
                             nodes.count ? nodes.text : "none named", solid->parts.count, lowest, highest);
}

static void mark_name(search *work, uint32_t material, uint32_t node)
{
    const fr_model_node *nodes = work->matcher->solid->model->nodes.items;
    work->has_material[material] = true;
    for (; node != FR_NONE && !work->has_node[node]; node = nodes[node].parent)
        work->has_node[node] = true;
}

static void mark_names(search *work)
{
    const fr_solid *solid = work->matcher->solid;
    for (size_t p = 0; p < solid->parts.count; p++)
        mark_name(work, solid->parts.items[p].material, solid->parts.items[p].node);
    /* Naming a helper that is left out already is no mistake. */
    const fr_model *model = fr_model_as_read(solid->model);
    for (size_t t = 0, count = strcmp(work->parameter, "exclude") ? 0 : model->triangles.count; t < count; t++)
        mark_name(work, model->triangles.items[t].material, fr_model_node_of(model, t));
}

fr_status fr_selector_match(fr_matcher *matcher, const fr_selector *selector, const char *parameter,
                            fr_selection *selection)
{
    const fr_model *model = matcher->solid->model;
    size_t material_count = model->materials.count, name_count = material_count + model->nodes.count;
    bool *flags = fr_arena_zeroed(matcher->scratch, 2 * name_count + matcher->solid->parts.count, sizeof *flags);
    if (!flags)
        return FR_ERR_MEMORY;
    *selection = (fr_selection){flags, flags + material_count, flags + 2 * name_count};
    search work = {matcher, selection, parameter, flags + name_count, flags + name_count + material_count};
    mark_names(&work);
    FR_TRY(matcher->folded_names ? FR_OK : fold_names(matcher));
    for (size_t i = 0; i < selector->count; i++) {
        FR_TRY(fr_context_check(matcher->scratch->context));
        matcher->steps += (int64_t)(name_count + matcher->solid->parts.count);
        const char *folded = fold(matcher->scratch, selector->items[i]);
        if (!folded)
            return FR_ERR_MEMORY;
        bool is_found = select_item(&work, selector->items[i], folded);
        if (matcher->steps > MOST_STEPS)
            return fr_fail_parameter(matcher->scratch->context, FR_ERR_MESH, "selectors_too_complex", parameter,
                                     "Matching the selectors with this mesh takes more than %d steps. Give fewer or "
                                     "shorter ones.",
                                     MOST_STEPS);
        if (!is_found)
            return refuse_item(&work, selector->items[i]);
    }
    for (size_t n = 0; n < model->nodes.count; n++)
        if (model->nodes.items[n].parent != FR_NONE)
            selection->nodes[n] |= selection->nodes[model->nodes.items[n].parent];
    return FR_OK;
}
