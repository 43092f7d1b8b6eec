/* What assimp does not pass on from an FBX file: which nodes are hidden, how far each blend shape is applied, which
 * node a skin's cluster follows, and the materials that no mesh uses. It reads only files that assimp has accepted. */
#ifndef DECODER_FBX_RECORDS_H
#define DECODER_FBX_RECORDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "read/text.h"

enum {
    FBX_MOST_STEPS = 16 /* Shapes that one channel passes through. */
};

typedef struct fbx_object {
    uint64_t id;
    fr_text kind, name; /* "Model", "cube" */
    bool is_hidden, ignores_hidden_parent;
    double percent;               /* Of a blend shape channel. */
    double steps[FBX_MOST_STEPS]; /* The percentage at which each of its shapes is full. */
    size_t step_count;
    double bind[16]; /* Of a cluster: from the mesh's node to the bone, by columns. */
    size_t bind_count;
    float color[3], shininess; /* Of a material. */
    fr_text path;              /* Of a texture. */
    fr_text content;           /* Of a video in a binary file: its image. */
    size_t place;              /* For the caller's use. It starts as SIZE_MAX. */
} fbx_object;

typedef struct fbx_link {
    uint64_t child, parent;
    size_t order;
    fr_text property; /* The map that a texture is of a material. Other links to properties are left out. */
} fbx_link;

/* Objects are sorted by id, and links by parent and then as in the file. */
typedef struct fbx_records {
    fbx_object *objects;
    fbx_link *links;
    size_t object_count, link_count;
} fbx_records;

/* The objects of one kind that are linked to a parent, in the file's order. */
typedef struct fbx_children {
    const fbx_records *records;
    uint64_t parent;
    const char *kind;
    size_t next;
} fbx_children;

/* It borrows the bytes. False if there is no memory. Freeing is needed either way. */
bool fbx_records_read(const char *bytes, size_t size, fbx_records *out);
void fbx_records_free(fbx_records *records);

fbx_children fbx_children_of(const fbx_records *records, uint64_t parent, const char *kind);

/* NULL after the last. */
fbx_object *fbx_children_next(fbx_children *children);

bool fbx_text_is(fr_text text, const char *word);

#endif
