#include "write/gltf/gltf.h"

#define TRACKS_PER_POLL 256

enum {
    TRANSLATION_WIDTH = 3,
    ROTATION_WIDTH = 4
};

static const char *const NAMES[] = {[FR_ANIMATE_NONE] = "none",
                                    [FR_ANIMATE_EXPLODE] = "explode",
                                    [FR_ANIMATE_BULLET] = "bullet",
                                    [FR_ANIMATE_PEEL] = "peel"};

static fr_status place_keys(fr_writer *writer, fr_gltf_views *views, fr_gltf_animation *plan)
{
    fr_arena *arena = writer->arena;
    plan->time_places = fr_arena_array(arena, plan->times.keys.count, sizeof *plan->time_places);
    if (!plan->time_places)
        return FR_ERR_MEMORY;
    for (size_t i = 0; i < plan->times.keys.count; i++)
        FR_TRY(fr_gltf_views_append(arena, views, (fr_gltf_view){.bytes = plan->times.keys.items[i].size},
                                    &plan->time_places[i]));
    for (size_t i = 0; i < plan->movers.count; i++) {
        fr_gltf_mover *mover = &plan->movers.items[i];
        uint64_t bytes = sizeof(float) * writer->result->tracks[mover->fragment].key_count;
        FR_TRY(fr_gltf_views_append(arena, views, (fr_gltf_view){.bytes = TRANSLATION_WIDTH * bytes},
                                    &mover->translations));
        FR_TRY(fr_gltf_views_append(arena, views, (fr_gltf_view){.bytes = ROTATION_WIDTH * bytes}, &mover->rotations));
    }
    return FR_OK;
}

fr_status fr_gltf_animation_plan(fr_writer *writer, fr_gltf_views *views, size_t first_accessor,
                                 fr_gltf_animation *plan)
{
    const fr_result *result = writer->result;
    *plan = (fr_gltf_animation){.first_accessor = first_accessor};
    if (!result->tracks)
        return FR_OK;
    for (uint32_t i = 0; i < fr_result_finest_count(result); i++) {
        const fr_track *track = &result->tracks[i];
        if (i % TRACKS_PER_POLL == 0)
            FR_TRY(fr_context_poll(writer->context, 1));
        if (track->key_count == 0)
            continue;
        fr_gltf_mover mover = {.fragment = i};
        FR_TRY(fr_numbering_find(&plan->times, writer->arena, track->times, sizeof(float) * track->key_count,
                                 &mover.times));
        if (!fr_list_push(writer->arena, &plan->movers, mover))
            return FR_ERR_MEMORY;
    }
    return place_keys(writer, views, plan);
}

/* Mover m has the channels, samplers and outputs 2m, for its translation, and 2m + 1. */
void fr_gltf_animation_write(const fr_result *result, const fr_gltf_animation *plan, fr_output *output)
{
    size_t count = 2 * plan->movers.count;
    if (count == 0)
        return;
    fr_json_begin_array(output, "animations");
    fr_json_begin_object(output, NULL);
    fr_json_put_string(output, "name", NAMES[result->options.animate]);
    fr_json_begin_array(output, "channels");
    for (size_t i = 0; i < count && output->status == FR_OK; i++) {
        fr_json_begin_object(output, NULL);
        fr_json_put_integer(output, "sampler", i);
        fr_json_begin_object(output, "target");
        fr_json_put_integer(output, "node", fr_gltf_fragment_node(plan->movers.items[i / 2].fragment));
        fr_json_put_word(output, "path", i % 2 ? "rotation" : "translation");
        fr_json_end_many(output, 2);
    }
    fr_json_end(output);
    fr_json_begin_array(output, "samplers");
    for (size_t i = 0; i < count && output->status == FR_OK; i++) {
        fr_json_begin_object(output, NULL);
        fr_json_put_integer(output, "input", plan->first_accessor + plan->movers.items[i / 2].times);
        fr_json_put_integer(output, "output", plan->first_accessor + plan->times.keys.count + i);
        fr_json_put_word(output, "interpolation", "LINEAR");
        fr_json_end(output);
    }
    fr_json_end_many(output, 3);
}

void fr_gltf_animation_write_accessors(const fr_result *result, const fr_gltf_animation *plan, fr_output *output)
{
    for (size_t i = 0; i < plan->times.keys.count && output->status == FR_OK; i++) {
        const float *times = plan->times.keys.items[i].bytes;
        fr_gltf_range range = {plan->time_places[i], plan->times.keys.items[i].size / sizeof *times};
        fr_gltf_accessor_write_floats(range, 1, times, times + range.count - 1, output);
    }
    for (size_t i = 0; i < plan->movers.count && output->status == FR_OK; i++) {
        const fr_gltf_mover *mover = &plan->movers.items[i];
        uint64_t count = result->tracks[mover->fragment].key_count;
        fr_gltf_accessor_write_floats((fr_gltf_range){mover->translations, count}, TRANSLATION_WIDTH, NULL, NULL,
                                      output);
        fr_gltf_accessor_write_floats((fr_gltf_range){mover->rotations, count}, ROTATION_WIDTH, NULL, NULL, output);
    }
}

void fr_gltf_animation_write_data(const fr_result *result, const fr_gltf_animation *plan, fr_output *output)
{
    for (size_t i = 0; i < plan->times.keys.count && output->status == FR_OK; i++)
        fr_output_bytes(output, plan->times.keys.items[i].bytes, plan->times.keys.items[i].size);
    for (size_t i = 0; i < plan->movers.count && output->status == FR_OK; i++) {
        const fr_track *track = &result->tracks[plan->movers.items[i].fragment];
        fr_output_bytes(output, track->translations, sizeof(float) * TRANSLATION_WIDTH * track->key_count);
        fr_output_bytes(output, track->rotations, sizeof(float) * ROTATION_WIDTH * track->key_count);
    }
}
