/* The parts of fracture-decode. It serves one file and is then killed, so whatever goes wrong simply ends it. */
#ifndef DECODER_DECODER_H
#define DECODER_DECODER_H

#include <stdbool.h>
#include <stddef.h>

#include "read/decoder/wire.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Leaves the process able to compute, to allocate about `memory` bytes (0 is no limit) and to use its standard input,
 * and nothing else. */
bool confine(size_t memory);

/* Buffered, until answer_flush. */
void answer_bytes(const void *bytes, size_t size);
void answer_blob(const void *bytes, size_t size);
void answer_verdict(fr_wire_outcome outcome, const char *reason);
void answer_flush(void);

/* Each sends a verdict and, after a good one, the answer. */
void draco_decode(const fr_wire_request *request, const char *bytes);
void fbx_decode(const char *bytes, size_t size);

struct aiScene;
struct fbx_spares;

/* The number of the embedded image that a texture's path names, or UINT32_MAX. */
uint32_t fbx_find_image(const struct aiScene *scene, const char *path);

/* How many materials have a map of metalness or roughness, which the answer cannot hold. */
uint32_t fbx_count_skipped_maps(const struct aiScene *scene);

/* The images and the materials of an FBX answer. */
void fbx_answer_materials(const struct aiScene *scene, const struct fbx_spares *spares);

#ifdef __cplusplus
}
#endif

#endif
