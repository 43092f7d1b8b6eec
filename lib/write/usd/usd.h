/* What the files of the USD writer share. They write the text of one layer (usda), without indentation. */
#ifndef FR_WRITE_USD_USD_H
#define FR_WRITE_USD_USD_H

#include "write/merged.h"
#include "write/node.h"

/* ---- Text ---- */

/* For a few short lines of words, whole numbers and names from fr_usd_name_add. */
void fr_usd_print(fr_output *output, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* One number, or a tuple of several. */
void fr_usd_write_floats(fr_output *output, const float *values, size_t count);

/* The line "<attribute> = <number or tuple>", with nine digits. */
void fr_usd_put(fr_output *output, const char *attribute, const double *values, size_t count);

/* A sink that adds what it gets to `output`, escaped to stand between single quotes. */
fr_sink fr_usd_string_sink(fr_output *output);

/* Gives an identifier that resembles `wanted` and differs from all in `names`, and adds it to them. */
fr_status fr_usd_name_add(fr_arena *arena, const char *wanted, fr_numbering *names, const char **identifier);

/* The metadata that keeps a user's name, if the identifier differs from it. */
void fr_usd_write_display_name(fr_output *output, const char *identifier, const char *wanted);

/* ---- The plan of a layer ---- */

/* Some components of a channel, under USD's name for them. */
typedef struct fr_usd_primvar {
    const char *channel, *name, *type;
    uint32_t first, width;
    enum {
        FR_USD_PLAIN,
        FR_USD_UV,
        FR_USD_COLOR,
        FR_USD_OPACITY
    } role;
} fr_usd_primvar;

typedef struct fr_usd_layer {
    const char *root;            /* The name of the prim that holds all others. */
    const char **material_names; /* In the order of the result's list. */
    fr_vertex_format *formats;   /* For each material. */
    FR_LIST(fr_usd_primvar) primvars;
    fr_primitive_list parts; /* In the order of their fragments or, if merged, of their materials. */
    size_t *first_parts;     /* For each mesh, and one more. */
    uint32_t *first_points;  /* For each fragment: where its points start in its mesh. */
    fr_merged merged;        /* Zero unless that is the layout. */
    fr_physics_materials physics_materials;
} fr_usd_layer;

/* ---- Meshes ---- */

/* Fills the layer's members from `formats` to `merged`. */
fr_status fr_usd_meshes_plan(fr_writer *writer, fr_usd_layer *layer);

/* All of a Mesh prim after its name. `mesh` is a fragment's number, or 0 if merged. */
fr_status fr_usd_mesh_write(fr_writer *writer, const fr_usd_layer *layer, size_t mesh);

/* The attributes that give a hull its shape. */
void fr_usd_hull_write_shape(const fr_result *result, size_t fragment, const fr_collider *hull, fr_output *output);

/* ---- Materials ---- */

/* The factor by which the alpha of its texture or vertices gives a material's opacity. */
double fr_usd_opacity(const fr_material *material);

/* Whether the preview surface shows all that the model's materials say in this extension of glTF. */
bool fr_usd_shows_extension(const fr_model *model, const char *name);

void fr_usd_materials_write(const fr_palette *palette, const fr_usd_layer *layer, fr_output *output);

/* ---- Rigid bodies ---- */

void fr_usd_physics_write_materials(const fr_usd_layer *layer, fr_output *output);

/* The attributes of a fragment's prim, and the prims of its hulls. */
void fr_usd_physics_write_body(const fr_result *result, const fr_usd_layer *layer, size_t fragment, fr_output *output);

fr_status fr_usd_physics_write_joints(fr_writer *writer, const fr_usd_layer *layer);

#endif
