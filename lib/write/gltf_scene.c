#include "write/gltf_scene.h"

#include "write/gltf_physics.h"
#include "write/node.h"

/* Ends a root, whose children are the fragments from `first` up to `end`. */
static void end_root(size_t first, size_t end, fr_output *output)
{
    for (size_t i = first; i < end && output->status == FR_OK; i++)
        fr_output_labelled(output, i == first ? ",\"children\":[" : ",", fr_gltf_fragment_node(i));
    fr_output_text(output, end > first ? "]}" : "}");
}

static void write_fragment(const fr_result *result, size_t fragment, fr_output *output)
{
    fr_output_text(output, ",{\"name\":\"");
    fr_node_write_name(fragment, output);
    fr_output_labelled(output, "\",\"mesh\":", fragment);
    fr_output_char(output, ',');
    fr_node_write_translation(result, fragment, output);
    fr_gltf_body_write(result, fragment, output);
    fr_output_text(output, ",\"extras\":{");
    fr_node_write_extras(result, fragment, output);
    fr_output_text(output, "}}");
}

static void write_coarse_roots(const fr_result *result, fr_output *output)
{
    size_t end = fr_result_finest_count(result);
    for (size_t level = 0; level < result->options.levels.count; level++) {
        size_t first = end;
        while (end < result->fragments.count && result->fragments.items[end].level == level)
            end++;
        fr_output_labelled(output, ",{\"name\":\"level_", level);
        fr_output_char(output, '"');
        end_root(first, end, output);
    }
}

void fr_gltf_scenes_write(const fr_result *result, fr_output *output)
{
    size_t count = result->fragments.count;
    fr_output_text(output, ",\"scene\":0,\"scenes\":[{\"nodes\":[0]}");
    for (size_t level = 0; level < result->options.levels.count; level++) {
        fr_output_labelled(output, ",{\"name\":\"level_", level);
        fr_output_labelled(output, "\",\"nodes\":[", fr_gltf_fragment_node(count) + level);
        fr_output_text(output, "]}");
    }
    fr_output_text(output, "],\"nodes\":[{\"name\":");
    fr_output_string(output, result->options.name);
    end_root(0, fr_result_finest_count(result), output);
    for (size_t i = 0; i < count && output->status == FR_OK; i++)
        write_fragment(result, i, output);
    write_coarse_roots(result, output);
    fr_output_char(output, ']');
}

void fr_gltf_scenes_write_merged(const fr_result *result, fr_vec3 translation, fr_output *output)
{
    fr_output_text(output, ",\"scene\":0,\"scenes\":[{\"nodes\":[0]}],\"nodes\":[{\"name\":");
    fr_output_string(output, result->options.name);
    if (result->fragments.count > 0)
        fr_output_text(output, ",\"mesh\":0");
    if (translation.x != 0 || translation.y != 0 || translation.z != 0) {
        fr_output_text(output, ",\"translation\":");
        fr_output_doubles(output, translation.at, 3);
    }
    fr_output_text(output, "}]");
}
