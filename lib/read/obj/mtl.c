/* MTL material libraries. */
#include "read/obj/obj.h"

#include "base/color.h"
#include "base/decimal.h"
#include "read/material/material.h"

#define MOST_SHININESS 1000
#define MOST_BYTE 255
#define MOST_BRIGHTNESS 16 /* A colour beyond this is taken to run to 255, whether or not its numbers are whole. */

/* A `newmtl` of a library. */
typedef struct entry {
    fr_text name, body; /* The body runs to the end of the library. */
    bool is_from_blender;
    uint32_t material; /* The first of the model's that it has defined, or FR_NONE. */
} entry;

/* Statements of one kind that get a warning. */
typedef struct tally {
    size_t count;
    const char *first;
} tally;

/* The entry that is being read. Numbers that it does not give are NaN. */
typedef struct definition {
    fr_material *material; /* The model's. */
    fr_map_file files[FR_MAP_COUNT];
    double dissolve, transparency, shininess, roughness;
    const char *alpha_map;
    bool is_from_blender;
} definition;

typedef struct mtl_reader {
    fr_image_cache images;
    fr_obj *obj;
    bool *is_read; /* For each file. */
    size_t read_count;
    FR_LIST(entry) entries;
    fr_numbering names, stems; /* Of the entries. A name's number is that of its entry. */
    FR_LIST(uint32_t) stem_entries;
    definition current;
    tally skipped, byte_colors, bright_colors;
} mtl_reader;

