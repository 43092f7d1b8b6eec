/* KHR_materials_volume gives a thickness in the space of the mesh, and a result is in the space of the world. */
#ifndef FR_READ_GLTF_VOLUME_H
#define FR_READ_GLTF_VOLUME_H

#include "read/gltf/scene.h"

/* The triangles from `first` up to the next run's were enlarged by `scale`. */
typedef struct fr_gltf_scale_run {
    size_t first;
    double scale;
} fr_gltf_scale_run;

typedef FR_LIST(fr_gltf_scale_run) fr_gltf_scale_runs;

/* Notes the transform of the triangles that the model gets next. */
fr_status fr_gltf_scale_note(fr_builder *builder, fr_gltf_scale_runs *runs, const fr_gltf_transform *transform);

/* Scales the thickness of the model's materials. One that is used at several scales gets a copy for each. */
fr_status fr_gltf_thickness_scale(fr_builder *builder, const fr_gltf_scale_runs *runs);

#endif
