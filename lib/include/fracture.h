/* libfracture breaks meshes into closed fragments: bytes and parameters in, bytes out.
 *
 *     files --fr_model_read--> model --fr_model_repair--> solid --fr_solid_fracture--> result --fr_result_write--> sink
 *
 * fracture_geometry.h takes arrays in place of the files, and gives arrays in place of the bytes.
 *
 * The library opens no file, prints nothing, never exits and keeps no global state. An object does not change once it
 * is made (a recipe: once it is finished), so threads may share it. After a failure every `out` is NULL, nothing is
 * left to free, and `error`, which may be NULL, says why. The `_free` functions accept NULL. */
#ifndef FRACTURE_H
#define FRACTURE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define FR_API __attribute__((visibility("default")))

#define FR_VERSION "0.1.0"

/* Part of every key. It rises whenever the same request would give other bytes. */
FR_API const char *fr_engine_version(void);

/* ---- Errors ---- */

typedef enum fr_status {
    FR_OK = 0,
    FR_ERR_PARAMETER, /* A parameter is unknown, malformed, out of range or at odds with another. */
    FR_ERR_FORMAT,    /* The bytes are no mesh format. */
    FR_ERR_MESH,      /* The format is known, but the file is damaged, incomplete or not a solid. */
    FR_ERR_JOB,       /* Mesh and parameters are each sound, but cannot be done together. */
    FR_ERR_MEMORY,    /* The budget is spent, or the allocator refused. */
    FR_ERR_CANCELLED, /* `fr_call.keep_going` returned false. */
    FR_ERR_WRITE,     /* The sink refused bytes. */
    FR_ERR_INTERNAL,  /* A result failed its own check. */
} fr_status;

typedef struct fr_error {
    fr_status status;
    char code[40];      /* Stable, for programs: "unknown_parameter". */
    char parameter[64]; /* The parameter at fault, or empty. */
    char message[512];  /* For people: the cause and the cure, in valid UTF-8. */
} fr_error;

/* ---- What travels with a call ---- */

/* Does one small share of some work and returns whether more may be left. */
typedef bool (*fr_step)(void *work, unsigned lane);

/* Start from fr_call_default(). Wherever a call is taken, NULL means the defaults. */
typedef struct fr_call {
    void *user; /* The first argument of every callback below. */

    /* The most bytes that the call may hold, counting the model or solid that it works from. 0 is no limit. */
    size_t memory_budget;

    /* Like realloc, but `new_size` 0 frees; NULL uses the C library. It is called from any of the call's threads, and
     * again, with the same `user`, when an object that the call made is freed. */
    void *(*reallocate)(void *user, void *block, size_t old_size, size_t new_size);

    /* Called every few milliseconds, from any of the call's threads and from several at once, with the share of this
     * call that is done. Returning false cancels the call. May be NULL. */
    bool (*keep_going)(void *user, double progress);

    /* The most threads at work at once; 0 counts as 1. The bytes of a result never depend on it. */
    unsigned threads;

    /* Lends the host's own threads; with NULL the library starts threads itself. It must call `step` on the calling
     * thread, with lane 0, until that returns false. Meanwhile other threads may join and leave between steps, each
     * with a lane below `threads` that no other is using. It returns once no step is running. */
    void (*share)(void *user, fr_step step, void *work);

    /* The path of the program fracture-decode, which fr_model_read starts as a confined child for FBX and Draco, as
     * fr_solid_fracture does for a `cutter`. The child has a `memory_budget` of its own and is gone when the call
     * returns. With NULL these formats are refused. */
    const char *decoder;
} fr_call;

FR_API fr_call fr_call_default(void);

/* Looks for fracture-decode beside the running program and in ../libexec/fracture, and returns whether `path` now names
 * it. */
FR_API bool fr_decoder_find(char *path, size_t size);

/* Takes output in order, from one thread at a time. Returning false stops the call with FR_ERR_WRITE. */
typedef struct fr_sink {
    bool (*write)(void *user, const void *bytes, size_t size);
    void *user;
} fr_sink;

/* ---- Files and their hashes ---- */

#define FR_HASH_SIZE 65 /* A SHA-256 in lower-case hex, and its terminator. */

typedef struct fr_file {
    const char *name; /* Matters for side files only, which are matched by base name. May be NULL for the mesh. */
    const void *bytes;
    size_t size;
} fr_file;

/* files[0] is the mesh and the rest are its side files. A lone mesh has its own SHA-256; with side files the hash is
 * that of a sorted list of their names and hashes, in which the mesh has no name. */
FR_API fr_status fr_files_hash(const fr_file *files, size_t file_count, char hash[FR_HASH_SIZE], fr_error *error);

typedef enum fr_file_role {
    FR_FILE_MESH,
    FR_FILE_MATERIALS, /* A material library, which may name files in turn. */
    FR_FILE_DATA,      /* A buffer or an image, which names none. */
} fr_file_role;

