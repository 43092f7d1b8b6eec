/* Gathers the parameters of a job, from JSON or text, and checks them against each other. */
#include "read/text.h"
#include "recipe/value.h"

struct fr_recipe {
    fr_arena arena; /* Holds the recipe and all it points to. */
    fr_call call;
    fr_options options;
    FR_LIST(char) canonical; /* With its terminator. */
    bool is_finished;
};

fr_status fr_recipe_create(const fr_call *call, fr_recipe **out, fr_error *error)
{
    fr_context context;
    fr_context_begin(&context, call, 0);
    fr_arena arena = fr_arena_make(&context);
    fr_recipe *recipe = *out = fr_arena_array(&arena, 1, sizeof *recipe);
    if (recipe) {
        fr_arena_detach(&arena);
        *recipe = (fr_recipe){.arena = arena, .call = context.call, .options = *fr_options_default()};
        recipe->call.keep_going = NULL;
    }
    return fr_context_end(&context, recipe ? FR_OK : FR_ERR_MEMORY, error);
}

void fr_recipe_free(fr_recipe *recipe)
{
    if (recipe)
        fr_arena_release(&recipe->arena);
}

/* Each change is a call of its own, so a refused one does not spoil those after it. */
static fr_status begin_change(fr_recipe *recipe, fr_context *context)
{
    fr_context_begin(context, &recipe->call, recipe->arena.held_bytes);
    if (recipe->is_finished)
        return fr_fail(context, FR_ERR_PARAMETER, "recipe_finished", "A finished recipe cannot change. Make another.");
    recipe->arena.context = context;
    return FR_OK;
}

static fr_status end_change(fr_recipe *recipe, fr_context *context, fr_status status, fr_error *error)
{
    /* Other threads may be reading a finished recipe, which a refused change must not write to. */
    if (recipe->arena.context)
        fr_arena_detach(&recipe->arena);
    return fr_context_end(context, status, error);
}

/* ---- Setting ---- */

/* Text that cannot be decoded is the fault of the parameter `name`, or with NULL of the JSON, and not of a mesh. */
static fr_status decode(fr_arena *arena, const char *name, const char *bytes, size_t size, fr_text *text)
{
    fr_context *context = arena->context;
    fr_status status = fr_text_decode(arena, bytes, size, text);
    if (status != FR_ERR_MESH)
        return status;
    fr_error cause = context->error;
    context->status = FR_OK;
    return fr_fail_parameter(context, FR_ERR_PARAMETER, name ? "bad_parameter" : "bad_json", name, "%s", cause.message);
}

static fr_status set_text(fr_recipe *recipe, const char *name, const char *value, size_t size)
{
    fr_arena scratch = fr_arena_make(recipe->arena.context);
    fr_text text;
    fr_status status = decode(&scratch, name, value, size, &text);
    if (status == FR_OK)
        status = fr_options_set_text(&recipe->arena, &recipe->options, name, text.start, fr_text_size(text));
    fr_arena_release(&scratch);
    return status;
}

fr_status fr_recipe_set(fr_recipe *recipe, const char *name, const char *value, size_t size, fr_error *error)
{
    fr_context context;
    fr_status status = begin_change(recipe, &context);
    if (status == FR_OK)
        status = set_text(recipe, name ? name : "", value, size);
    return end_change(recipe, &context, status, error);
}

static fr_status set_mesh(fr_context *context, fr_json value, fr_file *mesh)
{
    fr_json_kind kind = fr_json_kind_of(value);
    if (kind != FR_JSON_STRING && kind != FR_JSON_OBJECT)
        return fr_fail_parameter(
            context, FR_ERR_PARAMETER, "bad_parameter", "mesh",
            "'mesh' must be a stored mesh's hash, or an object with \"positions\" and \"indices\".");
    *mesh = (fr_file){.bytes = value.text, .size = (size_t)(value.end - value.text)};
    return FR_OK;
}

