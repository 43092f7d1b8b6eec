#include "http.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#include "bytes.h"
#include "console.h"

#define FIRST_DELAY_SECONDS 0.25
#define LONGEST_DELAY_SECONDS 15.0
#define SIGNAL_GRACE_SECONDS 3.0

enum {
    CONNECT_SECONDS = 5,
    SILENCE_SECONDS = 900, /* An upload is answered only once a worker has read the mesh. */
    MOST_RECONNECTIONS = 5,
    MOST_REPLY_BYTES = 64 << 20,
};

typedef struct transfer {
    http_client *client;
    const http_request *request;
    bytes body;
    double give_up_at; /* Set once a signal has come. */
    char cause[CURL_ERROR_SIZE];
} transfer;

http_client http_open(const task_settings *settings)
{
    return (http_client){.settings = settings, .curl = must(curl_easy_init())};
}

void http_close(http_client *self)
{
    curl_easy_cleanup(self->curl);
}

void http_pause(double seconds)
{
    for (double end = clock_seconds() + seconds; clock_seconds() < end && !interrupted();)
        nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
}

static long status_of(CURL *curl)
{
    long status = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    return status;
}

static size_t receive(char *data, size_t one, size_t size, void *user)
{
    (void)one;
    transfer *self = user;
    if (self->request->download && status_of(self->client->curl) == 200)
        return output_write(self->request->download, data, size) ? size : 0;
    bytes_append(&self->body, data, size);
    return self->body.size <= MOST_REPLY_BYTES ? size : 0;
}

static int watch(void *user, curl_off_t to_receive, curl_off_t received, curl_off_t to_send, curl_off_t sent)
{
    transfer *self = user;
    bool draws = !self->client->settings->in_build;
    if (draws && self->request->upload && to_send)
        console_progress("sending", (double)sent / (double)to_send);
    if (draws && self->request->download && to_receive)
        console_progress("receiving", (double)received / (double)to_receive);
    if (!interrupted())
        return 0;
    if (self->give_up_at == 0)
        self->give_up_at = clock_seconds() + SIGNAL_GRACE_SECONDS;
    return !self->request->outlasts_signal || clock_seconds() > self->give_up_at;
}

static void add_part(curl_mime *form, const char *name, const char *file_name, const char *data, size_t size)
{
    curl_mimepart *part = must(curl_mime_addpart(form));
    if (curl_mime_name(part, name) || curl_mime_filename(part, file_name) || curl_mime_data(part, data, size))
        must(NULL);
}

/* The members of `json`, if there is one, take the mesh's place. */
static curl_mime *make_form(CURL *curl, const source *upload, const char *json)
{
    curl_mime *form = must(curl_mime_init(curl));
    for (size_t i = json ? 1 : 0; i < upload->count; i++)
        add_part(form, i ? "file" : "mesh", i ? upload->files[i].name : "mesh", upload->files[i].bytes,
                 upload->files[i].size);
    cJSON *members = json ? must(cJSON_Parse(json)) : NULL;
    for (const cJSON *member = members ? members->child : NULL; member; member = member->next) {
        char *text = cJSON_IsString(member) ? must(strdup(member->valuestring)) : json_print_exactly(member);
        add_part(form, member->string, NULL, text, strlen(text));
        free(text);
    }
    cJSON_Delete(members);
    return form;
}

