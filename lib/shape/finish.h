/* The steps that follow the breaking of a solid, on every level. */
#ifndef FR_SHAPE_FINISH_H
#define FR_SHAPE_FINISH_H

#include "shape/breakage.h"

/* Gives the fragments from fr_break what the options ask of colliders and roughness, as the current phase. */
fr_status fr_fragments_finish(const fr_setting *setting, fr_breakage *made);

#endif