static fr_text take_word(fr_text *line)
{
    fr_text word = fr_text_word(line->start, line->end);
    line->start = fr_text_skip_space(word.end, line->end);
    return word;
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

static fr_status note_statement(mtl_reader *reader, tally *kind, fr_text statement)
{
    return kind->count++ ? FR_OK : copy_path(reader->images.builder, statement, &kind->first);
}

/* Colours should run to 1, but some files have them run to 255. Emission is just bright, unless
 * another colour ran to 255. In Blender's files none does. A bright colour keeps its hue. */
static fr_status fit_color(mtl_reader *reader, fr_text statement, double color[3])
{
    double most = fr_max(color[0], fr_max(color[1], color[2]));
    if (most <= 1)
        return FR_OK;
    bool is_emission = color == reader->current.material->emissive;
    bool is_whole = color[0] == floor(color[0]) && color[1] == floor(color[1]) && color[2] == floor(color[2]);
    bool is_bytes = most <= MOST_BYTE && !reader->current.is_from_blender && (most > MOST_BRIGHTNESS || is_whole) &&
                    (!is_emission || reader->byte_colors.count);
    for (int k = 0; k < 3; k++)
        color[k] /= is_bytes ? MOST_BYTE : most;
    return note_statement(reader, is_bytes ? &reader->byte_colors : &reader->bright_colors, statement);
}

/* One number stands for a grey. */
static bool read_color(fr_text line, double color[3])
{
    double values[3];
    int count = take_numbers(&line, values, 3);
    fr_text next = take_word(&line);
    bool is_color = count == 3 || (count == 1 && (next.start == next.end || *next.start == '#'));
    for (int k = 0; k < 3 && is_color; k++)
        color[k] = values[count == 3 ? k : 0];
    return is_color;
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

/* A bump map holds heights, which glTF cannot show, but many exporters put normal maps there. */
static bool is_normal_map(const mtl_reader *reader, fr_text keyword, fr_text line)
{
    if (fr_text_is(keyword, "norm") || fr_text_is(keyword, "map_kn"))
        return true;
    return (fr_text_is(keyword, "bump") || fr_text_is(keyword, "map_bump")) &&
           (reader->current.is_from_blender || holds(line, "norm") || holds(line, "nrm") || holds(line, "_n."));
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
    if (fr_text_is(keyword, "kd") || fr_text_is(keyword, "ke")) {
        double *color = fr_text_is(keyword, "kd") ? material->color : material->emissive;
        return read_color(line, color) ? fit_color(reader, statement, color)
                                       : note_statement(reader, &reader->skipped, statement);
    }
    double *number = find_number(&reader->current, keyword);
    bool is_kept =
        !fr_text_starts_with(keyword, "map_") && !fr_text_is(keyword, "bump") && !fr_text_is(keyword, "disp");
    if (number)
        is_kept = take_numbers(&line, number, 1);
    return is_kept ? FR_OK : note_statement(reader, &reader->skipped, statement);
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
        FR_TRY(note_statement(reader, &reader->skipped, (fr_text){alpha, alpha + strlen(alpha)}));
    return fr_material_define(&reader->images, material, current->files);
}

/* Gives a material the look of an entry, which is read only once. */
static fr_status define(mtl_reader *reader, entry *from, uint32_t number)
{
    fr_builder *builder = reader->images.builder;
    fr_material *materials = builder->model->materials.items, plain = materials[number];
    if (from->material != FR_NONE) {
        materials[number] = materials[from->material];
        materials[number].name = plain.name;
        materials[number].channels = plain.channels;
        return FR_OK;
    }
    from->material = number;
    reader->current = (definition){&materials[number], {{0}}, NAN, NAN, NAN, NAN, NULL, from->is_from_blender};
    fr_text rest = from->body;
    for (size_t count = 0; rest.start < rest.end; count++) {
        FR_TRY(fr_builder_tick(builder, count));
        fr_text statement = fr_obj_path(fr_line_take(&rest));
        if (fr_text_is(fr_text_word(statement.start, statement.end), "newmtl"))
            break;
        FR_TRY(read_property(reader, statement));
    }
    return end_definition(reader);
}

/* A comment such as "#old" passes for part of a name. It shows only when `usemtl` or `newmtl` lacks it. */
static fr_status define_despite_comment(mtl_reader *reader, uint32_t number)
{
    fr_model *model = reader->images.builder->model;
    fr_numbered_key key = reader->obj->material_names.keys.items[number];
    fr_text stem = fr_obj_name_stem((fr_text){key.bytes, (const char *)key.bytes + key.size});
    uint32_t found;
    if (fr_numbering_has(&reader->stems, key.bytes, key.size, &found))
        return define(reader, &reader->entries.items[reader->stem_entries.items[found]], number);
    if (!fr_numbering_has(&reader->names, stem.start, fr_text_size(stem), &found))
        return FR_OK;
    fr_material *material = &model->materials.items[number];
    material->name = fr_arena_string(&model->arena, material->name, strnlen(material->name, fr_text_size(stem)));
    return material->name ? define(reader, &reader->entries.items[found], number) : FR_ERR_MEMORY;
}

static fr_status define_materials(mtl_reader *reader)
{
    const fr_model *model = reader->images.builder->model;
    for (size_t e = 0; e < reader->entries.count; e++) {
        entry *from = &reader->entries.items[e];
        uint32_t number;
        if (fr_numbering_has(&reader->obj->material_names, from->name.start, fr_text_size(from->name), &number))
            FR_TRY(define(reader, from, number));
    }
    for (uint32_t m = 0; reader->stem_entries.count && m < model->materials.count; m++)
        if (!model->materials.items[m].is_defined)
            FR_TRY(define_despite_comment(reader, m));
    return FR_OK;
}

/* Entries that no face uses are kept, since one may be meant for cut faces. */
static fr_status define_spares(mtl_reader *reader)
{
    fr_builder *builder = reader->images.builder;
    const fr_model *model = builder->model, before = *model;
    for (size_t e = 0; e < reader->entries.count && model->materials.count < FR_MOST_MATERIALS; e++) {
        entry *from = &reader->entries.items[e];
        if (from->material != FR_NONE)
            continue;
        FR_TRY(fr_builder_add_material(builder, from->name.start, fr_text_size(from->name)));
        FR_TRY(define(reader, from, (uint32_t)model->materials.count - 1));
    }
    return fr_materials_set_aside(builder->model, &before);
}

/* Of two entries with one name, the first counts. */
static fr_status add_entry(mtl_reader *reader, entry added)
{
    fr_arena *scratch = &reader->images.builder->scratch;
    uint32_t number, stem_number;
    FR_TRY(fr_numbering_find(&reader->names, scratch, added.name.start, fr_text_size(added.name), &number));
    if (number < reader->entries.count)
        return FR_OK;
    fr_text stem = fr_obj_name_stem(added.name);
    FR_TRY(fr_numbering_find(&reader->stems, scratch, stem.start, fr_text_size(stem), &stem_number));
    if (stem_number == reader->stem_entries.count && !fr_list_push(scratch, &reader->stem_entries, number))
        return FR_ERR_MEMORY;
    return fr_list_push(scratch, &reader->entries, added) ? FR_OK : FR_ERR_MEMORY;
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
    bool is_from_blender = fr_text_starts_with(text, "# blender");
    for (size_t count = 0; text.start < text.end; count++) {
        FR_TRY(fr_builder_tick(builder, count));
        fr_text line = fr_line_take(&text);
        if (fr_text_is(fr_word_take(&line), "newmtl"))
            FR_TRY(add_entry(reader, (entry){fr_obj_name(line), text, is_from_blender, FR_NONE}));
    }
    return FR_OK;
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

static fr_status warn_of_statements(const mtl_reader *reader)
{
    fr_builder *builder = reader->images.builder;
    if (reader->skipped.count)
        FR_TRY(fr_builder_warn(builder, "material_statements_skipped",
                               "Maps and values that have no counterpart in glTF were left out (%zu in all, first "
                               "\"%.200s\").",
                               reader->skipped.count, reader->skipped.first));
    if (reader->byte_colors.count)
        FR_TRY(fr_builder_warn(builder, "colors_rescaled",
                               "Colours should run from 0 to 1, but some were taken to run to 255 (%zu in all, first "
                               "\"%.200s\").",
                               reader->byte_colors.count, reader->byte_colors.first));
    if (reader->bright_colors.count)
        FR_TRY(fr_builder_warn(builder, "colors_dimmed",
                               "Colours brighter than 1 were dimmed to that (%zu in all, first \"%.200s\").",
                               reader->bright_colors.count, reader->bright_colors.first));
    return FR_OK;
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
    if (reader.read_count == 0 && !fr_has_warned(&builder->model->warnings, "ambiguous_file"))
        FR_TRY(read_unnamed(&reader));
    FR_TRY(define_materials(&reader));
    if (missing)
        FR_TRY(fr_builder_warn(builder, "missing_material_library", "The material library \"%.200s\" was not sent%s.",
                               missing,
                               reader.read_count ? ", so only those that were sent are used"
                                                 : ", so materials have only their names. Send it as a side file"));
    FR_TRY(warn_of_statements(&reader));
    FR_TRY(reader.read_count ? warn_of_undefined(builder) : FR_OK);
    return define_spares(&reader);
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
        fr_text line = fr_obj_path((fr_text){text.start, end}), keyword = take_word(&line);
        if (fr_text_starts_with(keyword, "map_") || fr_text_is(keyword, "bump") || fr_text_is(keyword, "norm")) {
            read_map_options(&line, &(fr_map){0}, &(bool){0});
            FR_TRY(fr_lister_add(lister, line, FR_FILE_DATA));
        }
    }
    return FR_OK;
}
