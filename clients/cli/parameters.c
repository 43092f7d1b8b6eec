#include "parameters.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bytes.h"

const cJSON *parameters_table(void)
{
    static cJSON *table;
    if (!table) {
        bytes text = {0};
        fr_sink sink = bytes_sink(&text);
        table = must(fr_parameters_describe(&sink, NULL) == FR_OK ? cJSON_Parse(text.data) : NULL);
        bytes_free(&text);
    }
    return table;
}

bool parameter_is_names(const cJSON *schema)
{
    return strcmp(json_text(json_member(schema, "items"), "type"), "string") == 0;
}

bool parameter_is_list(const cJSON *schema)
{
    const cJSON *choices = json_member(schema, "oneOf");
    for (const cJSON *choice = choices ? choices->child : NULL; choice; choice = choice->next)
        if (parameter_is_list(choice))
            return true;
    return json_number(schema, "maxItems") > json_number(schema, "minItems") && !parameter_is_names(schema);
}

/* The path of the file that holds a list, or NULL if the member is the value itself. */
static char *find_list_file(const cJSON *member, const char *folder)
{
    const char *text = member->valuestring;
    if (!text || !parameter_is_list(json_member(parameters_table(), member->string)))
        return NULL;
    const char *name = text + (*text == '@');
    char *path = cJSON_IsRaw(member) ? path_join(folder, name) : path_join_portable(folder, name);
    bool spells_list = *text == '[' || *text == '{' || !text[strspn(text, "0123456789+-.,;eE \t\r\n")];
    if (!spells_list || (*text && access(path, F_OK) == 0))
        return path;
    free(path);
    return NULL;
}

/* Makes the paths of side files, also in rules and levels, start from the layer's folder. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as the JSON, which has a limit. */
static void root_side_files(cJSON *value, const char *folder)
{
    for (cJSON *member = value->child; member; member = member->next)
        root_side_files(member, folder);
    if (!value->string || !cJSON_IsString(value) || !*value->valuestring ||
        !json_member(json_member(parameters_table(), value->string), "x-side-file"))
        return;
    char *path = path_join_portable(folder, value->valuestring);
    must(cJSON_SetValuestring(value, path));
    free(path);
}

void parameters_overlay(cJSON *self, const cJSON *layer, const char *folder)
{
    const cJSON *first = layer ? layer->child : NULL;
    /* In two passes, so that a name that one layer repeats reaches the library, which refuses it. */
    for (const cJSON *member = first; member; member = member->next)
        cJSON_DeleteItemFromObjectCaseSensitive(self, member->string);
    for (const cJSON *member = first; member; member = member->next) {
        if (cJSON_IsNull(member) && json_member(parameters_table(), member->string))
            continue;
        char *path = find_list_file(member, folder), *marked = path ? text_format("@%s", path) : NULL;
        cJSON *copy = must(marked ? cJSON_CreateRaw(marked) : cJSON_Duplicate(member, true));
        root_side_files(copy, folder);
        cJSON_AddItemToObject(self, member->string, copy);
        free(marked);
        free(path);
    }
}

bool parameters_overlay_file(cJSON *self, const char *path, failure *error)
{
    cJSON *layer = json_read_object(path, error);
    if (!layer)
        return false;
    char *folder = path_folder(path);
    parameters_overlay(self, layer, folder);
    free(folder);
    cJSON_Delete(layer);
    return true;
}

bool parameters_choose_format(cJSON *self, const char *output, failure *error)
{
    const char *dot = strrchr(path_base(output), '.');
    const cJSON *given = json_member(self, "format");
    const char *name;
    char endings[256] = "";
    for (fr_format format = 0; (name = fr_format_name(format)) && !(dot && strcasecmp(dot + 1, name) == 0); format++)
        (void)snprintf(endings + strlen(endings), sizeof endings - strlen(endings), "%s.%s",
                       format == 0                  ? ""
                       : fr_format_name(format + 1) ? ", "
                                                    : " or ",
                       name);
    if (!name)
        return given || strcmp(output, "-") == 0 ||
               fail(error, FAULT_USAGE, "The ending of %s names no format. Use %s, or --format.", output, endings);
    if (given && cJSON_IsRaw(given) && strcasecmp(given->valuestring, name) != 0)
        return fail(error, FAULT_USAGE, "--format %s is at odds with the ending of %s.", given->valuestring, output);
    cJSON_DeleteItemFromObjectCaseSensitive(self, "format");
    must(cJSON_AddStringToObject(self, "format", name));
    return true;
}

static bool set_spelled(fr_recipe *recipe, const char *name, const char *text, failure *error)
{
    fr_error cause;
    if (*text != '@' || !parameter_is_list(json_member(parameters_table(), name)))
        return library_succeeded(fr_recipe_set(recipe, name, text, strlen(text), &cause), &cause, error);
    bytes list;
    if (!bytes_read_file(text + 1, &list, error))
        return false;
    fr_status status = fr_recipe_set(recipe, name, list.data, list.size, &cause);
    bytes_free(&list);
    return status == FR_OK || fail(error, FAULT_USAGE, "%s: %s", text + 1, cause.message);
}

static bool set_member(fr_recipe *recipe, const cJSON *member, failure *error)
{
    if (cJSON_IsRaw(member))
        return set_spelled(recipe, member->string, member->valuestring, error);
    cJSON *object = must(cJSON_CreateObject());
    cJSON_AddItemReferenceToObject(object, member->string, (cJSON *)member);
    char *text = json_print_exactly(object);
    fr_error cause;
    fr_status status = fr_recipe_set_json(recipe, text, strlen(text), NULL, &cause);
    free(text);
    cJSON_Delete(object);
    return library_succeeded(status, &cause, error);
}

fr_recipe *parameters_to_recipe(const cJSON *self, failure *error)
{
    fr_recipe *recipe;
    fr_error cause;
    bool sound = library_succeeded(fr_recipe_create(NULL, &recipe, &cause), &cause, error);
    for (const cJSON *member = self->child; sound && member; member = member->next)
        sound = set_member(recipe, member, error);
    if (sound && library_succeeded(fr_recipe_finish(recipe, &cause), &cause, error))
        return recipe;
    fr_recipe_free(recipe);
    return NULL;
}
