/* Both forms of FBX are a tree of records, each with a name and values. */
#include "fbx_records.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    BINARY_VERSION_AT = 23,
    BINARY_HEADER_BYTES = 27,
    FIRST_WIDE_VERSION = 7500,
    MOST_SHININESS = 100,
    MOST_DEPTH = 4,
    MOST_VALUES = 16
};

typedef struct value {
    fr_text text;
    double number;
    uint64_t id;
} value;

/* An array counts as its elements. */
typedef struct record {
    fr_text name;
    value values[MOST_VALUES];
    size_t count;
} record;

typedef struct scan {
    fr_text file;
    fbx_records *out;
    size_t object_room, link_room;
    fr_text path[MOST_DEPTH]; /* The names of the current record and of those around it. */
    bool is_binary, has_failed;
} scan;

bool fbx_text_is(fr_text text, const char *word)
{
    return text.start && fr_text_size(text) == strlen(word) && memcmp(text.start, word, strlen(word)) == 0;
}

/* ---- What is kept ---- */

static void *make_room(scan *self, void *items, size_t count, size_t *room, size_t size)
{
    if (count < *room)
        return items;
    void *grown = reallocarray(items, 2 * count + 16, size);
    self->has_failed |= !grown;
    *room = grown ? 2 * count + 16 : *room;
    return grown ? grown : items;
}

/* A name is "Model::cube" in text, and "cube\0\1Model" in binary. */
static fr_text bare_name(const scan *self, fr_text name)
{
    const char *mark = name.start ? memmem(name.start, fr_text_size(name), self->is_binary ? "\0\1" : "::", 2) : NULL;
    if (!mark)
        return name;
    return self->is_binary ? (fr_text){name.start, mark} : (fr_text){mark + 2, name.end};
}

static void take_property(fbx_object *object, fr_text name, const value *values)
{
    double number = values[0].number;
    if (fbx_text_is(name, "Visibility"))
        object->is_hidden = number == 0;
    else if (fbx_text_is(name, "Visibility Inheritance"))
        object->ignores_hidden_parent = number == 0;
    else if (fbx_text_is(name, "DeformPercent"))
        object->percent = number;
    else if (fbx_text_is(name, "Shininess") || fbx_text_is(name, "ShininessExponent"))
        object->shininess = (float)fmin(fmax(number, 0), MOST_SHININESS);
    else if (fbx_text_is(name, "DiffuseColor"))
        for (int k = 0; k < 3; k++)
            object->color[k] = (float)fmin(fmax(values[k].number, 0), 1);
}

static size_t take_numbers(const record *from, double *out)
{
    for (size_t i = 0; i < from->count; i++)
        out[i] = from->values[i].number;
    return from->count;
}

static void take_member(const scan *self, fbx_object *object, const record *from, size_t depth)
{
    if (depth == 3 && fbx_text_is(from->name, "P") && from->count > 4)
        take_property(object, from->values[0].text, &from->values[4]);
    else if (depth == 2 && (fbx_text_is(from->name, "RelativeFilename") ||
                            (fbx_text_is(from->name, "FileName") && !object->path.start)))
        object->path = from->values[0].text;
    else if (depth == 2 && self->is_binary && fbx_text_is(from->name, "Content"))
        object->content = from->values[0].text;
    else if (depth == 2 && fbx_text_is(from->name, "DeformPercent") && from->count)
        object->percent = from->values[0].number;
    else if (fbx_text_is(self->path[2], "FullWeights"))
        object->step_count = take_numbers(from, object->steps);
    else if (fbx_text_is(self->path[2], "Transform"))
        object->bind_count = take_numbers(from, object->bind);
}

static bool is_kept_link(const record *from)
{
    if (fbx_text_is(from->values[0].text, "OP"))
        return fbx_text_is(from->values[3].text, "DiffuseColor") || fbx_text_is(from->values[3].text, "NormalMap");
    return !fbx_text_is(from->values[0].text, "PP");
}

