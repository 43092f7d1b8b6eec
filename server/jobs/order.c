#include "jobs/order.h"

#include <stdio.h>
#include <string.h>

bool order_start_recipe(order *self, uint64_t memory_budget, problem *error)
{
    fr_call call = fr_call_default();
    call.memory_budget = memory_budget;
    fr_error failure;
    return fr_recipe_create(&call, &self->recipe, &failure) == FR_OK || problem_from_library(error, &failure);
}

/* Another engine may repair a mesh differently, so its version is part of a description's name. */
static fr_status name_description(order *self, fr_error *failure)
{
    char text[256];
    snprintf(text, sizeof text, "%s %s", self->mesh_hash, fr_engine_version());
    return fr_files_hash(&(fr_file){.bytes = text, .size = strlen(text)}, 1, self->key, failure);
}

bool order_seal(order *self, problem *error)
{
    fr_error failure;
    fr_status status = self->recipe ? fr_recipe_finish(self->recipe, &failure) : FR_OK;
    if (status == FR_OK && self->upload.count)
        status = fr_files_hash(self->upload.files, self->upload.count, self->mesh_hash, &failure);
    if (status == FR_OK && self->recipe)
        status = fr_recipe_key(self->recipe, *self->mesh_hash ? self->mesh_hash : NULL, self->key, &failure);
    else if (status == FR_OK)
        status = name_description(self, &failure);
    return status == FR_OK || problem_from_library(error, &failure);
}

blob_kind order_product_kind(const order *self)
{
    return self->recipe ? BLOB_RESULT : BLOB_MESH_REPORT;
}

void order_free(order *self)
{
    fr_recipe_free(self->recipe);
    bundle_free(&self->upload);
    *self = (order){0};
}

blob_lookup order_find_product(const order *self, blob_store *store, blob *out, problem *error)
{
    return self->fresh ? BLOB_ABSENT : store->open(store, order_product_kind(self), self->key, out, error);
}
