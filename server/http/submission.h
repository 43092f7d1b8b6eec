/* Turns a request into an order, whether it is spelled as a form, as a raw file with a query, or as JSON. */
#ifndef SERVER_HTTP_SUBMISSION_H
#define SERVER_HTTP_SUBMISSION_H

#include "http/request.h"

typedef enum submission_purpose {
    SUBMIT_FOR_RESULT,
    SUBMIT_FOR_JOB,
    SUBMIT_FOR_STORAGE, /* A mesh alone, without parameters. */
} submission_purpose;

/* Takes the request's body and gives a sealed order. The caller frees `out` even after a failure. */
bool submission_read(request *asked, submission_purpose purpose, order *out, problem *error);

#endif
