#include "store/bundle.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "store/blob_file.h"

/* In the blob, each file is this header, its name and its bytes. */
typedef struct file_header {
    uint64_t name_size, size;
} file_header;

bool bundle_add(bundle *self, const char *name, buffer *content, problem *error)
{
    fr_file *files = reallocarray(self->files, self->count + 1, sizeof *files);
    if (!files)
        return problem_out_of_memory(error);
    self->files = files;
    char *own_name = buffer_extend(content, 0) ? strdup(name) : NULL;
    if (!own_name)
        return problem_out_of_memory(error);
    files[self->count++] = (fr_file){own_name, content->bytes, content->size};
    *content = (buffer){0};
    return true;
}

void bundle_free(bundle *self)
{
    for (size_t i = 0; i < self->count; i++) {
        free((void *)self->files[i].name);
        free((void *)self->files[i].bytes);
    }
    free(self->files);
    *self = (bundle){0};
}

static bool open_bundle(blob_store *store, const char *hash, blob *out, problem *error)
{
    blob_lookup found = store->open(store, BLOB_MESH, hash, out, error);
    if (found == BLOB_ABSENT)
        problem_unknown_mesh(error, hash);
    return found == BLOB_FOUND;
}

bool bundle_require(blob_store *store, const char *hash, problem *error)
{
    blob stored;
    if (!open_bundle(store, hash, &stored, error))
        return false;
    close(stored.fd);
    return true;
}

bool bundle_save(const bundle *self, blob_store *store, const char *hash, problem *error)
{
    problem absent;
    if (bundle_require(store, hash, &absent))
        return true;
    blob_writer *writer = store->create(store, BLOB_MESH, hash, "application/octet-stream", error);
    if (!writer)
        return false;
    for (const fr_file *file = self->files; file < self->files + self->count; file++) {
        file_header header = {strlen(file->name), file->size};
        if (!store->append(writer, &header, sizeof header, error) ||
            !store->append(writer, file->name, header.name_size, error) ||
            !store->append(writer, file->bytes, file->size, error)) {
            store->discard(writer);
            return false;
        }
    }
    blob stored;
    if (!store->commit(writer, NULL, &stored, error))
        return false;
    close(stored.fd);
    return true;
}

static bool read_next(const blob *stored, uint64_t *offset, uint64_t size, buffer *out, problem *error)
{
    if (size > stored->size - *offset) {
        problem_set(error, 503, "storage_unavailable", "The stored mesh is damaged: a file in it runs past its end.");
        return false;
    }
    bool read = blob_read(stored, *offset, size, out, error);
    *offset += size;
    return read;
}

static bool load_file(bundle *self, const blob *stored, uint64_t *offset, problem *error)
{
    buffer header = {0}, name = {0}, content = {0};
    bool loaded = read_next(stored, offset, sizeof(file_header), &header, error);
    const file_header *sizes = (const file_header *)header.bytes;
    loaded = loaded && read_next(stored, offset, sizes->name_size, &name, error) &&
             read_next(stored, offset, sizes->size, &content, error) && bundle_add(self, name.bytes, &content, error);
    buffer_free(&header);
    buffer_free(&name);
    buffer_free(&content);
    return loaded;
}

bool bundle_load(bundle *self, blob_store *store, const char *hash, problem *error)
{
    blob stored;
    if (!open_bundle(store, hash, &stored, error))
        return false;
    bool loaded = true;
    for (uint64_t offset = 0; loaded && offset < stored.size;)
        loaded = load_file(self, &stored, &offset, error);
    close(stored.fd);
    return loaded;
}
