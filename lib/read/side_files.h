/* Finds the files that a mesh names among those that were sent with it. Nothing is ever opened. */
#ifndef FR_READ_SIDE_FILES_H
#define FR_READ_SIDE_FILES_H

#include "read/reader.h"

/* What follows the last slash or backslash. */
const char *fr_base_name(const char *path);

/* The side file with the base name of a path or URI, or NULL. The name counts as written and with its percent escapes
 * decoded; an exact match comes before one that ignores the case of ASCII letters. */
const fr_file *fr_side_file(const fr_source *source, const char *uri);

#endif