/* `path` is as the file spells it, so it may be absolute or hold backslashes or percent escapes. It lasts until the
 * visitor returns. It comes from an untrusted file: check where it leads before opening it. */
typedef void (*fr_side_file_visitor)(void *user, const char *path, fr_file_role role);

/* Names the side files that `file` refers to, without decoding its geometry; a path may come more than once. Start with
 * FR_FILE_MESH, and call again, from the visitor if you like, for each file found, with the role that it was given. A
 * file in no known format names none. A damaged one may fail, or name only some. */
FR_API fr_status fr_side_files_list(const fr_file *file, fr_file_role role, const fr_call *call,
                                    fr_side_file_visitor visit, void *user, fr_error *error);

typedef enum fr_name_match {
    FR_NAME_DIFFERENT,
    FR_NAME_LOOSE,   /* The same but for percent escapes, the case of letters and the Unicode form. */
    FR_NAME_ESCAPED, /* The same but for percent escapes. */
    FR_NAME_EXACT,
} fr_name_match;

/* How well the base names of two paths agree. A path in a mesh means the side file that agrees best, and none if two
 * agree equally well without being exact. */
FR_API fr_name_match fr_file_names_match(const char *path, const char *other);

/* Writes a text file as UTF-8 without a byte-order mark, in one piece. Meshes and recipes are decoded the same way. */
FR_API fr_status fr_text_convert(const void *bytes, size_t size, const fr_call *call, const fr_sink *sink,
                                 fr_error *error);

/* Checks that UTF-8 text is strict JSON, as a recipe must be. A refusal opens with `title`, such as a file's name, and
 * gives the line, the column and the text found there. */
FR_API fr_status fr_json_verify(const char *text, size_t size, const char *title, const fr_call *call, fr_error *error);

/* ---- Recipes: the parameters of a job ---- */

typedef struct fr_recipe fr_recipe;

typedef enum fr_format {
    FR_FORMAT_GLTF,
    FR_FORMAT_GLB,
    FR_FORMAT_JSON,
    FR_FORMAT_OBJ,
    FR_FORMAT_USDZ,
    FR_FORMAT_ZIP,
} fr_format;

/* The recipe keeps the allocator and the budget of `call` for all that is set on it. */
FR_API fr_status fr_recipe_create(const fr_call *call, fr_recipe **out, fr_error *error);
FR_API void fr_recipe_free(fr_recipe *recipe);

/* Sets one parameter as a form field or a query spells it: a vector is `1,2,3` and anything deeper is JSON. A list of
 * points may also be the content of a file. `value` needs no terminator. Setting a parameter twice is an error. */
FR_API fr_status fr_recipe_set(fr_recipe *recipe, const char *name, const char *value, size_t size, fr_error *error);

/* Sets every member of a JSON object. If `mesh` is not NULL, a member "mesh" is allowed, and *mesh becomes the span
 * of `json` that holds its value (size 0 if there is none): a quoted hash, or arrays that fr_model_read takes. If
 * `json` is UTF-16, the span lies in a UTF-8 copy that lives as long as the recipe. */
FR_API fr_status fr_recipe_set_json(fr_recipe *recipe, const char *json, size_t size, fr_file *mesh, fr_error *error);

/* Whether the caller has set this parameter. */
FR_API bool fr_recipe_has(const fr_recipe *recipe, const char *name);

/* Names the side files that parameters such as `cutter` refer to, as they were given, and returns how many there are. A
 * path may come more than once. `visit` may be NULL. */
FR_API size_t fr_recipe_side_files_list(const fr_recipe *recipe, fr_side_file_visitor visit, void *user);

/* Checks the parameters against each other and freezes the recipe. All that follows needs a finished recipe. */
FR_API fr_status fr_recipe_finish(fr_recipe *recipe, fr_error *error);

/* One JSON text for every spelling and order of the same parameters. It lives as long as the recipe, and
 * fr_recipe_set_json makes an equal recipe from it. */
FR_API const char *fr_recipe_canonical(const fr_recipe *recipe, size_t *size);

/* The name of the result: equal keys mean equal bytes. `mesh_hash` is from fr_files_hash, or NULL for a `box` without
 * side files. */
FR_API fr_status fr_recipe_key(const fr_recipe *recipe, const char *mesh_hash, char key[FR_HASH_SIZE], fr_error *error);

FR_API fr_format fr_recipe_format(const fr_recipe *recipe);
FR_API const char *fr_format_media_type(fr_format format);

/* The format's value of the parameter `format`, which is also the ending of its files: "glb". It is NULL past the last
 * format, so counting up from 0 lists them all. */
FR_API const char *fr_format_name(fr_format format);

/* Writes the table of parameters as a JSON object: for each name, a JSON Schema with its type, range, default and
 * description, and its rules in members whose names begin with "x-" (see docs/api.md). */
FR_API fr_status fr_parameters_describe(const fr_sink *sink, fr_error *error);

/* Writes the presets as JSON: {"presets": [...]}, each with its name, description and values. */
FR_API fr_status fr_presets_describe(const fr_sink *sink, fr_error *error);