static void take(scan *self, const record *from, size_t depth)
{
    fbx_records *out = self->out;
    if (depth >= MOST_DEPTH || self->has_failed)
        return;
    self->path[depth] = from->name;
    bool is_object = fbx_text_is(self->path[0], "Objects");
    if (is_object && depth == 1) {
        out->objects = make_room(self, out->objects, out->object_count, &self->object_room, sizeof *out->objects);
        if (!self->has_failed)
            out->objects[out->object_count++] = (fbx_object){.id = from->values[0].id,
                                                             .kind = from->name,
                                                             .name = bare_name(self, from->values[1].text),
                                                             .color = {0.8f, 0.8f, 0.8f},
                                                             .place = SIZE_MAX};
    } else if (is_object && depth > 1 && out->object_count) {
        take_member(self, &out->objects[out->object_count - 1], from, depth);
    } else if (depth == 1 && fbx_text_is(self->path[0], "Connections") && is_kept_link(from)) {
        out->links = make_room(self, out->links, out->link_count, &self->link_room, sizeof *out->links);
        if (!self->has_failed) {
            out->links[out->link_count] =
                (fbx_link){from->values[1].id, from->values[2].id, out->link_count, from->values[3].text};
            out->link_count++;
        }
    }
}

static void add_value(record *to, value added)
{
    if (to->count < MOST_VALUES)
        to->values[to->count++] = added;
}

/* ---- Binary ---- */

/* Little-endian. Past the end it gives 0. */
static uint64_t read_whole(fr_text *rest, size_t size)
{
    uint64_t whole = 0;
    for (size_t i = 0; i < size && rest->start < rest->end; i++)
        whole |= (uint64_t)(unsigned char)*rest->start++ << (8 * i);
    return whole;
}

static fr_text read_bytes(fr_text *rest, uint64_t size)
{
    fr_text bytes = {rest->start, size < fr_text_size(*rest) ? rest->start + size : rest->end};
    rest->start = bytes.end;
    return bytes;
}

static value read_scalar(fr_text *rest, char type)
{
    size_t size = type == 'D' || type == 'L' ? 8 : type == 'F' || type == 'I' ? 4 : type == 'Y' ? 2 : 1;
    value out = {.id = read_whole(rest, size)};
    float single;
    memcpy(&single, &(uint32_t){(uint32_t)out.id}, sizeof single);
    out.number = type == 'F' ? single : (double)out.id;
    if (type == 'D')
        memcpy(&out.number, &out.id, sizeof out.number);
    return out;
}

/* Exporters compress only long arrays, and none of those is needed. */
static void read_binary_value(fr_text *rest, record *to)
{
    char type = (char)read_whole(rest, 1);
    if (type == 'S' || type == 'R') {
        uint64_t size = read_whole(rest, 4);
        add_value(to, (value){.text = read_bytes(rest, size)});
    } else if (type >= 'a') {
        (void)read_whole(rest, 4);
        uint64_t is_compressed = read_whole(rest, 4), size = read_whole(rest, 4);
        fr_text array = read_bytes(rest, size);
        while (!is_compressed && array.start < array.end && to->count < MOST_VALUES)
            add_value(to, read_scalar(&array, (char)(type - 'a' + 'A')));
    } else {
        add_value(to, read_scalar(rest, type));
    }
}

/* A record gives the offset of its end. Those within it follow its values, and a record of zeros closes them. */
static void scan_binary(scan *self)
{
    fr_text rest = self->file;
    (void)read_bytes(&rest, BINARY_VERSION_AT);
    size_t width = read_whole(&rest, 4) >= FIRST_WIDE_VERSION ? 8 : 4, depth = 0;
    const char *ends[MOST_DEPTH + 1] = {self->file.end};
    while (rest.start < rest.end) {
        while (depth && rest.start >= ends[depth])
            depth--;
        uint64_t end = read_whole(&rest, width), count = read_whole(&rest, width), size = read_whole(&rest, width);
        uint64_t name_size = read_whole(&rest, 1);
        if (end == 0 && depth)
            continue;
        record found = {.name = read_bytes(&rest, name_size)};
        fr_text values = read_bytes(&rest, size);
        if (end < (uint64_t)(rest.start - self->file.start) || end > fr_text_size(self->file))
            return;
        for (; count && values.start < values.end; count--)
            read_binary_value(&values, &found);
        take(self, &found, depth);
        if (depth + 1 < MOST_DEPTH)
            ends[++depth] = self->file.start + end;
        else
            rest.start = self->file.start + end;
    }
}

