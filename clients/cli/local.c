#include "local.h"

#include <limits.h>

#include "bytes.h"
#include "console.h"

/* The span of the bar that one call of the library fills. */
typedef struct stage {
    const char *label;
    double from, to;
} stage;

static const stage READING = {"reading", 0, 0.05}, REPAIRING = {"repairing", 0.05, 0.1},
                   CUTTING = {"cutting", 0.1, 0.8}, WRITING = {"writing", 0.8, 1};

static bool keep_going(void *user, double progress)
{
    const stage *current = user;
    if (current)
        console_progress(current->label, current->from + (current->to - current->from) * progress);
    return !interrupted();
}

fr_call local_call(unsigned threads)
{
    fr_call call = fr_call_default();
    call.threads = threads;
    call.keep_going = keep_going;
    return call;
}

static fr_call call_for(const stage *current, const task_settings *settings)
{
    fr_call call = local_call(settings->threads);
    call.user = !settings->in_build && console_shows_progress() ? (void *)current : NULL;
    return call;
}

bool local_read(const source *input, fr_call call, fr_model **out, failure *error)
{
    char decoder[PATH_MAX];
    call.decoder = fr_decoder_find(decoder, sizeof decoder) ? decoder : NULL;
    fr_error cause;
    return library_succeeded(fr_model_read(input->files, input->count, input->hash, &call, out, &cause), &cause, error);
}

cJSON *local_summarize(const fr_result *result, failure *error)
{
    bytes text = {0};
    fr_sink sink = bytes_sink(&text);
    fr_error cause;
    bool written = library_succeeded(fr_result_summarize(result, &sink, &cause), &cause, error);
    cJSON *report = written ? must(cJSON_Parse(text.data)) : NULL;
    bytes_free(&text);
    return report;
}

cJSON *local_fracture(task *work, const task_settings *settings, const source *input, output *file)
{
    fr_call reading = call_for(&READING, settings), repairing = call_for(&REPAIRING, settings),
            cutting = call_for(&CUTTING, settings), writing = call_for(&WRITING, settings);
    fr_model *model = NULL;
    fr_solid *solid = NULL;
    fr_result *result = NULL;
    fr_error cause;
    failure *error = &work->error;
    char decoder[PATH_MAX];
    cutting.decoder = fr_decoder_find(decoder, sizeof decoder) ? decoder : NULL;
    bool read = work->mesh ? local_read(input, reading, &model, error)
                           : library_succeeded(fr_model_box_with_files(work->recipe, input->files, input->count,
                                                                       input->hash, &reading, &model, &cause),
                                               &cause, error);
    bool written =
        read && library_succeeded(fr_model_repair(model, work->recipe, &repairing, &solid, &cause), &cause, error) &&
        library_succeeded(fr_solid_fracture(solid, work->recipe, &cutting, &result, &cause), &cause, error) &&
        library_succeeded(fr_result_write(result, &writing, &(fr_sink){output_write, file}, &cause), &cause, error);
    cJSON *report = written ? local_summarize(result, error) : NULL;
    fr_result_free(result);
    fr_solid_free(solid);
    fr_model_free(model);
    return report;
}