/* Goes by the text alone. The unspecified addresses lead to this machine too. */
static bool is_loopback_host(char *host)
{
    size_t size = strlen(host);
    if (size && (host[size - 1] == ']' || host[size - 1] == '.'))
        host[size - 1] = '\0';
    struct in6_addr six;
    if (*host == '[' && inet_pton(AF_INET6, host + 1, &six) == 1)
        return IN6_IS_ADDR_LOOPBACK(&six) || IN6_IS_ADDR_UNSPECIFIED(&six) ||
               (IN6_IS_ADDR_V4MAPPED(&six) && six.s6_addr[12] == IN_LOOPBACKNET);
    struct in_addr four;
    if (inet_pton(AF_INET, host, &four) == 1)
        return ntohl(four.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET || four.s_addr == INADDR_ANY;
    const char *dot = strrchr(host, '.');
    return strcasecmp(dot ? dot + 1 : host, "localhost") == 0;
}

/* There, compressing a result takes longer than sending it. */
static bool is_on_loopback(const char *server)
{
    CURLU *url = must(curl_url());
    char *host = NULL;
    bool local = curl_url_set(url, CURLUPART_URL, server, CURLU_GUESS_SCHEME) == CURLUE_OK &&
                 curl_url_get(url, CURLUPART_HOST, &host, 0) == CURLUE_OK && is_loopback_host(host);
    curl_free(host);
    curl_url_cleanup(url);
    return local;
}

static void set_options(transfer *self)
{
    CURL *curl = self->client->curl;
    const task_settings *settings = self->client->settings;
    size_t size = strlen(settings->server);
    while (size && settings->server[size - 1] == '/')
        size--;
    char *url = text_format("%.*s%s", (int)size, settings->server, self->request->path);
    curl_easy_reset(curl);
    curl_easy_setopt(curl, CURLOPT_URL, url);
    free(url);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, self->request->method);
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "fracture/" FR_VERSION);
    if (!is_on_loopback(settings->server))
        curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, ""); /* All that this libcurl can decode. */
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)SILENCE_SECONDS);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, self->cause);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, self);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, watch);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, self);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    if (settings->token) {
        curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
        curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, settings->token);
    }
}

static CURLcode perform(transfer *self)
{
    CURL *curl = self->client->curl;
    const http_request *request = self->request;
    set_options(self);
    struct curl_slist *headers = NULL;
    if (request->json && !request->upload) {
        headers = must(curl_slist_append(headers, "Content-Type: application/json"));
        if (self->client->settings->ignores_cache)
            headers = must(curl_slist_append(headers, "Cache-Control: no-cache"));
        curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request->json);
    }
    curl_mime *form = request->upload ? make_form(curl, request->upload, request->json) : NULL;
    if (form)
        curl_easy_setopt(curl, CURLOPT_MIMEPOST, form);
    bytes_free(&self->body);
    CURLcode code = curl_easy_perform(curl);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, NULL);
    curl_mime_free(form);
    curl_slist_free_all(headers);
    return code;
}

/* Doubles with each try, plus up to a quarter taken from the clock, so that clients do not return in step. */
static double delay_for(CURL *curl, unsigned tries)
{
    double delay = tries < 8 ? FIRST_DELAY_SECONDS * (1 << tries) : LONGEST_DELAY_SECONDS;
    if (delay > LONGEST_DELAY_SECONDS)
        delay = LONGEST_DELAY_SECONDS;
    double spread = delay / 4 * (double)((uint64_t)(clock_seconds() * 1e6) % 1000) / 1000;
    curl_off_t asked = 0;
    curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &asked);
    return ((double)asked > delay ? (double)asked : delay) + spread;
}

static CURLcode perform_patiently(transfer *self, const failure *error)
{
    http_client *client = self->client;
    double deadline = clock_seconds() + client->settings->patience_seconds;
    for (unsigned tries = 0, losses = 0;; tries++) {
        CURLcode code = perform(self);
        long status = status_of(client->curl);
        client->has_answered |= status != 0;
        /* A server that has answered may be restarting, and its jobs survive that. One that never has is not there. */
        bool may_pass =
            code == CURLE_OK ? status == 429 || status == 503 : client->has_answered && losses++ < MOST_RECONNECTIONS;
        double delay = delay_for(client->curl, tries);
        if (!may_pass || error->kind || interrupted() || clock_seconds() + delay > deadline ||
            (self->request->download && !output_restart(self->request->download)))
            return code;
        if (!client->settings->in_build)
            console_progress("waiting for the server", 0);
        http_pause(delay);
        if (interrupted())
            return CURLE_ABORTED_BY_CALLBACK;
    }
}

bool http_send(http_client *self, const http_request *request, http_reply *reply, failure *error)
{
    transfer exchange = {.client = self, .request = request};
    CURLcode code = perform_patiently(&exchange, error);
    *reply = (http_reply){status_of(self->curl), code == CURLE_OK ? cJSON_Parse(exchange.body.data) : NULL};
    bytes_free(&exchange.body);
    if (code == CURLE_OK)
        return true;
    if (interrupted())
        return fail_interrupted(error);
    if (error->kind)
        return false;
    return fail(error, FAULT_SERVER, "Cannot reach the server at %s: %s.", self->settings->server,
                *exchange.cause ? exchange.cause : curl_easy_strerror(code));
}
