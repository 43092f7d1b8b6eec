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

/* Reads, repairs, breaks and writes. Returns whether all of that worked. */
static inline bool fuzz_mesh(const uint8_t *bytes, size_t size)
{
    static const char parameters[] = "{\"count\": 3, \"format\": \"glb\"}";
    fr_file files[2] = {{NULL, bytes, size}, {"side.mtl", NULL, 0}};
    const uint8_t *border = memmem(bytes, size, FUZZ_SIDE_FILE, strlen(FUZZ_SIDE_FILE));
    if (border) {
        files[0].size = (size_t)(border - bytes);
        files[1].bytes = border + strlen(FUZZ_SIDE_FILE);
        files[1].size = size - files[0].size - strlen(FUZZ_SIDE_FILE);
    }
    fr_call call = fuzz_call();
    fr_error error = {0};
    fr_model *model = NULL;
    fr_recipe *recipe = NULL;
    fr_solid *solid = NULL;
    fr_result *result = NULL;
    bool worked = fuzz_passed(fr_model_read(files, border ? 2 : 1, NULL, &call, &model, &error), &error) &&
                  fuzz_passed(fr_recipe_create(&call, &recipe, &error), &error) &&
                  fuzz_passed(fr_recipe_set_json(recipe, parameters, strlen(parameters), NULL, &error), &error) &&
                  fuzz_passed(fr_recipe_finish(recipe, &error), &error) &&
                  fuzz_passed(fr_model_repair(model, recipe, &call, &solid, &error), &error) &&
                  fuzz_passed(fr_solid_fracture(solid, recipe, &call, &result, &error), &error) &&
                  fuzz_passed(fr_result_write(result, &call, &(fr_sink){fuzz_discard, NULL}, &error), &error);
    fr_result_free(result);
    fr_solid_free(solid);
    fr_recipe_free(recipe);
    fr_model_free(model);
    return worked;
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
