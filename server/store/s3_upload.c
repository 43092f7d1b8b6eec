#include "store/s3_upload.h"

#include <stdio.h>
#include <string.h>

#include "store/blob_file.h"

#define PART_BYTES (UINT64_C(16) << 20)
#define MOST_PARTS 10000
#define CHUNK_BYTES (UINT64_C(256) << 10)

typedef struct upload {
    const s3_object *object;
    s3_client *client;
    const blob *content;
    uint64_t size;
    s3_metadata label;
    char id_query[S3_QUERY_SIZE - 32]; /* Leaves room for a part's number. */
    buffer part_list;
} upload;

static bool describe_span(const blob *content, uint64_t offset, uint64_t size, s3_body *out, problem *error)
{
    *out = (s3_body){.fd = content->fd, .offset = content->start + offset, .size = size};
    EVP_MD_CTX *digest = hash_start();
    buffer chunk = {0};
    bool going = digest || problem_out_of_memory(error);
    for (uint64_t at = 0; going && at < size; at += CHUNK_BYTES) {
        chunk.size = 0;
        going = blob_read(content, offset + at, size - at < CHUNK_BYTES ? size - at : CHUNK_BYTES, &chunk, error) &&
                (EVP_DigestUpdate(digest, chunk.bytes, chunk.size) || problem_out_of_memory(error));
    }
    going = going && hash_finish(digest, out->hash, error);
    buffer_free(&chunk);
    EVP_MD_CTX_free(digest);
    return going;
}

static bool send_request(const upload *self, s3_request *request, problem *error)
{
    request->name = self->object->name;
    return s3_client_send(self->client, request, error) == BLOB_FOUND;
}

/* ---- In parts ---- */

static bool begin_parts(upload *self, problem *error)
{
    s3_request request = {.method = S3_POST, .query = "uploads=", .label = &self->label, .expected = "</UploadId>"};
    if (!send_request(self, &request, error))
        return false;
    char id[1025] = "";
    const char *element = strstr(request.reply.document, "<UploadId>");
    if (!element || sscanf(element, "<UploadId>%1024[^<]", id) != 1)
        return problem_set(error, 500, "storage_failed", "The bucket gives a multipart upload no id. Check --s3.");
    char *escaped = curl_easy_escape(NULL, id, 0);
    if (!escaped)
        return problem_out_of_memory(error);
    snprintf(self->id_query, sizeof self->id_query, "uploadId=%s", escaped);
    curl_free(escaped);
    return true;
}

static bool add_to_list(upload *self, const char *text, problem *error)
{
    return buffer_append(&self->part_list, text, strlen(text)) || problem_out_of_memory(error);
}

static bool send_part(upload *self, unsigned number, uint64_t offset, uint64_t size, problem *error)
{
    char query[S3_QUERY_SIZE], entry[256];
    snprintf(query, sizeof query, "partNumber=%u&%s", number, self->id_query);
    s3_request request = {.method = S3_PUT, .query = query};
    if (!describe_span(self->content, offset, size, &request.body, error) || !send_request(self, &request, error))
        return false;
    const char *etag = request.reply.etag;
    if (!*etag || strpbrk(etag, "<&"))
        return problem_set(error, 500, "storage_failed", "The bucket gives a part no usable ETag. Check any proxy.");
    snprintf(entry, sizeof entry, "<Part><PartNumber>%u</PartNumber><ETag>%s</ETag></Part>", number, etag);
    return add_to_list(self, entry, error);
}

static bool send_parts(upload *self, problem *error)
{
    uint64_t part = self->size / MOST_PARTS < PART_BYTES ? PART_BYTES : self->size / MOST_PARTS + 1;
    bool going =
        add_to_list(self, "<CompleteMultipartUpload xmlns=\"http://s3.amazonaws.com/doc/2006-03-01/\">", error);
    for (uint64_t at = 0; going && at < self->size; at += part)
        going = send_part(self, (unsigned)(at / part) + 1, at, self->size - at < part ? self->size - at : part, error);
    return going && add_to_list(self, "</CompleteMultipartUpload>", error);
}

/* If the reply to a completion is lost, the next attempt finds no such upload, though the object is there. */
static bool join_parts(const upload *self, problem *error)
{
    s3_request request = {.method = S3_POST,
                          .query = self->id_query,
                          .body = {.bytes = self->part_list.bytes, .size = self->part_list.size},
                          .joined_bytes = self->size,
                          .expected = "<CompleteMultipartUploadResult"};
    problem failure, ignored;
    if (hash_text(request.body.bytes, request.body.hash, &failure) && send_request(self, &request, &failure))
        return true;
    s3_request check = {.method = S3_HEAD};
    if (strstr(request.reply.document, "<Code>NoSuchUpload<") && send_request(self, &check, &ignored) &&
        strcmp(check.reply.label.seal, self->label.seal) == 0)
        return true;
    *error = failure;
    return false;
}

static bool upload_in_parts(upload *self, problem *error)
{
    if (!begin_parts(self, error))
        return false;
    bool stored = send_parts(self, error) && join_parts(self, error);
    problem ignored;
    if (!stored)
        send_request(self, &(s3_request){.method = S3_DELETE, .query = self->id_query, .cleans_up = true}, &ignored);
    buffer_free(&self->part_list);
    return stored;
}

/* ---- Whole objects ---- */

bool s3_upload(const s3_object *object, s3_client *client, const blob *content, problem *error)
{
    if (content->note_size > S3_MOST_NOTE_BYTES)
        return problem_set(error, 507, "disk_full",
                           "The bucket takes a report of at most 256 MiB. Ask for fewer fragments.");
    upload self = {object, client, content, content->size + content->note_size, .label.note_size = content->note_size};
    memcpy(self.label.media_type, content->media_type, sizeof self.label.media_type);
    s3_request request = {.method = S3_PUT, .label = &self.label};
    if (!describe_span(content, 0, self.size, &request.body, error) ||
        !s3_object_seal(object, &self.label, request.body.hash, self.label.seal, error))
        return false;
    return self.size > PART_BYTES ? upload_in_parts(&self, error) : send_request(&self, &request, error);
}

bool s3_upload_if_missing(const s3_object *object, s3_client *client, const blob *content, problem *error)
{
    s3_request request = {.method = S3_HEAD, .name = object->name};
    blob_lookup found = s3_client_send(client, &request, error);
    if (found == BLOB_FAILED)
        return false;
    const s3_reply *reply = &request.reply;
    /* Notes may differ between two makings of one blob. The content does not. */
    bool plausible = found == BLOB_FOUND && *reply->label.seal && reply->label.note_size != S3_UNKNOWN_SIZE &&
                     (reply->size == S3_UNKNOWN_SIZE || reply->size - reply->label.note_size == content->size);
    return plausible || s3_upload(object, client, content, error);
}
