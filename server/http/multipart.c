#include "http/multipart.h"

#include <microhttpd.h>
#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "http/headers.h"

enum {
    MOST_BOUNDARY_BYTES = 200,
    MOST_HEADER_BYTES = 8192,
    MOST_PARTS = 4096,
    JOINT_BYTES = 1024,
};

static bool malformed(problem *error, const char *reason)
{
    return problem_set(error, 400, "bad_multipart", "The multipart body is malformed: %s.", reason);
}

static void skip(span *input, size_t size)
{
    *input = (span){input->text + size, input->size - size};
}

static const char *search(span input, const char *text)
{
    return memmem(input.text, input.size, text, strlen(text));
}

bool multipart_start(multipart *self, const char *content_type, problem *error)
{
    span boundary;
    if (!header_find(span_of(content_type), ';', "boundary", &boundary) || !boundary.size ||
        boundary.size > MOST_BOUNDARY_BYTES)
        return malformed(error, "Content-Type has no usable boundary. Let the HTTP client write that header");
    /* A line break before the body makes the first boundary look like all the others. */
    return (buffer_append(&self->delimiter, "\r\n--", 4) &&
            buffer_append(&self->delimiter, boundary.text, boundary.size) &&
            buffer_append(&self->pending, "\r\n", 2)) ||
           problem_out_of_memory(error);
}

/* Each of the readers below takes what it can from `input`, and takes nothing if it needs more. */

static bool read_content(multipart *self, span *input, problem *error)
{
    const char *end = search(*input, self->delimiter.bytes);
    size_t undecided = input->size < self->delimiter.size ? input->size : self->delimiter.size - 1;
    size_t size = end ? (size_t)(end - input->text) : input->size - undecided;
    if (self->state == MULTIPART_CONTENT &&
        !buffer_append(&self->parts[self->part_count - 1].content, input->text, size))
        return problem_out_of_memory(error);
    skip(input, end ? size + self->delimiter.size : size);
    if (end)
        self->state = MULTIPART_AFTER_BOUNDARY;
    return true;
}

static bool read_boundary_end(multipart *self, span *input, problem *error)
{
    if (input->size < 2)
        return true;
    if (input->text[0] == ' ' || input->text[0] == '\t')
        skip(input, 1);
    else if (memcmp(input->text, "--", 2) == 0)
        self->state = MULTIPART_EPILOGUE;
    else if (memcmp(input->text, "\r\n", 2) == 0)
        self->state = MULTIPART_HEADERS; /* The line break stays, as half of the end of an empty list of headers. */
    else
        return malformed(error, "a boundary is followed by neither a line break nor two dashes");
    return true;
}

static span find_disposition(span headers)
{
    while (headers.size) {
        const char *end = search(headers, "\r\n");
        span line = {headers.text, end ? (size_t)(end - headers.text) : headers.size};
        skip(&headers, end ? line.size + 2 : line.size);
        if (span_is(span_take(&line, ':'), "Content-Disposition"))
            return line;
    }
    return headers;
}

/* RFC 8187: UTF-8'language'escaped. Leaves the escaped text in `value`. */
static bool find_extended_name(span disposition, span *value)
{
    if (!header_find(disposition, ';', "filename*", value) || !span_is(span_take(value, '\''), "UTF-8"))
        return false;
    span_take(value, '\'');
    return value->size > 0;
}

/* RFC 2047, as .NET writes it: =?utf-8?B?base64?=. Any other name stays as it is. */
static void decode_word(char *name)
{
    static const char opening[] = "=?utf-8?B?";
    size_t size = strlen(name), start = strlen(opening);
    if (size < start + 2 || strncasecmp(name, opening, start) != 0 || strcmp(name + size - 2, "?=") != 0)
        return;
    unsigned char decoded[MOST_HEADER_BYTES];
    int length = EVP_DecodeBlock(decoded, (const unsigned char *)name + start, (int)(size - start - 2));
    if (length <= 0)
        return;
    memcpy(name, decoded, (size_t)length); /* Padding has become zero bytes. */
    name[length] = '\0';
}

