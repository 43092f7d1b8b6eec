/* The syntax of PLY in its three encodings: a header, and then one record after another. */
#ifndef FR_READ_PLY_PARSE_H
#define FR_READ_PLY_PARSE_H

#include "read/text.h"

typedef struct fr_ply_type {
    const char *name, *alias;
    size_t size;
    double least, most; /* Both 0 for floating point. */
} fr_ply_type;

typedef struct fr_ply_property {
    fr_text name;
    const fr_ply_type *type, *count_type; /* Only a list has the second. */
    double value;                         /* This and `list` are of the latest record. */
    FR_LIST(double) list;
} fr_ply_property;

typedef struct fr_ply_element {
    fr_text name;
    size_t count; /* Checked against the length of the file. */
    FR_LIST(fr_ply_property) properties;
} fr_ply_element;

/* Zero it and set the first three. */
typedef struct fr_ply {
    fr_arena *arena;
    fr_text text;
    const char *parameter; /* The one that the file was sent as, or NULL for a mesh. */
    FR_LIST(fr_ply_element) elements;
    FR_LIST(fr_text) textures; /* The path in each `comment TextureFile`. */
    bool in_binary, is_big_endian;
    char decimal_mark;
    fr_text rest, line;
    const char *place; /* Where the latest record or header line starts. */
    size_t steps;
} fr_ply;

bool fr_ply_has_signature(fr_text text);
fr_status fr_ply_read_header(fr_ply *ply);

/* Reads the next record into the element's properties. */
fr_status fr_ply_read_record(fr_ply *ply, fr_ply_element *element);
fr_status fr_ply_skip_element(fr_ply *ply, fr_ply_element *element);

/* Fails if data is left after the last record. */
fr_status fr_ply_check_end(fr_ply *ply);

/* Both give NULL for what is absent. Names are in lower case; `element` may be NULL. */
fr_ply_element *fr_ply_find_element(const fr_ply *ply, const char *name);
const fr_ply_property *fr_ply_find_property(const fr_ply_element *element, const char *name, bool is_list);

/* Finds x, y and z, and reads them from the latest record. */
fr_status fr_ply_find_axes(fr_ply *ply, const fr_ply_element *vertices, const fr_ply_property *axes[3]);
fr_status fr_ply_position(fr_ply *ply, const fr_ply_property *const axes[3], double position[3]);

/* Records a fault at `place`, and yields its status. */
void fr_ply_record_fault(fr_ply *ply, const char *code, const char *format, ...) __attribute__((format(printf, 3, 4)));
#define fr_ply_fail(ply, ...) (fr_ply_record_fault(ply, __VA_ARGS__), (ply)->parameter ? FR_ERR_PARAMETER : FR_ERR_MESH)

#endif
