#include "support/buffer.h"

#include <check.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *test_resize(void *items, size_t count, size_t size)
{
    void *resized = reallocarray(items, count ? count : 1, size);
    if (!resized)
        abort();
    return resized;
}

void test_buffer_add(test_buffer *buffer, const void *bytes, size_t size)
{
    if (buffer->size + size >= buffer->capacity) {
        buffer->capacity = 2 * (buffer->size + size) + 1;
        buffer->bytes = test_resize(buffer->bytes, buffer->capacity, 1);
    }
    if (size)
        memcpy(buffer->bytes + buffer->size, bytes, size);
    buffer->size += size;
    buffer->bytes[buffer->size] = '\0';
}

void test_buffer_print(test_buffer *buffer, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        abort();
    test_buffer_add(buffer, text, (size_t)length);
    free(text);
}

static bool collect(void *buffer, const void *bytes, size_t size)
{
    test_buffer_add(buffer, bytes, size);
    return true;
}

fr_sink test_buffer_sink(test_buffer *buffer)
{
    return (fr_sink){collect, buffer};
}

bool test_buffer_equal(const test_buffer *a, const test_buffer *b)
{
    return a->size == b->size && (a->size == 0 || memcmp(a->bytes, b->bytes, a->size) == 0);
}

void test_buffer_free(test_buffer *buffer)
{
    free(buffer->bytes);
    *buffer = (test_buffer){0};
}

test_buffer test_buffer_read(const char *path)
{
    char block[4096];
    FILE *file = fopen(path, "rb");
    ck_assert_msg(file, "%s is missing.", path);
    test_buffer content = {0};
    for (size_t size; (size = fread(block, 1, sizeof block, file));)
        test_buffer_add(&content, block, size);
    ck_assert_int_eq(fclose(file), 0);
    return content;
}
