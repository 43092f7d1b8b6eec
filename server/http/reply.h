/* Makes responses. Those that return one give NULL if memory is short, and those that take one accept NULL. */
#ifndef SERVER_HTTP_REPLY_H
#define SERVER_HTTP_REPLY_H

#include <cjson/cJSON.h>

#include "http/request.h"

struct MHD_Response *response_with_header(struct MHD_Response *response, const char *name, const char *value);

/* The bytes must live as long as the process. */
struct MHD_Response *response_of_constant(const void *bytes, size_t size, const char *media_type);

/* Takes `json`. */
struct MHD_Response *response_of_json(cJSON *json, const char *media_type);
struct MHD_Response *response_of_problem(const problem *error);

/* Takes the blob's descriptor. */
struct MHD_Response *response_of_blob(const blob *content, uint64_t first, uint64_t count);

cJSON *problem_to_json(const problem *error);
void reply_problem(request *self, const problem *error);

/* Copies an outcome's product for a reply to take. If there is none, it answers with the problem and returns false. */
bool reply_claim_product(request *self, const outcome *result, blob *out);

/* For a precondition that fails because only results have entity tags. */
void problem_untagged(problem *error);

#endif
