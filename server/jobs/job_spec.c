#include "jobs/job_spec.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define COUNT_MEMBER "\"count\":"

enum {
    SMALL_MESH_BYTES = 4 << 20,
    SMALL_RECIPE_BYTES = 64 << 10,
    SMALL_FRAGMENT_COUNT = 1000,
};

bool job_spec_start_recipe(job_spec *self, uint64_t memory_budget, problem *error)
{
    fr_call call = fr_call_default();
    call.memory_budget = memory_budget;
    fr_error failure;
    return fr_recipe_create(&call, &self->recipe, &failure) == FR_OK || problem_from_library(error, &failure);
}

/* Another engine may repair a mesh differently, so its version is part of a description's name. */
static fr_status name_description(job_spec *self, fr_error *failure)
{
    char text[256];
    snprintf(text, sizeof text, "%s %s", self->mesh_hash, fr_engine_version());
    return fr_files_hash(&(fr_file){.bytes = text, .size = strlen(text)}, 1, self->key, failure);
}

bool job_spec_finish(job_spec *self, problem *error)
{
    fr_error failure;
    bool is_open = self->recipe && !fr_recipe_canonical(self->recipe, NULL);
    fr_status status = is_open ? fr_recipe_finish(self->recipe, &failure) : FR_OK;
    if (status == FR_OK && self->upload.count && !*self->mesh_hash)
        status = fr_files_hash(self->upload.files, self->upload.count, self->mesh_hash, &failure);
    if (status == FR_OK && self->recipe)
        status = fr_recipe_key(self->recipe, *self->mesh_hash ? self->mesh_hash : NULL, self->key, &failure);
    else if (status == FR_OK)
        status = name_description(self, &failure);
    return status == FR_OK || problem_from_library(error, &failure);
}

bool job_spec_restore(job_spec *self, const job_input *input, uint64_t memory_budget, problem *error)
{
    self->fresh = input->fresh;
    snprintf(self->mesh_hash, sizeof self->mesh_hash, "%s", input->mesh_hash);
    if (!job_spec_start_recipe(self, memory_budget, error))
        return false;
    fr_error failure;
    if (fr_recipe_set_json(self->recipe, input->recipe, input->recipe_size, NULL, &failure) != FR_OK)
        return problem_from_library(error, &failure);
    return job_spec_finish(self, error);
}

bool job_spec_store_mesh(job_spec *self, blob_store *store, problem *error)
{
    if (!self->upload.count)
        return !*self->mesh_hash || bundle_require(store, self->mesh_hash, error);
    bool saved = bundle_save(&self->upload, store, self->mesh_hash, error);
    bundle_free(&self->upload);
    return saved;
}

blob_kind job_spec_product_kind(const job_spec *self)
{
    return self->recipe ? BLOB_RESULT : BLOB_MESH_REPORT;
}

void job_spec_free(job_spec *self)
{
    fr_recipe_free(self->recipe);
    bundle_free(&self->upload);
    *self = (job_spec){0};
}

blob_lookup job_spec_find_product(const job_spec *self, blob_store *store, blob *out, problem *error)
{
    return self->fresh || self->stores ? BLOB_ABSENT
                                       : store->open(store, job_spec_product_kind(self), self->key, out, error);
}

static double fragments_asked(const job_spec *self)
{
    size_t size = 0;
    const char *text = self->recipe ? fr_recipe_canonical(self->recipe, &size) : NULL;
    if (size > SMALL_RECIPE_BYTES)
        return SMALL_FRAGMENT_COUNT + 1;
    const char *count = text ? memmem(text, size, COUNT_MEMBER, strlen(COUNT_MEMBER)) : NULL;
    return count ? strtod(count + strlen(COUNT_MEMBER), NULL) : 0;
}

bool job_spec_is_small(job_spec *self, blob_store *store)
{
    blob mesh;
    problem ignored; /* The computation reports the same failure. */
    if (*self->mesh_hash && !self->upload.count &&
        store->open(store, BLOB_MESH, self->mesh_hash, &mesh, &ignored) == BLOB_FOUND) {
        self->stored_bytes = mesh.size;
        close(mesh.fd);
    }
    uint64_t bytes = self->stored_bytes;
    for (size_t i = 0; i < self->upload.count; i++)
        bytes += self->upload.files[i].size;
    return bytes <= SMALL_MESH_BYTES && fragments_asked(self) <= SMALL_FRAGMENT_COUNT;
}
