/* The readers of mesh formats. Each tells its own files by their content, and fills a model from one. */
#ifndef FR_READ_READER_H
#define FR_READ_READER_H

#include "read/builder.h"
#include "read/text.h"

typedef struct fr_source {
    const fr_file *files; /* The mesh, and then its side files. */
    size_t file_count;
    fr_text text; /* The mesh, from fr_text_decode. */
} fr_source;

/* The state of one call of fr_side_files_list. */
typedef struct fr_lister {
    fr_arena scratch;
    fr_side_file_visitor visit;
    void *user;
} fr_lister;

typedef struct fr_reader {
    const char *name; /* As messages list it. */
    bool (*recognise)(const fr_source *source);
    fr_status (*read)(fr_builder *builder, const fr_source *source);
    fr_status (*list_side_files)(fr_lister *lister, const fr_source *source); /* NULL if the format has none. */
} fr_reader;

/* Each is defined in its format's folder, and listed in read.c. */
extern const fr_reader fr_arrays_reader, fr_fbx_reader, fr_gltf_reader, fr_obj_reader, fr_ply_reader, fr_stl_reader;

/* ---- side_files.c ---- */

/* Finds the side file that a path or URI names, by the rule of fr_file_names_match, or else sets `*file` to NULL. An
 * ambiguous name is an error if the file `is_needed`, and otherwise a warning. */
fr_status fr_side_file(fr_builder *builder, const fr_source *source, const char *uri, bool is_needed,
                       const fr_file **file);

/* The arguments of fr_model_read. */
typedef struct fr_sent_files {
    const fr_file *files;
    size_t file_count;
    const char *hash;
} fr_sent_files;

/* Gives the model the files' hash, and copies of the side files. */
fr_status fr_side_files_keep(fr_builder *builder, const fr_sent_files *sent);

/* Finds the one of those that a parameter's value names, or fails and blames the parameter. */
fr_status fr_model_side_file(fr_context *context, const fr_model *model, const char *parameter, const char *path,
                             const fr_file **file);

/* Hands a path to the visitor, without any quotes around it, unless it is empty or too long for a file system. */
fr_status fr_lister_add(fr_lister *lister, fr_text path, fr_file_role role);

#endif
