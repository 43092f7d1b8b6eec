#include "base/buffer.h"

#include <stdlib.h>
#include <string.h>

#include "base/machine.h"

bool buffer_reserve(buffer *self, size_t size)
{
    if (size > SIZE_MAX / 4 - self->size)
        return false;
    size_t needed = self->size + size + 1;
    if (needed > self->capacity) {
        size_t capacity = needed > 2 * self->capacity ? needed : 2 * self->capacity;
        char *bytes = realloc(self->bytes, capacity);
        if (!bytes)
            return false;
        machine_prefer_huge_pages(bytes, capacity);
        self->bytes = bytes;
        self->capacity = capacity;
    }
    return true;
}

char *buffer_extend(buffer *self, size_t size)
{
    if (!buffer_reserve(self, size))
        return NULL;
    char *added = self->bytes + self->size;
    self->size += size;
    self->bytes[self->size] = '\0';
    return added;
}

bool buffer_append(buffer *self, const void *bytes, size_t size)
{
    char *added = buffer_extend(self, size);
    if (added && size)
        memcpy(added, bytes, size);
    return added != NULL;
}

void buffer_drop_front(buffer *self, size_t size)
{
    if (!size)
        return;
    self->size -= size;
    memmove(self->bytes, self->bytes + size, self->size + 1);
}

void buffer_free(buffer *self)
{
    free(self->bytes);
    *self = (buffer){0};
}

static bool append_to(void *user, const void *bytes, size_t size)
{
    return buffer_append(user, bytes, size);
}

fr_sink buffer_sink(buffer *self)
{
    return (fr_sink){append_to, self};
}
