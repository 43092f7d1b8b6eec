/* What the outcome of a transfer means, and how it is put to the user. */
#ifndef SERVER_STORE_S3_VERDICT_H
#define SERVER_STORE_S3_VERDICT_H

#include "store/s3_transfer.h"

/* For a transfer that broke off. `verify_result` is OpenSSL's finding on the certificate. */
s3_verdict s3_verdict_of_failure(CURLcode code, long verify_result, problem *error);

/* For a reply. `region` is the one that the request was signed for. */
s3_verdict s3_verdict_of_reply(const s3_request *request, long status, const char *region, problem *error);

#endif
