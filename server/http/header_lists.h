/* The headers of a request whose values are lists. Several lines of one name are one list (RFC 9110, section 5.3). */
#ifndef SERVER_HTTP_HEADER_LISTS_H
#define SERVER_HTTP_HEADER_LISTS_H

#include "http/request.h"

/* Finds the first `item` or `item=value`. */
bool request_list_find(const request *self, const char *name, const char *item, span *value);

media_weight request_accepted_type(const request *self, const char *media_type);
accepted_codings request_accepted_codings(const request *self);

/* Whether Content-Encoding names anything but `identity`. */
bool request_body_is_coded(const request *self);

/* Whether If-Match is absent or covers the quoted tag. Only `*` covers "", which stands for a reply without a tag. */
bool request_admits_tag(const request *self, const char *tag);

/* Whether If-None-Match covers it. */
bool request_holds_tag(const request *self, const char *tag);

#endif
