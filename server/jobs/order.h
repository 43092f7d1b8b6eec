/* What someone wants computed, and what came of it. */
#ifndef SERVER_JOBS_ORDER_H
#define SERVER_JOBS_ORDER_H

#include "store/bundle.h"
#include "store/job_queue.h"

/* A zeroed order is empty. */
typedef struct order {
    fr_recipe *recipe;            /* NULL asks for the mesh to be stored and described, not broken. */
    bundle upload;                /* Empty for a box or a stored mesh. */
    char mesh_hash[FR_HASH_SIZE]; /* Empty for a box. */
    uint64_t stored_bytes;        /* Of a stored mesh, once the order is weighed. */
    char key[FR_HASH_SIZE];       /* The name of the product. */
    bool fresh;                   /* Neither the cache nor a computation under way will do. */
    bool stores; /* The mesh is missing from the store, so only a computation that stores it will do. */
} order;

typedef struct phase_times {
    double queue, read, cut, write; /* In seconds. */
} phase_times;

typedef struct outcome {
    problem error;
    blob product; /* Open unless there is an error. */
    bool cached;
    phase_times times;
} outcome;

bool order_start_recipe(order *self, uint64_t memory_budget, problem *error);

/* Finishes the recipe, hashes the upload and sets the key. */
bool order_seal(order *self, problem *error);

/* Makes an empty order the one that was stored. */
bool order_restore(order *self, const job_input *input, uint64_t memory_budget, problem *error);

/* Leaves the mesh in the store and not in memory, so that a long queue is cheap. */
bool order_store_mesh(order *self, blob_store *store, problem *error);

/* Sets `stored_bytes`, and guesses whether the order is soon done. */
bool order_weigh(order *self, blob_store *store);

blob_kind order_product_kind(const order *self);
void order_free(order *self);

/* Looks for the product in the cache, unless the order is fresh. */
blob_lookup order_find_product(const order *self, blob_store *store, blob *out, problem *error);

#endif
