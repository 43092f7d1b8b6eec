/* Knows collision meshes and coarser levels of detail by their names. docs/parts.md lists the names. */
#include <string.h>

#include "base/decimal.h"
#include "base/numbering.h"
#include "read/text.h"
#include "repair/parts.h"

/* A name such as "Rock_LOD2". */
typedef struct level_name {
    char stem[256]; /* "rock" */
    size_t size;
    bool is_finest;
} level_name;

typedef struct helper_search {
    fr_arena *scratch;
    const fr_model *model;
    bool *has_triangles; /* For each node: whether it or one below it has any. */
    bool *has_mesh;      /* For each node: whether it has triangles of its own. */
    fr_numbering finest; /* The stems that have a level 0. */
} helper_search;

static fr_text text_of(const char *name)
{
    return (fr_text){name, name + strlen(name)};
}

/* Maya puts a namespace and a colon before a name. */
static bool is_unreal_collider(const char *name)
{
    const char *colon = strrchr(name, ':');
    fr_text text = text_of(colon ? colon + 1 : name);
    return fr_text_starts_with(text, "ucx_") || fr_text_starts_with(text, "ubx_") ||
           fr_text_starts_with(text, "usp_") || fr_text_starts_with(text, "ucp_");
}

/* After a `$` the hint may stand anywhere. Otherwise it ends the name, but for the number of a copy, or the name of
 * the mesh, which Blender's older OBJ exporter appends after a `_`. */
static bool has_godot_hint(const char *name, const char *hint)
{
    const char *end = name + strlen(name);
    for (const char *at = strpbrk(name, "-_$"); at; at = strpbrk(at + 1, "-_$")) {
        if (!fr_text_starts_with((fr_text){at + 1, end}, hint))
            continue;
        const char *rest = at + 1 + strlen(hint);
        if (*at == '$' || (*at == '-' && *rest == '_') || rest + strspn(rest, "0123456789._ ") == end)
            return true;
    }
    return false;
}

static bool is_godot_collider(const char *name)
{
    return has_godot_hint(name, "colonly") || has_godot_hint(name, "convcolonly");
}

static bool is_collider(const char *name)
{
    return name && (is_unreal_collider(name) || is_godot_collider(name));
}

/* Exporters append the number of a copy, or the name of a mesh or a material, after a separator. */
static bool read_level(const char *name, level_name *out)
{
    for (const char *at = name ? strchr(name, '_') : NULL; at; at = strchr(at + 1, '_')) {
        if (!fr_text_starts_with(text_of(at), "_lod") || !fr_is_digit(at[4]))
            continue;
        size_t digits = strspn(at + 4, "0123456789");
        out->size = (size_t)(at - name);
        if (!strchr("._- ", at[4 + digits]) || out->size > sizeof out->stem)
            continue;
        for (size_t i = 0; i < out->size; i++)
            out->stem[i] = fr_text_lower(name[i]);
        out->is_finest = strspn(at + 4, "0") == digits;
        return true;
    }
    return false;
}

/* The node's own name comes before its mesh's. */
static bool read_node_level(const fr_model_node *node, level_name *out)
{
    return read_level(node->name, out) || read_level(node->mesh_name, out);
}

static bool may_have_helpers(const fr_model *model)
{
    level_name level;
    for (size_t n = 0; n < model->nodes.count; n++) {
        const fr_model_node *node = &model->nodes.items[n];
        if (is_collider(node->name) || is_collider(node->mesh_name) || read_node_level(node, &level))
            return true;
    }
    return false;
}

static size_t run_size(const fr_model *model, size_t run)
{
    size_t end = run + 1 < model->node_runs.count ? model->node_runs.items[run + 1].first : model->triangles.count;
    return end - model->node_runs.items[run].first;
}

