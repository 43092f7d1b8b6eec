#include "store/s3_verdict.h"

#include <openssl/x509.h>
#include <stdio.h>
#include <string.h>

#define LATER "Try again later."
#define TOO_LARGE "Raise the limit on a request's size, in the store or the proxy before it, or ask for less."
#define UNSUPPORTED "The store, or a proxy before it, does not take such a request."
#define CHECK_SETTINGS "Check --s3, AWS_REGION, the keys and their permissions."

/* The first rule that has the reply's code or its status holds. */
static const struct rule {
    const char *code;
    long status;
    s3_verdict verdict;
    const char *cure;
} RULES[] = {
    {"RequestTimeout", 408, S3_TRANSIENT, LATER},
    {"SlowDown", 429, S3_TRANSIENT, LATER},
    {"OperationAborted", 0, S3_TRANSIENT, LATER},
    {"ConditionalRequestConflict", 0, S3_TRANSIENT, LATER},
    {"IncompleteBody", 0, S3_TRANSIENT, LATER},
    {"BadDigest", 0, S3_TRANSIENT, LATER},
    {"XAmzContentSHA256Mismatch", 0, S3_TRANSIENT, LATER},
    {"EntityTooLarge", 413, S3_PERMANENT, TOO_LARGE},
    {"EntityTooSmall", 411, S3_PERMANENT, UNSUPPORTED},
    {"MethodNotAllowed", 405, S3_PERMANENT, UNSUPPORTED},
    {"NotImplemented", 501, S3_PERMANENT, UNSUPPORTED},
    {"KeyTooLongError", 414, S3_PERMANENT, "Shorten the prefix in --s3."},
    {"InvalidObjectState", 0, S3_PERMANENT, "The object is archived. Restore it or delete it."},
    {"NoSuchUpload", 0, S3_ABSENT, LATER},
    {"NoSuchBucket", 0, S3_DENIED, "Create the bucket, or correct --s3."},
    {"RequestTimeTooSkewed", 0, S3_DENIED, "Set this machine's clock."},
    {"ExpiredToken", 0, S3_DENIED, "Restart the daemon with new keys."},
    {"QuotaExceeded", 507, S3_DENIED, "Make room in the bucket."},
};

static struct rule rule_for(long status, const char *code)
{
    for (size_t i = 0; i < sizeof RULES / sizeof *RULES; i++)
        if (strcmp(code, RULES[i].code) == 0 || status == RULES[i].status)
            return RULES[i];
    /* S3 may send its 200 before the work is done, and an error in the body after it. */
    if (status >= 500 || status < 300)
        return (struct rule){.verdict = S3_TRANSIENT, .cure = LATER};
    return (struct rule){.verdict = S3_DENIED, .cure = CHECK_SETTINGS};
}

s3_verdict s3_verdict_of_failure(CURLcode code, long verify_result, problem *error)
{
    if (code == CURLE_PEER_FAILED_VERIFICATION) {
        problem_set(error, 503, "storage_unavailable",
                    "The bucket's certificate is not trusted: %s. Check --s3, or name its authority in AWS_CA_BUNDLE.",
                    verify_result > X509_V_ERR_UNSPECIFIED ? X509_verify_cert_error_string(verify_result)
                                                           : "it is for another host");
        return S3_DENIED;
    }
    if (code == CURLE_SSL_CACERT_BADFILE) {
        problem_set(error, 503, "storage_unavailable",
                    "Cannot load the certificate authorities. Set AWS_CA_BUNDLE to a file of PEM certificates.");
        return S3_DENIED;
    }
    problem_set(error, 503, "storage_unavailable", "Cannot reach the bucket: %s. " LATER,
                code == CURLE_ABORTED_BY_CALLBACK ? "It has stalled" : curl_easy_strerror(code));
    return S3_TRANSIENT;
}

static bool is_success(const s3_request *request, long status)
{
    const char *document = request->reply.document;
    return (status == 200 || (status > 200 && status < 300 && request->method != S3_GET)) &&
           !strstr(document, "<Error>") && (!request->expected || strstr(document, request->expected));
}

/* Of an error's body only the code and the region are passed on, since the rest may quote the key's id or the token. */
s3_verdict s3_verdict_of_reply(const s3_request *request, long status, const char *region, problem *error)
{
    if (is_success(request, status))
        return S3_DONE;
    const s3_reply *reply = &request->reply;
    char code[48] = "", home[sizeof reply->region] = "";
    const char *element = strstr(reply->document, "<Code>");
    if (element)
        sscanf(element, "<Code>%47[A-Za-z0-9]", code);
    if (status == 404 && (request->method == S3_HEAD || (request->method == S3_GET && strcmp(code, "NoSuchKey") == 0)))
        return S3_ABSENT;
    element = strstr(reply->document, "<Region>");
    sscanf(element ? element + strlen("<Region>") : reply->region, "%63[A-Za-z0-9_-]", home);

    struct rule rule = rule_for(status, code);
    char cure[192];
    bool is_redirect = status >= 300 && status < 400;
    if (*home && (is_redirect || (status == 400 && rule.verdict == S3_DENIED && strcmp(home, region) != 0))) {
        snprintf(cure, sizeof cure, "It is in the region %s. Name that in AWS_REGION and in the host of --s3.", home);
        rule.cure = cure;
    }
    bool permanent = rule.verdict == S3_PERMANENT;
    problem_set(error, permanent ? 500 : 503, permanent ? "storage_failed" : "storage_unavailable",
                "The bucket answers %ld%s%s. %s", status, *code ? " " : "", code, rule.cure);
    return rule.verdict;
}
