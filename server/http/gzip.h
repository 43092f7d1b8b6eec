/* Compresses a JSON result while it is sent, a block at a time, on the errand threads. */
#ifndef SERVER_HTTP_GZIP_H
#define SERVER_HTTP_GZIP_H

#include "http/request.h"

bool gzip_suits(const blob *content);

/* Whether the client accepts gzip and wants all of the content. */
bool gzip_is_wanted(const request *asked);

/* Takes the blob's descriptor. NULL means that memory is short. */
struct MHD_Response *gzip_response(request *asked, const blob *content);

#endif
