/* The JSON of a glTF. */
#ifndef FR_WRITE_GLTF_DOCUMENT_H
#define FR_WRITE_GLTF_DOCUMENT_H

#include "write/gltf_buffer.h"

/* Opens the document and writes every member but "buffers", which depends on the container. */
void fr_gltf_document_begin(const fr_result *result, const fr_gltf_buffer *buffer, fr_output *output);

#endif
