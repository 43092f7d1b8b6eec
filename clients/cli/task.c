#include "task.h"

#include <stdlib.h>
#include <string.h>

#include "bytes.h"
#include "console.h"
#include "local.h"
#include "parameters.h"

static bool is_same_file(const char *one, const char *other)
{
    char *first = path_resolve(one), *second = path_resolve(other);
    bool same = strcmp(first, second) == 0;
    free(first);
    free(second);
    return same;
}

static bool names_files(const task *self)
{
    return fr_recipe_side_files_list(self->recipe, NULL, NULL) > 0;
}

bool task_prepare(task *self, cJSON *parameters)
{
    failure *error = &self->error;
    if (!parameters_choose_format(parameters, self->output, error))
        return false;
    self->recipe = parameters_to_recipe(parameters, error);
    if (!self->recipe)
        return false;
    bool has_box = fr_recipe_has(self->recipe, "box");
    if (has_box && (self->mesh || (cJSON_GetArraySize(self->files) && !names_files(self))))
        return fail(error, FAULT_USAGE, "Both a mesh's files and `box` are given. Keep one of them.");
    if (!has_box && !self->mesh)
        return fail(error, FAULT_USAGE, "There is nothing to break. Name a mesh, or give `box`.");
    if (self->mesh && is_same_file(self->mesh, self->output))
        return fail(error, FAULT_USAGE, "The output would replace the mesh %s. Give it another name.", self->mesh);
    return true;
}

/* NULL unless the output is up to date. */
static cJSON *read_old_report(const task *self, const source *input)
{
    char key[FR_HASH_SIZE];
    if (fr_recipe_key(self->recipe, input->count ? input->hash : NULL, key, NULL) != FR_OK)
        return NULL;
    return output_read_report(self->output, key, fr_recipe_format(self->recipe));
}

/* Keeps what a build shows of the report, and frees the rest. */
static void take_report(task *self, cJSON *report)
{
    self->fragments = json_number(report, "fragments");
    self->triangles = json_number(report, "triangles");
    self->warnings = cJSON_DetachItemFromObjectCaseSensitive(report, "warnings");
    cJSON_Delete(report);
}

static bool produce(task *self, const task_settings *settings, const source *input)
{
    cJSON *report = settings->in_build && !settings->ignores_cache ? read_old_report(self, input) : NULL;
    self->hit = report != NULL;
    if (self->hit) {
        take_report(self, report);
        return true;
    }
    if (settings->in_build && !output_make_folders(self->output, &self->error))
        return false;
    output file;
    if (output_open(&file, self->output, &self->error))
        report = (settings->server ? remote_fracture : local_fracture)(self, settings, input, &file);
    bool done = output_close(&file, report != NULL);
    take_report(self, report);
    for (const cJSON *warning = self->warnings && !settings->in_build ? self->warnings->child : NULL; warning;
         warning = warning->next)
        console_warn(self->mesh ? self->mesh : self->output, "%s (%s)", json_text(warning, "detail"),
                     json_text(warning, "code"));
    return done;
}

bool task_run(task *self, const task_settings *settings)
{
    double start = clock_seconds();
    source input = {0};
    bool done = ((!self->mesh && !names_files(self)) ||
                 source_read(self->mesh, self->files, self->recipe, &input, &self->error)) &&
                produce(self, settings, &input);
    source_free(&input);
    self->seconds = clock_seconds() - start;
    return done;
}

void task_free(task *self)
{
    free(self->mesh);
    free(self->output);
    cJSON_Delete(self->files);
    cJSON_Delete(self->warnings);
    fr_recipe_free(self->recipe);
}
