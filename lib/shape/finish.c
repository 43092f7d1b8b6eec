#include "shape/finish.h"

#include "clip/check.h"
#include "physics/physics.h"
#include "shape/rough/rough.h"

static fr_status roughen_and_check(const fr_setting *setting, fr_breakage *made)
{
    fr_fragment_list *fragments = &made->fragments;
    made->ledger.removed += made->bent ? setting->solid->volume - made->bent->volume : 0;
    fr_arena scratch = fr_arena_make(setting->arena->context);
    size_t count = fragments->count;
    const fr_fragment *flat = fr_arena_copy(&scratch, fragments->items, count, sizeof *flat);
    fr_status status = flat ? fr_roughen(setting, made->bent, fragments) : FR_ERR_MEMORY;
    for (size_t i = 0; status == FR_OK && i < count; i++) {
        status = fr_check_roughened(scratch.context, &flat[i], &fragments->items[i], setting->options->roughness,
                                    setting->solid->lattice.step, made->bent != NULL);
        made->ledger.removed += flat[i].volume - fragments->items[i].volume;
    }
    fr_arena_release(&scratch);
    return status;
}

fr_status fr_fragments_finish(const fr_setting *setting, fr_breakage *made)
{
    const fr_options *options = setting->options;
    if (options->physics)
        FR_TRY(fr_colliders_make(setting->arena, options, made->fragments.items, made->fragments.count));
    return options->roughness > 0 ? roughen_and_check(setting, made) : FR_OK;
}