/* ---- Text ---- */

static value parse_word(fr_text word)
{
    char digits[64] = "";
    memcpy(digits, word.start, fr_text_size(word) < sizeof digits ? fr_text_size(word) : sizeof digits - 1);
    return (value){word, strtod(digits, NULL), strtoull(digits, NULL, 10)};
}

static const char *find_any(const char *at, const char *end, const char *marks)
{
    while (at < end && !strchr(marks, *at))
        at++;
    return at;
}

/* A word before a colon names a record, which lasts until the next name or brace. */
static void scan_text(scan *self)
{
    const char *at = self->file.start, *end = self->file.end;
    record current = {0};
    size_t depth = 0;
    while ((at = fr_text_skip_space(at, end)) < end) {
        char first = *at;
        fr_text word = {at, find_any(at + 1, end, first == '"' ? "\"" : first == ';' ? "\r\n" : " \t\r\n,:;{}\"")};
        if (strchr("{},:", first))
            word.end = at + 1;
        at = first == '"' && word.end < end ? word.end + 1 : word.end;
        const char *after = fr_text_skip_space(at, end);
        bool is_brace = first == '{' || first == '}', is_word = !strchr("{},:;\"", first);
        bool is_name = is_word && after < end && *after == ':';
        if (is_brace || is_name) {
            if (current.name.start)
                take(self, &current, depth);
            current = (record){.name = is_name ? word : (fr_text){0}};
            depth += first == '{';
            depth -= first == '}' && depth;
        } else if (first == '"') {
            add_value(&current, (value){.text = {word.start + 1, word.end}});
        } else if (is_word && current.count < MOST_VALUES) {
            add_value(&current, parse_word(word));
        }
    }
}

/* ---- Looking up ---- */

static int compare_objects(const void *left, const void *right)
{
    const fbx_object *a = left, *b = right;
    return (a->id > b->id) - (a->id < b->id);
}

static int compare_in_file_order(const void *left, const void *right)
{
    const fbx_object *a = left, *b = right;
    return a->id != b->id ? compare_objects(a, b) : (a->kind.start > b->kind.start) - (a->kind.start < b->kind.start);
}

static int compare_links(const void *left, const void *right)
{
    const fbx_link *a = left, *b = right;
    if (a->parent != b->parent)
        return a->parent < b->parent ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

bool fbx_records_read(const char *bytes, size_t size, fbx_records *out)
{
    static const char signature[] = "Kaydara FBX Binary";
    *out = (fbx_records){0};
    scan self = {.file = {bytes, bytes + size}, .out = out};
    self.is_binary = size >= BINARY_HEADER_BYTES && memcmp(bytes, signature, strlen(signature)) == 0;
    if (self.is_binary)
        scan_binary(&self);
    else
        scan_text(&self);
    if (out->objects)
        qsort(out->objects, out->object_count, sizeof *out->objects, compare_in_file_order);
    if (out->links)
        qsort(out->links, out->link_count, sizeof *out->links, compare_links);
    return !self.has_failed;
}

void fbx_records_free(fbx_records *records)
{
    free(records->objects);
    free(records->links);
}

fbx_children fbx_children_of(const fbx_records *records, uint64_t parent, const char *kind)
{
    size_t low = 0, high = records->link_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (records->links[middle].parent < parent)
            low = middle + 1;
        else
            high = middle;
    }
    return (fbx_children){records, parent, kind, low};
}

fbx_object *fbx_children_next(fbx_children *children)
{
    const fbx_records *records = children->records;
    while (records->objects && children->next < records->link_count &&
           records->links[children->next].parent == children->parent) {
        fbx_object key = {.id = records->links[children->next++].child};
        fbx_object *found = bsearch(&key, records->objects, records->object_count, sizeof key, compare_objects);
        if (found && fbx_text_is(found->kind, children->kind))
            return found;
    }
    return NULL;
}
