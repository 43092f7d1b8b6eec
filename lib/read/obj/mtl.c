/* MTL material libraries. */
#include "read/obj/obj.h"

#include "base/color.h"
#include "base/decimal.h"
#include "read/material/material.h"

#define MOST_SHININESS 1000

/* One `newmtl` and what follows it. Numbers that it does not give are NaN. */
typedef struct definition {
    fr_material *material; /* The model's. NULL if no face uses it. */
    fr_map_file files[FR_MAP_COUNT];
    double dissolve, transparency, shininess, roughness;
    const char *alpha_map;
} definition;

typedef struct mtl_reader {
    fr_image_cache images;
    fr_obj *obj;
    bool *is_read; /* For each file. */
    size_t read_count;
    bool bumps_are_normals;
    definition current;
    size_t skipped_count;
    const char *first_skipped;
} mtl_reader;

static fr_text take_word(fr_text *line)
{
    fr_text word = fr_text_word(line->start, line->end);
    line->start = fr_text_skip_space(word.end, line->end);
    return word;
}

/* Without a comment or the space around it. */
static fr_text trim(fr_text line)
{
    line.start = fr_text_skip_space(line.start, line.end);
    fr_text kept = {line.start, line.start};
    while (line.start < line.end && (*line.start != '#' || line.start == kept.start))
        kept.end = take_word(&line).end;
    return kept;
}

static bool holds(fr_text text, const char *word)
{
    for (; text.start < text.end; text.start++)
        if (fr_text_starts_with(text, word))
            return true;
    return false;
}

static fr_status copy_path(fr_builder *builder, fr_text path, const char **copy)
{
    path = fr_text_unquote(path);
    *copy = fr_arena_string(&builder->scratch, path.start, fr_text_size(path));
    return *copy ? FR_OK : FR_ERR_MEMORY;
}

static int take_numbers(fr_text *line, double *values, int most)
{
    for (int count = 0; count < most; count++) {
        fr_text word = fr_text_word(line->start, line->end);
        double value;
        char mark = holds(word, ",") ? ',' : '.';
        if (fr_number_parse_marked(word.start, word.end, mark, &value) != word.end || !isfinite(value))
            return count;
        values[count] = value;
        (void)take_word(line);
    }
    return most;
}

/* One number stands for a grey. */
static bool read_color(fr_text line, double color[3])
{
    double values[3];
    int count = take_numbers(&line, values, 3);
    for (int k = 0; k < 3 && count % 2; k++)
        color[k] = values[count == 3 ? k : 0];
    return count % 2;
}

static void read_map_options(fr_text *line, fr_map *map, bool *clamps)
{
    static const char *const with_one_word[] = {"-blendu", "-blendv",  "-bm",     "-boost", "-cc",
                                                "-clamp",  "-imfchan", "-texres", "-type",  "-colorspace"};
    double scale[3] = {1, 1, 1}, offset[3] = {0}, unused[3];
    for (bool is_option = true; is_option;) {
        fr_text rest = *line, option = take_word(&rest);
        is_option = false;
        for (size_t i = 0; i < sizeof with_one_word / sizeof *with_one_word; i++)
            is_option |= fr_text_is(option, with_one_word[i]);
        if (is_option) {
            fr_text value = take_word(&rest);
            *clamps |= fr_text_is(option, "-clamp") && fr_text_is(value, "on");
        } else if (fr_text_is(option, "-s") || fr_text_is(option, "-o")) {
            is_option = take_numbers(&rest, fr_text_is(option, "-s") ? scale : offset, 3);
        } else if (fr_text_is(option, "-t") || fr_text_is(option, "-mm")) {
            is_option = take_numbers(&rest, unused, 3);
        }
        if (is_option)
            *line = rest;
    }
    memcpy(map->scale, scale, sizeof map->scale);
    map->offset[0] = offset[0];
    map->offset[1] = 1 - scale[1] - offset[1]; /* MTL's v runs up. */
}

static fr_status read_map(mtl_reader *reader, fr_text line, fr_map_kind kind)
{
    fr_map_file *file = &reader->current.files[kind];
    read_map_options(&line, &reader->current.material->maps[kind], &file->clamps);
    return copy_path(reader->images.builder, line, &file->name);
}

static fr_status skip_statement(mtl_reader *reader, fr_text statement)
{
    if (reader->skipped_count++)
        return FR_OK;
    return copy_path(reader->images.builder, statement, &reader->first_skipped);
}

/* A bump map holds heights, which glTF cannot show, but many exporters put normal maps there. */
static bool is_normal_map(const mtl_reader *reader, fr_text keyword, fr_text line)
{
    if (fr_text_is(keyword, "norm") || fr_text_is(keyword, "map_kn"))
        return true;
    return (fr_text_is(keyword, "bump") || fr_text_is(keyword, "map_bump")) &&
           (reader->bumps_are_normals || holds(line, "norm") || holds(line, "nrm") || holds(line, "_n."));
}

