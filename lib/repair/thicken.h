/* Gives parts a back behind their surface, and walls along their boundary. */
#ifndef FR_REPAIR_THICKEN_H
#define FR_REPAIR_THICKEN_H

#include "repair/closing.h"

/* Thickens the parts that are marked so, with the patches that they have been given. */
fr_status fr_parts_thicken(fr_closing *work);

#endif
