/* Linear blend skinning of glTF vertices, with the joints where the file's nodes stand. */
#ifndef FR_READ_GLTF_SKIN_H
#define FR_READ_GLTF_SKIN_H

#include "read/gltf/primitive.h"

#define FR_GLTF_MOST_JOINT_SETS 15

/* Lists a described primitive's joints and weights, so that they are loaded with it. */
fr_status fr_gltf_influences_describe(fr_gltf *document, fr_gltf_primitive *primitive);

/* The joint that weighs most at the first vertex of a loaded primitive. */
const fr_gltf_transform *fr_gltf_skin_main_joint(const fr_gltf_skin *skin, const fr_gltf_primitive *primitive);

/* The transform of one element of a loaded primitive, and whether joints that mirror have most of its weight. */
fr_status fr_gltf_skin_blend(const fr_gltf *document, const fr_gltf_skin *skin, const fr_gltf_primitive *primitive,
                             uint32_t element, fr_gltf_transform *out, bool *is_mirrored);

#endif
