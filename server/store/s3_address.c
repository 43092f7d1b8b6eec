#include "store/s3_address.h"

#include <curl/curl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"

static bool consists_of(const char *text, const char *characters)
{
    return text[strspn(text, characters)] == '\0';
}

/* As in BUCKET.s3.example.com. */
static bool may_name_bucket(const char *host)
{
    return strchr(host, '.') != strrchr(host, '.') && !consists_of(host, "0123456789.") && strncmp(host, "s3.", 3) != 0;
}

/* Paths are limited to what needs no escape, since versions of libcurl differ in how they sign the rest. */
static const char *fault_of_parts(const char *host, const char *path)
{
    if (!consists_of(path, NAME_CHARACTERS "./") || strstr(path, "//") || strstr(path, "/."))
        return "has a path that is not plain names of letters, digits, '-', '_' and '.'";
    return path[1] || may_name_bucket(host) ? NULL : "names no bucket";
}

static const char *fault_of_url(const char *url)
{
    if (strncmp(url, "http://", 7) != 0 && strncmp(url, "https://", 8) != 0)
        return "does not start with http:// or https://";
    if (strlen(url) >= S3_URL_SIZE)
        return "is too long";
    if (strchr(url, '@'))
        return "holds a user or a key, which belong in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY";
    if (strpbrk(url, "?#"))
        return "has a query or a fragment";
    CURLU *parsed = curl_url();
    char *host = NULL, *path = NULL;
    bool valid = parsed && !strstr(url, ":///") && !curl_url_set(parsed, CURLUPART_URL, url, CURLU_PATH_AS_IS) &&
                 !curl_url_get(parsed, CURLUPART_HOST, &host, 0) && !curl_url_get(parsed, CURLUPART_PATH, &path, 0);
    const char *fault = valid ? fault_of_parts(host, path) : "is malformed";
    curl_free(host);
    curl_free(path);
    curl_url_cleanup(parsed);
    return fault;
}

/* Leaves `out` alone if the variable is unset or empty. */
static bool read_variable(const char *name, char *out, size_t size, problem *error)
{
    const char *value = getenv(name);
    if (!value || !*value)
        return true;
    if (strlen(value) >= size)
        return problem_set(error, 500, "s3", "%s is too long. It may have %zu bytes.", name, size - 1);
    for (const char *at = value; *at; at++)
        if ((unsigned char)*at < ' ')
            return problem_set(error, 500, "s3", "%s holds a line break or another control character. Remove it.",
                               name);
    snprintf(out, size, "%s", value);
    return true;
}

bool s3_address_read(s3_address *out, const char *bucket_url, problem *error)
{
    *out = (s3_address){.region = "us-east-1"};
    const char *fault = fault_of_url(bucket_url);
    if (fault)
        return problem_set(error, 500, "s3", "The URL of --s3 %s. Write it as https://HOST[:PORT]/BUCKET[/PREFIX].",
                           fault);
    size_t size = strlen(bucket_url);
    memcpy(out->url, bucket_url, size - (bucket_url[size - 1] == '/'));
    if (!read_variable("AWS_ACCESS_KEY_ID", out->key_id, sizeof out->key_id, error) ||
        !read_variable("AWS_SECRET_ACCESS_KEY", out->secret, sizeof out->secret, error) ||
        !read_variable("AWS_SESSION_TOKEN", out->token, sizeof out->token, error) ||
        !read_variable("AWS_CA_BUNDLE", out->ca_bundle, sizeof out->ca_bundle, error) ||
        !read_variable("AWS_DEFAULT_REGION", out->region, sizeof out->region, error) ||
        !read_variable("AWS_REGION", out->region, sizeof out->region, error))
        return false;
    if (!*out->key_id || !*out->secret)
        return problem_set(error, 500, "s3", "--s3 needs keys. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.");
    if (*out->ca_bundle && access(out->ca_bundle, R_OK) != 0)
        return problem_set(error, 500, "s3", "Cannot read the file that AWS_CA_BUNDLE names: %m.");
    return consists_of(out->region, NAME_CHARACTERS) ||
           problem_set(error, 500, "s3", "Set AWS_REGION to the name of a region, such as eu-west-1.");
}
