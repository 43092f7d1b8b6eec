#include "write/node.h"

#include "write/unpack.h"

void fr_node_collider_point(const fr_result *result, size_t fragment, uint32_t point, float position[3])
{
    const fr_fragment *piece = &result->fragments.items[fragment];
    for (int k = 0; k < 3; k++)
        position[k] =
            fr_stored_coordinate(piece->collider->points[point].at[k], piece->pivot.at[k], result->solid->lattice.step);
}

void fr_node_write_measures(const double *values, size_t count, fr_output *output)
{
    fr_output_char(output, '[');
    for (size_t i = 0; i < count; i++) {
        fr_output_comma(output, i);
        fr_output_rounded(output, values[i], FR_MEASURE_DIGITS);
    }
    fr_output_char(output, ']');
}

void fr_node_write_name(size_t fragment, fr_output *output)
{
    fr_output_text(output, "fragment_");
    for (size_t place = 1000; place > 1 && place > fragment; place /= 10)
        fr_output_char(output, '0');
    fr_output_integer(output, (int64_t)fragment);
}

void fr_node_write_translation(const fr_result *result, size_t fragment, fr_output *output)
{
    fr_vec3 translation = fr_node_pivot(result, fragment);
    fr_output_text(output, "\"translation\":");
    fr_output_doubles(output, translation.at, 3);
}

void fr_node_write_mass(const fr_result *result, size_t fragment, fr_output *output)
{
    fr_output_text(output, "\"mass\":");
    fr_output_rounded(output, result->fragments.items[fragment].volume * result->options.density, FR_MEASURE_DIGITS);
}

void fr_node_write_extras(const fr_result *result, size_t fragment, fr_output *output)
{
    const fr_options *options = &result->options;
    const fr_fragment *piece = &result->fragments.items[fragment];
    fr_output_labelled(output, "\"fragment\":", fragment);
    fr_output_labelled(output, ",\"cell\":", piece->cell);
    fr_output_text(output, ",\"volume\":");
    fr_output_rounded(output, piece->volume, FR_MEASURE_DIGITS);
    fr_output_char(output, ',');
    fr_node_write_mass(result, fragment, output);
    if (options->levels.count > 0)
        fr_output_labelled(output, ",\"level\":", piece->level);
    if (piece->level > 0)
        fr_output_labelled(output, ",\"parent\":", piece->parent);
    if (options->clusters > 0 && fragment < fr_result_finest_count(result))
        fr_output_labelled(output, ",\"cluster\":", piece->cluster);
    if (options->anchor.kind != FR_ANCHOR_NONE || options->hinges || options->animate == FR_ANIMATE_PEEL)
        fr_output_text(output, piece->anchored ? ",\"anchored\":true" : ",\"anchored\":false");
}