static double *find_number(definition *current, fr_text keyword)
{
    const struct {
        const char *keyword;
        double *number;
    } numbers[] = {{"d", &current->dissolve},
                   {"tr", &current->transparency},
                   {"ns", &current->shininess},
                   {"pr", &current->roughness},
                   {"pm", &current->material->metallic}};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        if (fr_text_is(keyword, numbers[i].keyword))
            return numbers[i].number;
    return NULL;
}

static fr_status read_property(mtl_reader *reader, fr_text statement)
{
    fr_text line = statement, keyword = take_word(&line);
    fr_material *material = reader->current.material;
    if (fr_text_is(keyword, "map_kd"))
        return read_map(reader, line, FR_MAP_COLOR);
    if (fr_text_is(keyword, "map_ke"))
        return read_map(reader, line, FR_MAP_EMISSIVE);
    if (is_normal_map(reader, keyword, line))
        return read_map(reader, line, FR_MAP_NORMAL);
    if (fr_text_is(keyword, "map_d")) {
        read_map_options(&line, &(fr_map){0}, &(bool){0});
        return copy_path(reader->images.builder, line, &reader->current.alpha_map);
    }
    double *number = find_number(&reader->current, keyword);
    bool is_kept =
        !fr_text_starts_with(keyword, "map_") && !fr_text_is(keyword, "bump") && !fr_text_is(keyword, "disp");
    if (number)
        is_kept = take_numbers(&line, number, 1);
    else if (fr_text_is(keyword, "kd") || fr_text_is(keyword, "ke"))
        is_kept = read_color(line, fr_text_is(keyword, "kd") ? material->color : material->emissive);
    return is_kept ? FR_OK : skip_statement(reader, statement);
}

/* Some exporters write black for a colour that a map replaces. */
static void reveal_map(const fr_map_file *map, double color[3])
{
    if (map->name && color[0] == 0 && color[1] == 0 && color[2] == 0)
        color[0] = color[1] = color[2] = 1;
}

static fr_status end_definition(mtl_reader *reader)
{
    definition *current = &reader->current;
    fr_material *material = current->material;
    if (!material)
        return FR_OK;
    current->material = NULL;
    if (!isnan(current->dissolve))
        material->color[3] = current->dissolve;
    else if (current->transparency < 1) /* Old exporters mean opaque by 1. */
        material->color[3] = 1 - current->transparency;
    if (!isnan(current->roughness))
        material->roughness = current->roughness;
    else if (!isnan(current->shininess))
        material->roughness = 1 - sqrt(fr_unit_clamp(current->shininess / MOST_SHININESS));
    reveal_map(&current->files[FR_MAP_COLOR], material->color);
    reveal_map(&current->files[FR_MAP_EMISSIVE], material->emissive);
    const char *alpha = current->alpha_map, *color = current->files[FR_MAP_COLOR].name;
    if (alpha && color && strcmp(alpha, color) == 0)
        material->alpha_mode = FR_ALPHA_MASK;
    else if (alpha)
        FR_TRY(skip_statement(reader, (fr_text){alpha, alpha + strlen(alpha)}));
    return fr_material_define(&reader->images, material, current->files);
}

/* Of two definitions with one name, the first counts. */
static fr_status begin_definition(mtl_reader *reader, fr_text name)
{
    fr_builder *builder = reader->images.builder;
    uint32_t material;
    FR_TRY(end_definition(reader));
    FR_TRY(
        fr_numbering_find(&reader->obj->material_names, &builder->scratch, name.start, fr_text_size(name), &material));
    if (material < builder->model->materials.count && !builder->model->materials.items[material].is_defined)
        reader->current = (definition){&builder->model->materials.items[material], {{0}}, NAN, NAN, NAN, NAN, NULL};
    return FR_OK;
}

static fr_status read_library(mtl_reader *reader, const fr_file *file)
{
    fr_builder *builder = reader->images.builder;
    bool *is_read = &reader->is_read[file - reader->images.source->files];
    if (*is_read)
        return FR_OK;
    *is_read = true;
    reader->read_count++;
    fr_text text;
    FR_TRY(fr_text_decode(&builder->scratch, file->bytes, file->size, &text));
    reader->bumps_are_normals = fr_text_starts_with(text, "# blender");
    for (size_t count = 0; text.start < text.end; count++) {
        if (count % 4096 == 4095)
            FR_TRY(fr_context_check(builder->context));
        const char *end = fr_text_line_end(text.start, text.end);
        fr_text statement = trim((fr_text){text.start, end}), rest = statement;
        if (fr_text_is(take_word(&rest), "newmtl"))
            FR_TRY(begin_definition(reader, rest));
        else if (reader->current.material)
            FR_TRY(read_property(reader, statement));
        text.start = fr_text_skip_space(end, text.end);
    }
    return end_definition(reader);
}