typedef enum fr_content {
    FR_CONTENT_MESH,   /* Anything that is not a JSON object, and JSON objects that are glTF or mesh arrays. */
    FR_CONTENT_RECIPE, /* Any other text that opens a JSON object, well formed or not. */
} fr_content;

/* Tells a request's raw mesh from a JSON object of parameters. */
FR_API fr_content fr_content_detect(const void *bytes, size_t size);

/* ---- Models: decoded files ---- */

typedef struct fr_model fr_model;

/* Decodes files[0], whose format is told by its content. The files are only borrowed. `hash` is what fr_files_hash
 * gives for them, or NULL to have it computed. */
FR_API fr_status fr_model_read(const fr_file *files, size_t file_count, const char *hash, const fr_call *call,
                               fr_model **out, fr_error *error);

/* The model that the recipe's `box` describes. */
FR_API fr_status fr_model_box(const fr_recipe *recipe, const fr_call *call, fr_model **out, fr_error *error);

/* The same with the side files that the recipe names. The arguments are as for fr_model_read, and files[0] is empty. */
FR_API fr_status fr_model_box_with_files(const fr_recipe *recipe, const fr_file *files, size_t file_count,
                                         const char *hash, const fr_call *call, fr_model **out, fr_error *error);

/* Writes the model's images as they open the binary chunk of every GLB of it, so that they can be stored before the
 * cut. False if the sink refuses them. */
FR_API bool fr_model_write_images(const fr_model *model, const fr_sink *sink);
FR_API void fr_model_free(fr_model *model);

/* ---- Solids: closed models, ready to be cut any number of times ---- */

typedef struct fr_solid fr_solid;

/* `recipe` may be NULL for the defaults. The model must outlive the solid. */
FR_API fr_status fr_model_repair(const fr_model *model, const fr_recipe *recipe, const fr_call *call, fr_solid **out,
                                 fr_error *error);

/* The name of the solid that fr_model_repair makes: recipes that give the same one can share it. `recipe` may be NULL
 * for the defaults, and `mesh_hash` is from fr_files_hash. The name holds within one process, so do not store it. */
FR_API fr_status fr_solid_key(const fr_recipe *recipe, const char *mesh_hash, char key[FR_HASH_SIZE], fr_error *error);

/* Writes a JSON object: "sha256", "triangles", "closed", "volume", "bounds", "materials", "parts" and "repairs". */
FR_API fr_status fr_solid_describe(const fr_solid *solid, const fr_sink *sink, fr_error *error);

/* Decodes the textures for the mean colours that cut faces get. The first fr_result_write of the solid would do so
 * itself; this lets another thread do it during the cut. */
FR_API fr_status fr_solid_average(const fr_solid *solid, const fr_call *call, fr_error *error);
FR_API void fr_solid_free(fr_solid *solid);

/* ---- Results ---- */

typedef struct fr_result fr_result;

/* Cuts the solid, and checks that the fragments are closed and add up to it. The solid and the recipe must outlive
 * the result. If the solid was repaired under a recipe with another fr_solid_key, the model is first repaired again,
 * and the call fails with "solid_mismatch" unless that gives the same solid. Another `box` fails likewise. */
FR_API fr_status fr_solid_fracture(const fr_solid *solid, const fr_recipe *recipe, const fr_call *call, fr_result **out,
                                   fr_error *error);

/* A guess at the geometry that follows the images in a GLB's binary chunk, made while the solid is being cut. */
typedef struct fr_forecast fr_forecast;

/* Returns whether it takes the forecast, which it must then free. `user` is the call's. */
typedef bool (*fr_forecast_taker)(void *user, fr_forecast *forecast, size_t cell_count);

/* As fr_solid_fracture. If the result is a large GLB whose fragments stay as they are cut, it offers a forecast just
 * before the cut, on the calling thread. That holds at most an eighth of the call's budget, on top of it. */
FR_API fr_status fr_solid_fracture_with_forecast(const fr_solid *solid, const fr_recipe *recipe, const fr_call *call,
                                                 fr_forecast_taker take, fr_result **out, fr_error *error);

/* For one other thread, once: writes geometry as its cells are cut, and stops when the cut does. The bytes are nearly
 * always the result's, but only a comparison with those of fr_result_write can tell. */
FR_API void fr_forecast_write(fr_forecast *forecast, const fr_sink *sink);

/* Comes after both those calls have returned. */
FR_API void fr_forecast_free(fr_forecast *forecast);

/* Streams the result in the recipe's format. */
FR_API fr_status fr_result_write(const fr_result *result, const fr_call *call, const fr_sink *sink, fr_error *error);

/* Writes the report as a JSON object without its long lists, such as the sites. */
FR_API fr_status fr_result_summarize(const fr_result *result, const fr_sink *sink, fr_error *error);
FR_API void fr_result_free(fr_result *result);

#ifdef __cplusplus
}
#endif

#endif
