/* USDZ: a layer as text, and its images. Clients find the report's summary in the layer's second line. */
#include "write/images.h"
#include "write/relay.h"
#include "write/usd/usd.h"

#define TIME_CODES_PER_SECOND 60

/* Usual lengths. */
enum {
    FRAGMENT_BYTES = 1500,
    TRIANGLE_BYTES = 120,
    HULL_BYTES = 1500,
    KEY_BYTES = 120,
};

/* ---- Fragments ---- */

static void write_extras(const fr_result *result, size_t fragment, fr_output *output)
{
    fr_extra extras[FR_MOST_EXTRAS];
    for (size_t i = 0, count = fr_node_extras(result, fragment, extras); i < count; i++) {
        static const char *const TYPES[] = {
            [FR_EXTRA_WHOLE] = "int", [FR_EXTRA_MEASURE] = "double", [FR_EXTRA_FLAG] = "bool"};
        fr_usd_print(output, "custom %s userProperties:%s = ", TYPES[extras[i].kind], extras[i].name);
        if (extras[i].kind == FR_EXTRA_MEASURE)
            fr_output_rounded(output, extras[i].value, 9);
        else
            fr_output_integer(output, (int32_t)(uint32_t)extras[i].value);
        fr_output_char(output, '\n');
    }
}

static void write_translation(fr_vec3 translation, fr_output *output)
{
    fr_output_text(output, "double3 xformOp:translate = ");
    for (int k = 0; k < 3; k++) {
        fr_output_char(output, k == 0 ? '(' : ',');
        fr_output_double(output, translation.at[k]);
    }
    fr_output_text(output, ")\n");
}

static void write_samples(const fr_track *track, bool are_rotations, fr_output *output)
{
    fr_output_text(output, are_rotations ? "quatf xformOp:orient.timeSamples = {"
                                         : "double3 xformOp:translate.timeSamples = {");
    for (size_t key = 0; key < track->key_count; key++) {
        const float *turn = track->rotations + 4 * key;
        fr_output_rounded(output, (double)track->times[key] * TIME_CODES_PER_SECOND, 9);
        fr_output_text(output, ": ");
        if (are_rotations)
            fr_usd_write_floats(output, (float[]){turn[3], turn[0], turn[1], turn[2]}, 4);
        else
            fr_usd_write_floats(output, track->translations + 3 * key, 3);
        fr_output_char(output, ',');
    }
    fr_output_text(output, "}\n");
}

static uint32_t count_keys(const fr_result *result, size_t fragment)
{
    return result->tracks && fragment < fr_result_finest_count(result) ? result->tracks[fragment].key_count : 0;
}

static void write_placement(const fr_result *result, size_t fragment, fr_output *output)
{
    write_translation(fr_result_pivot(result, fragment), output);
    fr_output_text(output, "quatf xformOp:orient = (1,0,0,0)\n"
                           "uniform token[] xformOpOrder = [\"xformOp:translate\", \"xformOp:orient\"]\n");
    if (count_keys(result, fragment) == 0)
        return;
    write_samples(&result->tracks[fragment], false, output);
    write_samples(&result->tracks[fragment], true, output);
}

typedef struct level_job {
    const fr_usd_layer *layer;
    size_t first; /* Of its fragments. */
} level_job;

static uint64_t estimate_fragment(const fr_writer *writer, const void *job, size_t item)
{
    size_t fragment = ((const level_job *)job)->first + item;
    const fr_fragment *piece = &writer->result->fragments.items[fragment];
    return FRAGMENT_BYTES + (uint64_t)TRIANGLE_BYTES * piece->triangle_count +
           (uint64_t)HULL_BYTES * piece->hull_count + (uint64_t)KEY_BYTES * count_keys(writer->result, fragment);
}

static fr_status write_fragment(fr_writer *writer, const void *job, size_t item)
{
    const level_job *level = job;
    const fr_result *result = writer->result;
    fr_output *output = writer->output;
    size_t fragment = level->first + item;
    fr_output_text(output, "def Xform \"");
    fr_node_write_name(fragment, output);
    fr_output_text(output, result->options.physics
                               ? "\" (prepend apiSchemas = [\"PhysicsRigidBodyAPI\", \"PhysicsMassAPI\"])\n{\n"
                               : "\"\n{\n");
    write_extras(result, fragment, output);
    write_placement(result, fragment, output);
    fr_output_text(output, "def Mesh \"");
    fr_node_write_name(fragment, output);
    /* The name of a hull for Unreal holds that of its mesh. */
    fr_output_text(output, result->options.layout == FR_LAYOUT_UCX ? "\" " : "_mesh\" ");
    FR_TRY(fr_usd_mesh_write(writer, level->layer, fragment));
    if (result->options.physics)
        fr_usd_physics_write_body(result, level->layer, fragment, output);
    fr_output_text(output, "}\n");
    writer->done += 1 / (double)result->fragments.count;
    return FR_OK;
}

static fr_status write_fragments(fr_writer *writer, const fr_usd_layer *layer, size_t first, size_t end)
{
    return fr_relay_write_uneven(writer, end - first, estimate_fragment, write_fragment, &(level_job){layer, first});
}

/* ---- The root's children ---- */

static fr_status write_finest(fr_writer *writer, const fr_usd_layer *layer)
{
    FR_TRY(write_fragments(writer, layer, 0, fr_result_finest_count(writer->result)));
    return fr_usd_physics_write_joints(writer, layer);
}