/* `missing` is set to the name if there is no such file and none was missing before. */
static fr_status read_named(mtl_reader *reader, fr_text name, const char **missing)
{
    const char *path;
    FR_TRY(copy_path(reader->images.builder, name, &path));
    FR_TRY(fr_context_check(reader->images.builder->context));
    const fr_file *file;
    FR_TRY(fr_side_file(reader->images.builder, reader->images.source, path, false, &file));
    if (!file && !*missing)
        *missing = path;
    return file ? read_library(reader, file) : FR_OK;
}

static bool ends_as_library(fr_text name)
{
    return fr_text_size(name) >= 4 && fr_text_is((fr_text){name.end - 4, name.end}, ".mtl");
}

/* A line may list several libraries, and their names may hold blanks, so ".mtl" ends each. */
static fr_text take_library_name(fr_text *line)
{
    fr_text name = take_word(line);
    while (line->start < line->end && !ends_as_library(name))
        name.end = take_word(line).end;
    return name;
}

/* People rename an OBJ and its library together, which leaves the old name inside. */
static fr_status read_unnamed(mtl_reader *reader)
{
    const fr_source *source = reader->images.source;
    for (size_t i = 1; i < source->file_count; i++) {
        const char *name = source->files[i].name;
        if (name && ends_as_library((fr_text){name, name + strlen(name)}))
            FR_TRY(read_library(reader, &source->files[i]));
    }
    return FR_OK;
}

static fr_status warn_of_undefined(fr_builder *builder)
{
    size_t count = 0;
    const char *first = NULL;
    for (size_t m = 0; m < builder->model->materials.count; m++) {
        const fr_material *material = &builder->model->materials.items[m];
        if (!material->is_defined && strcmp(material->name, FR_DEFAULT_MATERIAL_NAME) != 0 && count++ == 0)
            first = material->name;
    }
    if (!first)
        return FR_OK;
    return fr_builder_warn(builder, "undefined_material",
                           "Materials that no library defines are plain white (%zu in all, first \"%.100s\").", count,
                           first);
}

fr_status fr_mtl_read(fr_builder *builder, const fr_source *source, fr_obj *obj)
{
    mtl_reader reader = {.images = {.builder = builder, .source = source},
                         .obj = obj,
                         .is_read = fr_arena_zeroed(&builder->scratch, source->file_count, sizeof(bool))};
    if (!reader.is_read)
        return FR_ERR_MEMORY;
    const char *missing = NULL;
    for (size_t i = 0; i < obj->libraries.count; i++)
        for (fr_text line = obj->libraries.items[i]; line.start < line.end;)
            FR_TRY(read_named(&reader, take_library_name(&line), &missing));
    if (reader.read_count == 0)
        FR_TRY(read_unnamed(&reader));
    if (missing)
        FR_TRY(fr_builder_warn(builder, "missing_material_library", "The material library \"%.200s\" was not sent%s.",
                               missing,
                               reader.read_count ? ", so only those that were sent are used"
                                                 : ", so materials have only their names. Send it as a side file"));
    if (reader.skipped_count)
        FR_TRY(fr_builder_warn(builder, "material_statements_skipped",
                               "Maps and values that have no counterpart in glTF were left out (%zu in all, first "
                               "\"%.200s\").",
                               reader.skipped_count, reader.first_skipped));
    return reader.read_count ? warn_of_undefined(builder) : FR_OK;
}

/* Also splits `"a.mtl" "b.mtl"`. The reader takes that as one missing name, and then read_unnamed finds both files. */
fr_status fr_mtl_list_names(fr_lister *lister, fr_text line)
{
    while (line.start < line.end) {
        const char *quote = *line.start == '"' ? memchr(line.start + 1, '"', fr_text_size(line) - 1) : NULL;
        fr_text name = quote ? (fr_text){line.start, quote + 1} : take_library_name(&line);
        line.start = fr_text_skip_space(name.end, line.end);
        FR_TRY(fr_lister_add(lister, name, FR_FILE_MATERIALS));
    }
    return FR_OK;
}

fr_status fr_mtl_list_maps(fr_lister *lister, fr_text text)
{
    for (const char *end; text.start < text.end; text.start = fr_text_skip_space(end, text.end)) {
        end = fr_text_line_end(text.start, text.end);
        fr_text line = trim((fr_text){text.start, end}), keyword = take_word(&line);
        if (fr_text_starts_with(keyword, "map_") || fr_text_is(keyword, "bump") || fr_text_is(keyword, "norm")) {
            read_map_options(&line, &(fr_map){0}, &(bool){0});
            FR_TRY(fr_lister_add(lister, line, FR_FILE_DATA));
        }
    }
    return FR_OK;
}
