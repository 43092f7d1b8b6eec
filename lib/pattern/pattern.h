/* From a job's parameters to its cells. */
#ifndef FR_PATTERN_PATTERN_H
#define FR_PATTERN_PATTERN_H

#include "pattern/setting.h"

/* `options` must be complete (see defaults.h), and outlive the setting. */
fr_setting fr_setting_make(fr_arena *arena, fr_warning_list *warnings, const fr_solid *solid,
                           const fr_options *options);

/* Makes the cells, in `scratch`, as the current phase of the call. `sites` starts empty, and stays so for a pattern of
 * cuts. For `half_bricks`, see cuts.h. */
fr_status fr_pattern_make(const fr_setting *setting, fr_arena *scratch, bool half_bricks, fr_vec3_list *sites,
                          fr_cells *cells);

#endif
