/* Bytes that a test builds up or collects from a sink. */
#ifndef TEST_SUPPORT_BUFFER_H
#define TEST_SUPPORT_BUFFER_H

#include "fracture.h"

/* Empty when zeroed. Once anything is added, a terminator follows the bytes. */
typedef struct test_buffer {
    char *bytes;
    size_t size, capacity;
} test_buffer;

void test_buffer_add(test_buffer *buffer, const void *bytes, size_t size);
void test_buffer_print(test_buffer *buffer, const char *format, ...) __attribute__((format(printf, 2, 3)));
test_buffer test_buffer_read(const char *path);
fr_sink test_buffer_sink(test_buffer *buffer);
bool test_buffer_equal(const test_buffer *a, const test_buffer *b);
void test_buffer_free(test_buffer *buffer);

/* realloc for arrays of the tests' own. It never returns NULL. */
void *test_resize(void *items, size_t count, size_t size) __attribute__((returns_nonnull));

#endif
