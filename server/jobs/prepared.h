/* Meshes that are read and repaired, kept so that another job on one of them pays only for its cut.
 *
 * A mesh in use counts as memory of each job that uses it. The shelf answers for the idle ones. */
#ifndef SERVER_JOBS_PREPARED_H
#define SERVER_JOBS_PREPARED_H

#include <pthread.h>
#include <stdatomic.h>
#include <sys/queue.h>

#include "fracture.h"

typedef struct prepared_mesh {
    fr_model *model;
    fr_solid *solid;
    _Atomic uint64_t bytes; /* What the two hold. */

    const fr_call *maker;   /* The rest is the shelf's. NULL once the mesh is made. */
    char key[FR_HASH_SIZE]; /* Empty unless it is on the shelf. */
    unsigned user_count;
    TAILQ_ENTRY(prepared_mesh) link;
} prepared_mesh;

typedef struct mesh_shelf {
    pthread_mutex_t lock;
    uint64_t capacity_bytes, idle_bytes;
    TAILQ_HEAD(prepared_list, prepared_mesh) meshes; /* The most recently used is first. */
} mesh_shelf;

void shelf_init(mesh_shelf *self, uint64_t capacity_bytes);
void shelf_destroy(mesh_shelf *self);

/* Starts an empty mesh, or returns NULL if memory is short. Its model and solid are to be made with `*call`, which acts
 * as `maker` does but lets them outlive it. The blocks of `maker->reallocate` must be malloc's. */
prepared_mesh *prepared_begin(const fr_call *maker, fr_call *call);

/* Lets others find a finished mesh, unless it is too large or an equal one came first. `key` is from fr_solid_key. */
void shelf_offer(mesh_shelf *self, prepared_mesh *mesh, const char *key);

/* Returns NULL if there is none. */
prepared_mesh *shelf_find(mesh_shelf *self, const char *key);

/* Ends one use of a mesh that was begun or found, or of NULL. The maker's allocator is not told of what is freed. */
void shelf_release(mesh_shelf *self, prepared_mesh *mesh);

/* Frees idle meshes, the least recently used first, until they fit both the capacity and `room`. */
void shelf_shrink(mesh_shelf *self, uint64_t room);

#endif