/* Each level is a variant, so only one is ever drawn or simulated. */
static fr_status write_levels(fr_writer *writer, const fr_usd_layer *layer)
{
    const fr_result *result = writer->result;
    fr_output_text(writer->output, "variantSet \"level\" = {\n\"finest\" {\n");
    FR_TRY(write_finest(writer, layer));
    size_t end = fr_result_finest_count(result);
    for (size_t level = 0; level < result->options.levels.count; level++) {
        size_t first = end;
        while (end < result->fragments.count && result->fragments.items[end].level == level)
            end++;
        fr_usd_print(writer->output, "}\n\"level_%zu\" {\n", level);
        FR_TRY(write_fragments(writer, layer, first, end));
    }
    assert(end == result->fragments.count);
    fr_output_text(writer->output, "}\n}\n");
    return FR_OK;
}

static fr_status write_merged(fr_writer *writer, const fr_usd_layer *layer)
{
    if (writer->result->fragments.count == 0)
        return FR_OK;
    fr_output_text(writer->output, "def Xform \"fragments\"\n{\n");
    write_translation(layer->merged.translation, writer->output);
    fr_output_text(writer->output,
                   "uniform token[] xformOpOrder = [\"xformOp:translate\"]\ndef Mesh \"fragments_mesh\" ");
    FR_TRY(fr_usd_mesh_write(writer, layer, 0));
    fr_output_text(writer->output, "}\n");
    return FR_OK;
}

/* ---- The layer ---- */

static void write_time_range(const fr_result *result, fr_output *output)
{
    double end = 0;
    for (size_t i = 0; i < fr_result_finest_count(result); i++)
        if (count_keys(result, i) > 0)
            end = fr_max(end, result->tracks[i].times[count_keys(result, i) - 1]);
    if (end == 0)
        return;
    fr_usd_print(output, "timeCodesPerSecond = %d\nframesPerSecond = %d\nstartTimeCode = 0\n", TIME_CODES_PER_SECOND,
                 TIME_CODES_PER_SECOND);
    fr_usd_put(output, "endTimeCode", &(double){ceil(end * TIME_CODES_PER_SECOND)}, 1);
}

static fr_status write_report(fr_writer *writer, void *user)
{
    (void)user;
    return fr_report_write(writer, NULL);
}

static fr_status write_header(fr_writer *writer, const fr_usd_layer *layer)
{
    fr_output *output = writer->output;
    fr_sink escaped = fr_usd_string_sink(output);
    fr_output_text(output, "#usda 1.0\n# fracture ");
    fr_report_write_summary(writer->result, output);
    fr_usd_print(output, "\n(\ndefaultPrim = \"%s\"\nupAxis = \"Y\"\nmetersPerUnit = 1\nkilogramsPerUnit = 1\n",
                 layer->root);
    write_time_range(writer->result, output);
    fr_output_text(output, "customLayerData = {\nstring creator = \"Fracture\"\nstring fracture = '");
    FR_TRY(fr_write_redirected(writer, write_report, NULL, &escaped));
    fr_output_text(output, "'\n}\n)\n");
    return FR_OK;
}

static fr_status write_layer(fr_writer *writer, void *user)
{
    const fr_usd_layer *layer = user;
    const fr_options *options = &writer->result->options;
    fr_output *output = writer->output;
    bool has_levels = options->levels.count > 0;
    writer->done = 0;
    FR_TRY(write_header(writer, layer));
    fr_usd_print(output, "def Xform \"%s\" (\nkind = \"component\"\n", layer->root);
    fr_usd_write_display_name(output, layer->root, options->name);
    if (has_levels)
        fr_output_text(output, "variants = {\nstring level = \"finest\"\n}\nprepend variantSets = \"level\"\n");
    fr_output_text(output, ")\n{\n");
    fr_usd_materials_write(writer->palette, layer, output);
    fr_usd_physics_write_materials(layer, output);
    FR_TRY(layer->merged.parts ? write_merged(writer, layer)
           : has_levels        ? write_levels(writer, layer)
                               : write_finest(writer, layer));
    fr_output_text(output, "}\n");
    return output->status;
}

/* The interiors are named first, so that they always keep their names. */
static fr_status choose_names(fr_writer *writer, fr_usd_layer *layer)
{
    const fr_palette *palette = writer->palette;
    size_t count = fr_palette_count(palette);
    fr_numbering roots = {0}, materials = {0};
    FR_TRY(fr_usd_name_add(writer->arena, writer->result->options.name, &roots, &layer->root));
    layer->material_names = fr_arena_array(writer->arena, count, sizeof *layer->material_names);
    if (!layer->material_names)
        return FR_ERR_MEMORY;
    for (size_t i = 0; i < count; i++) {
        size_t m = (palette->model->materials.count + i) % count;
        FR_TRY(fr_usd_name_add(writer->arena, fr_palette_name(palette, m), &materials, &layer->material_names[m]));
    }
    return FR_OK;
}

fr_status fr_write_usdz(fr_writer *writer)
{
    const fr_options *options = &writer->result->options;
    fr_archive archive = {.writer = writer};
    fr_usd_layer layer = {0};
    fr_context_phase(writer->context, 1);
    FR_TRY(choose_names(writer, &layer));
    FR_TRY(fr_usd_meshes_plan(writer, &layer));
    if (options->physics && options->layout != FR_LAYOUT_MERGED)
        FR_TRY(fr_physics_materials_find(writer->arena, writer->result, &layer.physics_materials));
    FR_TRY(fr_archive_add_written(&archive, "fragments.usda", write_layer, &layer));
    FR_TRY(fr_archive_add_images(&archive, (1 << FR_MAP_COUNT) - 1));
    return fr_archive_end(&archive);
}