static fr_status set_members(fr_recipe *recipe, const char *json, size_t size, fr_file *mesh)
{
    fr_context *context = recipe->arena.context;
    fr_text text;
    FR_TRY(decode(&recipe->arena, NULL, json, size, &text));
    const fr_json_source *document =
        &(fr_json_source){text.start, fr_text_size(text), "In the parameters", FR_ERR_PARAMETER, "bad_json", NULL};
    fr_json object;
    FR_TRY(fr_json_check(context, document, &object));
    if (fr_json_kind_of(object) != FR_JSON_OBJECT)
        return fr_json_fail(context, document, object.text, "expected a JSON object, like {\"count\": 20}");
    for (fr_json key, value; fr_json_next_member(&object, &key, &value);)
        FR_TRY(mesh && fr_json_equals(key, "mesh")
                   ? set_mesh(context, value, mesh)
                   : fr_options_set_member(&recipe->arena, &recipe->options, document, key, value));
    return FR_OK;
}

fr_status fr_recipe_set_json(fr_recipe *recipe, const char *json, size_t size, fr_file *mesh, fr_error *error)
{
    fr_file found = {0};
    fr_context context;
    fr_status status = begin_change(recipe, &context);
    if (status == FR_OK)
        status = set_members(recipe, json, size, mesh ? &found : NULL);
    if (mesh)
        *mesh = status == FR_OK ? found : (fr_file){0};
    return end_change(recipe, &context, status, error);
}

bool fr_recipe_has(const fr_recipe *recipe, const char *name)
{
    const fr_parameter *parameter = fr_parameter_find(name);
    return parameter && fr_option_is_given(&recipe->options, parameter->offset);
}

/* ---- Finishing ---- */

static bool append_canonical(void *user, const void *bytes, size_t size)
{
    fr_recipe *recipe = user;
    size_t used = recipe->canonical.count;
    if (!fr_list_resize(&recipe->arena, &recipe->canonical, used + size))
        return false;
    memcpy(recipe->canonical.items + used, bytes, size);
    return true;
}

static fr_status freeze(fr_recipe *recipe)
{
    fr_options options = recipe->options;
    FR_TRY(fr_rules_apply(recipe->arena.context, &options));
    FR_TRY(fr_part_rules_finish(&recipe->arena, &options));
    recipe->canonical.count = 0;
    fr_output output;
    fr_output_begin(&output, recipe->arena.context, &(fr_sink){append_canonical, recipe});
    fr_options_write_canonical(&options, fr_options_default(), &output);
    fr_output_char(&output, '\0');
    FR_TRY(fr_output_flush(&output));
    recipe->options = options;
    recipe->is_finished = true;
    return FR_OK;
}

fr_status fr_recipe_finish(fr_recipe *recipe, fr_error *error)
{
    fr_context context;
    fr_status status = begin_change(recipe, &context);
    return end_change(recipe, &context, status == FR_OK ? freeze(recipe) : status, error);
}

/* ---- Reading ---- */

const char *fr_recipe_canonical(const fr_recipe *recipe, size_t *size)
{
    if (size)
        *size = recipe->is_finished ? recipe->canonical.count - 1 : 0;
    return recipe->is_finished ? recipe->canonical.items : NULL;
}

fr_options fr_recipe_options(const fr_recipe *recipe)
{
    return recipe ? recipe->options : *fr_options_default();
}

/* NOLINTNEXTLINE(misc-no-recursion): an entry has no entries of its own. */
static size_t list_side_files(const fr_options *options, bool has_entries, fr_side_file_visitor visit, void *user)
{
    size_t count = 0;
    for (const fr_parameter *each = fr_parameters; each < fr_parameters + fr_parameter_count; each++) {
        const char *const *path = fr_option_value(options, each->offset);
        if (each->type != &fr_type_file || !*path)
            continue;
        count++;
        if (visit)
            visit(user, *path, each->offset == FR_OPTION(cutter) ? FR_FILE_MESH : FR_FILE_DATA);
    }
    for (size_t i = 0; has_entries && i < options->parts.count; i++)
        count += list_side_files(&options->parts.items[i], false, visit, user);
    for (size_t i = 0; has_entries && i < options->levels.count; i++)
        count += list_side_files(&options->levels.items[i], false, visit, user);
    return count;
}

size_t fr_recipe_side_files_list(const fr_recipe *recipe, fr_side_file_visitor visit, void *user)
{
    return list_side_files(&recipe->options, true, visit, user);
}

fr_format fr_recipe_format(const fr_recipe *recipe)
{
    return (fr_format)recipe->options.format;
}
