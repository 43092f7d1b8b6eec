/* The statements of a Wavefront OBJ file, as lists. */
#ifndef FR_READ_OBJ_OBJ_H
#define FR_READ_OBJ_OBJ_H

#include "base/numbering.h"
#include "read/reader.h"

/* In the order in which a face's corner names them. */
typedef enum fr_obj_list {
    FR_OBJ_POINT,
    FR_OBJ_UV,
    FR_OBJ_NORMAL,
    FR_OBJ_LIST_COUNT
} fr_obj_list;

/* A UV, a normal or a colour, as it goes into a row. */
typedef struct fr_obj_value {
    float at[4];
} fr_obj_value;

typedef FR_LIST(fr_obj_value) fr_obj_values;

/* From the numbers of a UV, or else a normal, which fit floats. */
static inline fr_obj_value fr_obj_value_make(bool is_uv, const double *numbers)
{
    if (is_uv)
        return (fr_obj_value){{(float)numbers[0], (float)(1 - numbers[1])}};
    fr_obj_value value = {{0}};
    fr_row_set_normal(value.at, fr_vec3_make(numbers[0], numbers[1], numbers[2]));
    return value;
}

typedef struct fr_obj_face {
    uint32_t corner_count, material;
} fr_obj_face;

/* The faces from `first` up to the next run's are in one smoothing group, or with 0 are flat. */
typedef struct fr_obj_smoothing_run {
    size_t first;
    uint32_t group;
} fr_obj_smoothing_run;

typedef struct fr_obj {
    /* For each corner of each face, an index in range or FR_NONE. The lists of UVs and normals stop at the last corner
     * that has one. */
    FR_LIST(uint32_t) corners[FR_OBJ_LIST_COUNT];
    FR_LIST(fr_obj_face) faces;
    FR_LIST(fr_obj_smoothing_run) smoothing_runs; /* One for each `s`. */
    fr_obj_values uvs, normals;
    fr_obj_values colors;        /* For each position, up to the last that has one. Red is NaN in one without. */
    uint32_t color_width;        /* 0, 3 or 4. */
    fr_numbering material_names; /* The model's materials come first, in their order. */
    FR_LIST(fr_text) libraries;  /* What follows each `mtllib`. */
} fr_obj;

/* Positions, materials and warnings go to the builder's model, and the lists into its scratch memory. */
fr_status fr_obj_parse(fr_builder *builder, fr_text text, fr_obj *obj);

/* Defines the model's materials from the file's material libraries. */
fr_status fr_mtl_read(fr_builder *builder, const fr_source *source, fr_obj *obj);

/* The name in the rest of a line. A '#' that stands alone opens a comment, unless a number follows it. */
fr_text fr_obj_name(fr_text line);

/* What is left of a name if its last word that starts with '#' opens a comment after all. "#25" never does. */
fr_text fr_obj_name_stem(fr_text name);

/* The rest of a line that names files. A '#' before the file's ending is part of the name. */
fr_text fr_obj_path(fr_text line);

/* These list the libraries of an OBJ file, those of one `mtllib` statement, and the maps of a library. */
fr_status fr_obj_list_libraries(fr_lister *lister, const fr_source *source);
fr_status fr_mtl_list_names(fr_lister *lister, fr_text line);
fr_status fr_mtl_list_maps(fr_lister *lister, fr_text text);

#endif
