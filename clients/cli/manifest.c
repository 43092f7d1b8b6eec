#include "manifest.h"

#include <stdlib.h>
#include <string.h>

#include "bytes.h"
#include "console.h"

/* A file that an asset reads or writes. */
typedef struct claim {
    char *path;
    size_t asset;
    bool writes;
} claim;

static bool is_path(const cJSON *value)
{
    return cJSON_IsString(value) && *value->valuestring;
}

/* In JSON, "props\rock.glb" holds a carriage return. */
static bool check_escapes(const cJSON *path, failure *error)
{
    return !is_path(path) || !strpbrk(path->valuestring, "\b\f\n\r\t") ||
           fail(error, FAULT_USAGE, "A path holds a control character. In JSON, write a backslash as \\\\, or use /.");
}

static bool read_paths(const cJSON *asset, const char *folder, task *out)
{
    const cJSON *mesh = json_member(asset, "mesh"), *files = json_member(asset, "files");
    if (!is_path(json_member(asset, "output")) || strcmp(json_text(asset, "output"), "-") == 0)
        return fail(&out->error, FAULT_USAGE, "An asset is an object with a file's path as its \"output\".");
    if (!check_escapes(json_member(asset, "output"), &out->error) || !check_escapes(mesh, &out->error))
        return false;
    out->output = path_join_portable(folder, json_text(asset, "output"));
    if (mesh && !is_path(mesh))
        return fail(&out->error, FAULT_USAGE, "\"mesh\" must be a path.");
    out->mesh = mesh ? path_join_portable(folder, mesh->valuestring) : NULL;
    out->files = must(cJSON_CreateArray());
    const cJSON *file = files ? files->child : NULL;
    for (; file && is_path(file); file = file->next) {
        if (!check_escapes(file, &out->error))
            return false;
        char *path = path_join_portable(folder, file->valuestring);
        cJSON_AddItemToArray(out->files, must(cJSON_CreateString(path)));
        free(path);
    }
    return (!file && (!files || cJSON_IsArray(files))) ||
           fail(&out->error, FAULT_USAGE, "\"files\" must be a list of paths.");
}

static bool read_asset(const command *asked, const cJSON *defaults, cJSON *asset, const char *folder, task *out)
{
    if (!read_paths(asset, folder, out))
        return false;
    cJSON_DeleteItemFromObjectCaseSensitive(asset, "mesh");
    cJSON_DeleteItemFromObjectCaseSensitive(asset, "output");
    cJSON_DeleteItemFromObjectCaseSensitive(asset, "files");
    cJSON *parameters = command_parameters(asked, defaults, asset, folder, &out->error);
    bool prepared = parameters && task_prepare(out, parameters);
    cJSON_Delete(parameters);
    return prepared;
}

static int compare_claims(const void *one, const void *other)
{
    const claim *a = one, *b = other;
    int order = strcmp(a->path, b->path);
    if (order || a->writes != b->writes)
        return order ? order : b->writes - a->writes;
    return (a->asset > b->asset) - (a->asset < b->asset);
}

/* Assets run in any order, so a file that one writes can be neither written nor read by another. */
static void find_clashes(manifest *self)
{
    claim *claims = must(calloc(2 * self->count + 1, sizeof *claims));
    size_t count = 0;
    for (size_t i = 0; i < self->count; i++) {
        if (self->tasks[i].output)
            claims[count++] = (claim){path_resolve(self->tasks[i].output), i, true};
        if (self->tasks[i].mesh)
            claims[count++] = (claim){path_resolve(self->tasks[i].mesh), i, false};
    }
    qsort(claims, count, sizeof *claims, compare_claims);
    for (size_t first = 0, i = 1; i < count; i++) {
        failure *error = &self->tasks[claims[i].asset].error;
        if (strcmp(claims[first].path, claims[i].path) != 0)
            first = i;
        else if (claims[first].writes && !error->kind)
            fail(error, FAULT_USAGE, "Its %s %s is also the output of asset %zu.", claims[i].writes ? "output" : "mesh",
                 claims[i].path, claims[first].asset + 1);
    }
    for (size_t i = 0; i < count; i++)
        free(claims[i].path);
    free(claims);
}

static bool report_faults(const manifest *self, const char *path, failure *error)
{
    size_t faults = 0;
    for (size_t i = 0; i < self->count; i++) {
        const task *work = &self->tasks[i];
        if (!work->error.kind)
            continue;
        char *line = text_format("%s: asset %zu (%s): %s", path, i + 1, work->output ? work->output : "no output",
                                 work->error.message);
        console_error(line);
        free(line);
        faults++;
    }
    return !faults ||
           fail(error, FAULT_USAGE, "Nothing was built, since %s has faults in %zu of its assets.", path, faults);
}

static bool check_shape(const cJSON *document, const char *path, failure *error)
{
    for (const cJSON *member = document->child; member; member = member->next) {
        bool fits = strcmp(member->string, "assets") == 0
                        ? cJSON_IsArray(member)
                        : strcmp(member->string, "defaults") == 0 && cJSON_IsObject(member);
        if (!fits)
            return fail(error, FAULT_USAGE,
                        "%s: \"%s\" does not fit. A manifest holds one list \"assets\", and may hold one object "
                        "\"defaults\".",
                        path, member->string);
    }
    return json_member(document, "assets") || fail(error, FAULT_USAGE, "%s has no list \"assets\".", path);
}

bool manifest_read(const command *asked, manifest *out, failure *error)
{
    *out = (manifest){0};
    cJSON *document = json_read_object(asked->subject, error);
    bool sound = document && check_shape(document, asked->subject, error);
    if (sound) {
        const cJSON *assets = json_member(document, "assets");
        char *folder = path_folder(asked->subject);
        out->tasks = must(calloc((size_t)cJSON_GetArraySize(assets) + 1, sizeof *out->tasks));
        for (cJSON *asset = assets->child; asset; asset = asset->next)
            read_asset(asked, json_member(document, "defaults"), asset, folder, &out->tasks[out->count++]);
        free(folder);
        find_clashes(out);
        sound = report_faults(out, asked->subject, error);
    }
    cJSON_Delete(document);
    return sound;
}

void manifest_free(manifest *self)
{
    for (size_t i = 0; i < self->count; i++)
        task_free(&self->tasks[i]);
    free(self->tasks);
}
