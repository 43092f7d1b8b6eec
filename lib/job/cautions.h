/* Warnings about a cut that worked, but perhaps not as its user meant. */
#ifndef FR_JOB_CAUTIONS_H
#define FR_JOB_CAUTIONS_H

#include "shape/breakage.h"

fr_status fr_cautions_add(const fr_setting *setting, const fr_breakage *breakage);

#endif
