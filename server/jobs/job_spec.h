/* A job spec says what to compute: a mesh and a recipe. Its product is a result, or else the description of a mesh. */
#ifndef SERVER_JOBS_JOB_SPEC_H
#define SERVER_JOBS_JOB_SPEC_H

#include "store/bundle.h"
#include "store/job_queue.h"

/* A zeroed job spec is empty. */
typedef struct job_spec {
    fr_recipe *recipe;            /* NULL asks for the mesh to be stored and described, not broken. */
    bundle upload;                /* Empty for a box or a stored mesh. */
    char mesh_hash[FR_HASH_SIZE]; /* Empty for a box. */
    uint64_t stored_bytes;        /* Of a stored mesh. job_spec_is_small sets it. */
    char key[FR_HASH_SIZE];       /* The cache key of the product. */
    bool fresh;                   /* Compute anew, ignoring the cache and equal tasks. */
    bool stores;                  /* The mesh is not yet stored, so share only a task that also stores it. */
} job_spec;

typedef struct phase_times {
    double queue, read, cut, write; /* In seconds. */
} phase_times;

typedef struct outcome {
    problem error;
    blob product; /* Open unless there is an error. */
    bool cached;
    phase_times times;
} outcome;

bool job_spec_start_recipe(job_spec *self, uint64_t memory_budget, problem *error);

/* Finishes the recipe and hashes the upload, if those are still to do, and sets the key. */
bool job_spec_finish(job_spec *self, problem *error);

/* Fills an empty spec from a stored job. */
bool job_spec_restore(job_spec *self, const job_input *input, uint64_t memory_budget, problem *error);

/* Leaves the mesh in the store and not in memory, so that a long queue is cheap. */
bool job_spec_store_mesh(job_spec *self, blob_store *store, problem *error);

/* Sets `stored_bytes`, and estimates whether the job is quick enough for the express thread. */
bool job_spec_is_small(job_spec *self, blob_store *store);

blob_kind job_spec_product_kind(const job_spec *self);
void job_spec_free(job_spec *self);

/* Looks for the product in the cache, unless the job spec is fresh. */
blob_lookup job_spec_find_product(const job_spec *self, blob_store *store, blob *out, problem *error);

#endif
