#include "write/node.h"

/* More than a float holds, and more than the lattice can vouch for. */
#define MEASURE_DIGITS 9

void fr_node_write_name(size_t fragment, fr_output *output)
{
    fr_output_text(output, "fragment_");
    for (size_t place = 1000; place > 1 && place > fragment; place /= 10)
        fr_output_char(output, '0');
    fr_output_integer(output, (int64_t)fragment);
}

void fr_node_write_translation(const fr_result *result, size_t fragment, fr_output *output)
{
    fr_point pivot = result->fragments.items[fragment].pivot;
    fr_vec3 translation = fr_lattice_to_world(&result->solid->lattice, fr_point_vector(pivot));
    fr_output_text(output, "\"translation\":");
    fr_output_doubles(output, translation.at, 3);
}

void fr_node_write_extras(const fr_result *result, size_t fragment, fr_output *output)
{
    const fr_fragment *piece = &result->fragments.items[fragment];
    fr_output_labelled(output, "\"fragment\":", fragment);
    fr_output_labelled(output, ",\"cell\":", piece->cell);
    fr_output_text(output, ",\"volume\":");
    fr_output_rounded(output, piece->volume, MEASURE_DIGITS);
    fr_output_text(output, ",\"mass\":");
    fr_output_rounded(output, piece->volume * result->options.density, MEASURE_DIGITS);
}
