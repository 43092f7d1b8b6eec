#include "shape/select.h"

#include "base/random.h"
#include "base/sort.h"
#include "shape/link.h"

bool fr_cell_is_near(const fr_setting *setting, const fr_breakage *breakage, uint32_t cell, double reach)
{
    fr_vec3 offset = fr_vec3_sub(breakage->centers.items[cell], setting->options->center);
    offset = fr_frame_apply(&setting->basis, offset);
    offset.z = setting->flat ? 0 : offset.z;
    return fr_vec3_length(offset) <= reach;
}

bool fr_cell_is_unbroken(const fr_setting *setting, const fr_breakage *breakage, uint32_t cell)
{
    return !isnan(setting->options->extent) && !fr_cell_is_near(setting, breakage, cell, setting->options->extent);
}

/* Drops the fragments whose number is FR_NONE. */
static void keep_numbered(fr_fragment_list *fragments, uint32_t *numbers, bool linked)
{
    uint32_t kept = 0;
    for (size_t i = 0; i < fragments->count; i++)
        if (numbers[i] != FR_NONE) {
            fragments->items[kept] = fragments->items[i];
            numbers[i] = kept++;
        }
    fragments->count = kept;
    if (linked)
        fr_fragments_relink(fragments, numbers);
}

fr_status fr_select_hole(const fr_setting *setting, fr_arena *scratch, bool linked, fr_breakage *breakage)
{
    fr_fragment_list *fragments = &breakage->fragments;
    uint32_t *numbers = fr_arena_array(scratch, fragments->count, sizeof *numbers);
    if (!numbers)
        return FR_ERR_MEMORY;
    for (size_t i = 0; i < fragments->count; i++)
        numbers[i] = fr_cell_is_near(setting, breakage, fragments->items[i].cell, setting->options->hole) ? FR_NONE : 0;
    keep_numbered(fragments, numbers, linked);
    if (fragments->count == 0)
        return fr_fail_parameter(scratch->context, FR_ERR_JOB, "nothing_left", "hole",
                                 "A hole of %g takes every fragment. Make it smaller.", setting->options->hole);
    return FR_OK;
}

fr_status fr_select_at_random(const fr_setting *setting, fr_arena *scratch, bool linked, fr_breakage *breakage)
{
    fr_fragment_list *fragments = &breakage->fragments;
    uint32_t *numbers = fr_arena_zeroed(scratch, fragments->count, sizeof *numbers);
    fr_keyed *lots = fr_arena_array(scratch, 2 * fragments->count, sizeof *lots);
    if (!numbers || !lots)
        return FR_ERR_MEMORY;
    fr_random random = fr_random_make((uint64_t)setting->options->seed, "remove", 0);
    size_t count = 0;
    for (uint32_t i = 0; i < fragments->count; i++)
        if (!fr_cell_is_unbroken(setting, breakage, fragments->items[i].cell))
            lots[count++] = (fr_keyed){(uint32_t)(fr_random_bits(&random) >> 32), i};
    fr_keyed_sort(lots, lots + count, count);
    size_t dropped = (size_t)(setting->options->remove * (double)count + 0.5);
    for (size_t i = 0; i < dropped && i + 1 < fragments->count; i++)
        numbers[lots[i].index] = FR_NONE;
    keep_numbered(fragments, numbers, linked);
    return FR_OK;
}