static fr_status find_finest(helper_search *search)
{
    const fr_model *model = search->model;
    for (size_t r = 0; r < model->node_runs.count; r++)
        for (uint32_t n = run_size(model, r) ? model->node_runs.items[r].node : FR_NONE;
             n != FR_NONE && !search->has_triangles[n]; n = model->nodes.items[n].parent)
            search->has_triangles[n] = true;
    for (size_t r = 0; r < model->node_runs.count; r++)
        if (model->node_runs.items[r].node != FR_NONE && run_size(model, r))
            search->has_mesh[model->node_runs.items[r].node] = true;
    for (size_t n = 0; n < model->nodes.count; n++) {
        level_name level;
        uint32_t number;
        if (search->has_triangles[n] && read_node_level(&model->nodes.items[n], &level) && level.is_finest)
            FR_TRY(fr_numbering_intern(&search->finest, search->scratch, level.stem, level.size, &number));
    }
    return FR_OK;
}

static bool is_coarse(const helper_search *search, const char *name)
{
    level_name level;
    uint32_t number;
    return read_level(name, &level) && !level.is_finest &&
           fr_numbering_has(&search->finest, level.stem, level.size, &number);
}

/* The name by which a node is a helper, or NULL. A mesh's name does not pass to the nodes below. */
static const char *helper_name(const helper_search *search, const fr_model_node *node, const char *inherited,
                               const char **passed_on)
{
    *passed_on = inherited;
    if (!inherited && (is_collider(node->name) || is_coarse(search, node->name)))
        *passed_on = node->name;
    if (*passed_on)
        return *passed_on;
    level_name level;
    bool is_by_mesh =
        is_collider(node->mesh_name) || (!read_level(node->name, &level) && is_coarse(search, node->mesh_name));
    return is_by_mesh ? node->mesh_name : NULL;
}

/* `names` has two entries for each node, and the first half is the answer. */
static void name_helpers(const helper_search *search, const char **names)
{
    const fr_model *model = search->model;
    const char **passed_on = names + model->nodes.count;
    for (size_t n = 0; n < model->nodes.count; n++) {
        const fr_model_node *node = &model->nodes.items[n];
        names[n] = helper_name(search, node, node->parent == FR_NONE ? NULL : passed_on[node->parent], &passed_on[n]);
        /* Godot replaces only the mesh that has the hint, and still draws its children. */
        if (search->has_mesh[n] && passed_on[n] && passed_on[n] == node->name && is_godot_collider(node->name))
            passed_on[n] = NULL;
    }
}

fr_status fr_solid_omit_helpers(fr_arena *scratch, fr_solid *solid)
{
    const fr_model *model = solid->model;
    if (!may_have_helpers(model))
        return FR_OK;
    helper_search search = {.scratch = scratch,
                            .model = model,
                            .has_triangles = fr_arena_zeroed(scratch, model->nodes.count, sizeof(bool)),
                            .has_mesh = fr_arena_zeroed(scratch, model->nodes.count, sizeof(bool))};
    const char **names = fr_arena_array(scratch, model->nodes.count, 2 * sizeof *names);
    if (!search.has_triangles || !search.has_mesh || !names)
        return FR_ERR_MEMORY;
    FR_TRY(find_finest(&search));
    name_helpers(&search, names);
    fr_name_list listed = {0};
    size_t omitted = 0;
    for (size_t r = 0; r < model->node_runs.count; r++) {
        uint32_t node = model->node_runs.items[r].node;
        if (node != FR_NONE && names[node] && run_size(model, r)) {
            omitted += run_size(model, r);
            fr_name_list_add(&listed, names[node]);
        }
    }
    if (omitted == 0 || omitted == model->triangles.count)
        return FR_OK;
    FR_TRY(fr_solid_omit_nodes(solid, names, omitted));
    return fr_warn(&solid->arena, &solid->warnings, "helpers_omitted",
                   "Collision meshes and coarser levels of detail were left out: %s. To break them too, give "
                   "`helpers=keep`.",
                   listed.text);
}