/* Escapes in a plain `filename` stay, since they may be part of the name. The library matches it either way. */
static bool read_file_name(form_part *part, span disposition, problem *error)
{
    span name;
    bool is_extended = find_extended_name(disposition, &name);
    if (!is_extended && !header_find(disposition, ';', "filename", &name))
        return true;
    part->file_name = strndup(name.text, name.size);
    if (!part->file_name)
        return problem_out_of_memory(error);
    if (!is_extended) {
        decode_word(part->file_name);
        return true;
    }
    size_t size = MHD_http_unescape(part->file_name);
    return size == strlen(part->file_name) || malformed(error, "a file name holds a zero byte");
}

static bool add_part(multipart *self, span disposition, problem *error)
{
    span name;
    if (memchr(disposition.text, '\0', disposition.size) || !header_find(disposition, ';', "name", &name))
        return malformed(error, "a part has no Content-Disposition with a name");
    if (self->part_count == MOST_PARTS)
        return problem_set(error, 413, "too_many_parts", "A form may have at most %d parts.", MOST_PARTS);
    form_part *parts = reallocarray(self->parts, self->part_count + 1, sizeof *parts);
    if (!parts)
        return problem_out_of_memory(error);
    self->parts = parts;
    form_part *part = &parts[self->part_count++];
    *part = (form_part){.name = strndup(name.text, name.size)};
    return part->name ? read_file_name(part, disposition, error) : problem_out_of_memory(error);
}

static bool read_headers(multipart *self, span *input, problem *error)
{
    span allowed = {input->text, input->size < MOST_HEADER_BYTES ? input->size : MOST_HEADER_BYTES};
    const char *end = search(allowed, "\r\n\r\n");
    if (!end)
        return allowed.size < MOST_HEADER_BYTES || malformed(error, "the headers of a part are too long");
    span headers = {input->text, (size_t)(end - input->text)};
    skip(input, headers.size + 4);
    self->state = MULTIPART_CONTENT;
    return add_part(self, find_disposition(headers), error);
}

static bool read_some(multipart *self, span *input, problem *error)
{
    switch (self->state) {
    case MULTIPART_PREAMBLE:
    case MULTIPART_CONTENT:
        return read_content(self, input, error);
    case MULTIPART_AFTER_BOUNDARY:
        return read_boundary_end(self, input, error);
    case MULTIPART_HEADERS:
        return read_headers(self, input, error);
    case MULTIPART_EPILOGUE:
        skip(input, input->size);
    }
    return true;
}

/* Leaves in `input` what cannot be read yet. */
static bool read_all(multipart *self, span *input, problem *error)
{
    for (bool moved = true; moved;) {
        size_t size_before = input->size;
        multipart_state state_before = self->state;
        if (!read_some(self, input, error))
            return false;
        moved = input->size != size_before || self->state != state_before;
    }
    return true;
}

/* What is pending is read with the start of the new bytes, and the rest of those from where they lie. */
bool multipart_feed(multipart *self, const char *bytes, size_t size, problem *error)
{
    buffer *pending = &self->pending;
    span input = {bytes, size};
    while (pending->size && input.size) {
        size_t added = input.size < JOINT_BYTES ? input.size : JOINT_BYTES;
        if (!buffer_append(pending, input.text, added))
            return problem_out_of_memory(error);
        span joint = {pending->bytes, pending->size};
        if (!read_all(self, &joint, error))
            return false;
        size_t returned = joint.size <= added ? joint.size : 0;
        buffer_drop_front(pending, pending->size - joint.size + returned);
        skip(&input, added - returned);
    }
    return read_all(self, &input, error) &&
           (buffer_append(pending, input.text, input.size) || problem_out_of_memory(error));
}

bool multipart_finish(const multipart *self, problem *error)
{
    if (self->state == MULTIPART_PREAMBLE)
        return malformed(error, "the boundary that Content-Type names does not occur in it");
    return self->state == MULTIPART_EPILOGUE || malformed(error, "it ends before its closing boundary");
}

void multipart_free(multipart *self)
{
    for (size_t i = 0; i < self->part_count; i++) {
        free(self->parts[i].name);
        free(self->parts[i].file_name);
        buffer_free(&self->parts[i].content);
    }
    free(self->parts);
    buffer_free(&self->delimiter);
    buffer_free(&self->pending);
    *self = (multipart){0};
}
