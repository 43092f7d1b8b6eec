/* Computing on a server. */
#ifndef CLI_REMOTE_H
#define CLI_REMOTE_H

#include "task.h"

/* Writes the result and returns its short report, or NULL with the task's error set. */
cJSON *remote_fracture(task *work, const task_settings *settings, const source *input, output *file);

#endif
