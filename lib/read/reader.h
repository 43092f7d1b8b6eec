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

bool fr_arrays_recognise(const fr_source *source);
fr_status fr_arrays_read(fr_builder *builder, const fr_source *source);

bool fr_ply_recognise(const fr_source *source);
fr_status fr_ply_read(fr_builder *builder, const fr_source *source);

bool fr_stl_recognise(const fr_source *source);
fr_status fr_stl_read(fr_builder *builder, const fr_source *source);

bool fr_gltf_recognise(const fr_source *source);
fr_status fr_gltf_read(fr_builder *builder, const fr_source *source);

bool fr_fbx_recognise(const fr_source *source);
fr_status fr_fbx_read(fr_builder *builder, const fr_source *source);

bool fr_obj_recognise(const fr_source *source);
fr_status fr_obj_read(fr_builder *builder, const fr_source *source);

#endif
