/* Bytes that grow. A zeroed buffer is empty; once anything is appended, a terminator follows the bytes. */
#ifndef SERVER_BASE_BUFFER_H
#define SERVER_BASE_BUFFER_H

#include "fracture.h"

typedef struct buffer {
    char *bytes;
    size_t size, capacity;
} buffer;

/* Afterwards the buffer can grow by `size` bytes without moving. */
bool buffer_reserve(buffer *self, size_t size);

/* Lengthens the buffer and returns the new, unset bytes, or NULL if memory is short. */
char *buffer_extend(buffer *self, size_t size);
bool buffer_append(buffer *self, const void *bytes, size_t size);
void buffer_drop_front(buffer *self, size_t size);
void buffer_free(buffer *self);

/* A sink that appends to the buffer. */
fr_sink buffer_sink(buffer *self);

#endif
