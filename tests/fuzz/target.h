/* What the fuzz targets do with an input. The unit tests replay kept findings through the same functions. */
#ifndef FUZZ_TARGET_H
#define FUZZ_TARGET_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fracture.h"

#define FUZZ_REQUIRE(claim) fuzz_require(claim, #claim)

static inline void fuzz_require(bool holds, const char *claim)
{
    if (holds)
        return;
    (void)fprintf(stderr, "This does not hold: %s\n", claim);
    abort();
}

/* In an input, this line ends the mesh and starts its material library. */
#define FUZZ_SIDE_FILE "\n--side.mtl\n"

static inline fr_call fuzz_call(void)
{
    fr_call call = fr_call_default();
    call.threads = 1;
    call.memory_budget = (size_t)256 << 20;
    return call;
}

/* A refusal is fine if it explains itself and blames the input. */
static inline bool fuzz_passed(fr_status status, const fr_error *error)
{
    if (status != FR_OK && (status == FR_ERR_INTERNAL || !error->code[0] || !error->message[0])) {
        (void)fprintf(stderr, "Status %d, %s: %s\n", (int)status, error->code, error->message);
        abort();
    }
    return status == FR_OK;
}

static inline bool fuzz_discard(void *user, const void *bytes, size_t size)
{
    (void)user;
    return bytes || !size;
}

static inline void fuzz_ignore_path(void *user, const char *path, fr_file_role role)
{
    (void)user;
    (void)role;
    FUZZ_REQUIRE(path != NULL);
}

/* Lists the side files that the last file names, and reads all. NULL if they are refused. */
static inline fr_model *fuzz_model(const fr_file *files, size_t count)
{
    fr_call call = fuzz_call();
    fr_error error = {0};
    fr_model *model = NULL;
    fr_file_role role = count > 1 ? FR_FILE_MATERIALS : FR_FILE_MESH;
    (void)fuzz_passed(fr_side_files_list(&files[count - 1], role, &call, fuzz_ignore_path, NULL, &error), &error);
    (void)fuzz_passed(fr_model_read(files, count, NULL, &call, &model, &error), &error);
    return model;
}

static inline fr_model *fuzz_split_model(const uint8_t *bytes, size_t size)
{
    fr_file files[2] = {{NULL, bytes, size}, {"side.mtl", NULL, 0}};
    const uint8_t *border = memmem(bytes, size, FUZZ_SIDE_FILE, strlen(FUZZ_SIDE_FILE));
    if (border) {
        files[0].size = (size_t)(border - bytes);
        files[1].bytes = border + strlen(FUZZ_SIDE_FILE);
        files[1].size = size - files[0].size - strlen(FUZZ_SIDE_FILE);
    }
    return fuzz_model(files, border ? 2 : 1);
}

/* Formats are told by content, so the seeds decide which reader a run explores. */
static inline void fuzz_read(const uint8_t *bytes, size_t size)
{
    fr_model_free(fuzz_split_model(bytes, size));
}

/* The triangle has no area, so its colour is not sampled. */
static inline void fuzz_mtl(const uint8_t *bytes, size_t size)
{
    static const char mesh[] = "mtllib side.mtl\nv 0 0 0\nv 1 0 0\nv 2 0 0\nusemtl a\nf 1 2 3\n";
    fr_model_free(fuzz_model((fr_file[]){{NULL, mesh, sizeof mesh - 1}, {"side.mtl", bytes, size}}, 2));
}

/* Repairs, breaks and writes. Returns whether all of that worked. */
static inline bool fuzz_break(const fr_model *model, const char *parameters, const fr_call *call, fr_error *error)
{
    fr_recipe *recipe = NULL;
    fr_solid *solid = NULL;
    fr_result *result = NULL;
    bool worked = fuzz_passed(fr_recipe_create(call, &recipe, error), error) &&
                  fuzz_passed(fr_recipe_set_json(recipe, parameters, strlen(parameters), NULL, error), error) &&
                  fuzz_passed(fr_recipe_finish(recipe, error), error) &&
                  fuzz_passed(fr_model_repair(model, recipe, call, &solid, error), error) &&
                  fuzz_passed(fr_solid_fracture(solid, recipe, call, &result, error), error) &&
                  fuzz_passed(fr_result_write(result, call, &(fr_sink){fuzz_discard, NULL}, error), error);
    fr_result_free(result);
    fr_solid_free(solid);
    fr_recipe_free(recipe);
    return worked;
}

/* Whatever a reader lets through, the rest of the library must bear. A first line `#{...}` is the recipe. */
static inline void fuzz_mesh(const uint8_t *bytes, size_t size)
{
    fr_call call = fuzz_call();
    fr_error error = {0};
    fr_model *model = fuzz_split_model(bytes, size);
    const char *text = (const char *)bytes,
               *end = size > 2 && memcmp(text, "#{", 2) == 0 ? memchr(text, '\n', size) : NULL;
    char *recipe = end ? strndup(text + 1, (size_t)(end - text)) : strdup("{\"count\": 3, \"format\": \"glb\"}");
    FUZZ_REQUIRE(recipe != NULL);
    if (model && !fuzz_break(model, recipe, &call, &error) && getenv("FUZZ_SHOW"))
        (void)fprintf(stderr, "Refused with %s: %s\n", error.code, error.message);
    free(recipe);
    fr_model_free(model);
}

static inline bool fuzz_points(const uint8_t *bytes, size_t size)
{
    fr_call call = fuzz_call();
    fr_error error = {0};
    fr_recipe *recipe = NULL;
    bool worked = fuzz_passed(fr_recipe_create(&call, &recipe, &error), &error) &&
                  fuzz_passed(fr_recipe_set(recipe, "sites", (const char *)bytes, size, &error), &error) &&
                  fuzz_passed(fr_recipe_finish(recipe, &error), &error);
    fr_recipe_free(recipe);
    return worked;
}

#endif
