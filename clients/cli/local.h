/* Computing in this process. */
#ifndef CLI_LOCAL_H
#define CLI_LOCAL_H

#include "task.h"

/* A call that a signal cancels. */
fr_call local_call(unsigned threads);

bool local_read(const source *input, fr_call call, fr_model **out, failure *error);

/* The short report, or NULL. */
cJSON *local_summarize(const fr_result *result, failure *error);

/* Writes the result and returns its short report, or NULL with the task's error set. */
cJSON *local_fracture(task *work, const task_settings *settings, const source *input, output *file);

#endif
