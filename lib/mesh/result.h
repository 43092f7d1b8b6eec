/* All that a job has made, ready to be written. */
#ifndef FR_MESH_RESULT_H
#define FR_MESH_RESULT_H

#include "mesh/fragment.h"
#include "recipe/options.h"

struct fr_result {
    fr_arena arena; /* Holds the result and all it points to, but for the solid and the recipe. */
    const fr_solid *solid;
    fr_options options; /* The recipe's, with the defaults that depend on the mesh filled in. */
    char key[FR_HASH_SIZE];
    fr_vec3_list sites; /* In world space; a fragment's `cell` indexes them. */
    fr_fragment_list fragments;
    double volume;
    fr_warning_list warnings; /* The job's own; the model and the solid have theirs. */
};

#endif
