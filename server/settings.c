#include "settings.h"

#include <ctype.h>
#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/machine.h"
#include "http/headers.h"

#define MOST_WORKERS 1024
#define MOST_SECONDS 1e9

typedef struct value_type {
    bool (*parse)(const char *text, void *out);
    const char *expected;
} value_type;

typedef struct setting {
    const char *name;
    const char *placeholder; /* NULL for a switch. */
    const value_type *type;
    size_t offset;
    const char *fallback; /* NULL if the help says how the default is found. */
    const char *help;
} setting;

static bool parse_text(const char *text, void *out)
{
    *(const char **)out = text;
    return *text != '\0';
}

/* Returns what follows the digits, or NULL unless they are a positive number. */
static const char *parse_digits(const char *text, uint64_t *out)
{
    char *rest;
    errno = 0;
    *out = strtoull(text, &rest, 10);
    return isdigit((unsigned char)*text) && errno == 0 && *out > 0 ? rest : NULL;
}

static bool parse_count(const char *text, void *out)
{
    const char *rest = parse_digits(text, out);
    return rest && !*rest && *(uint64_t *)out <= INT32_MAX;
}

static bool parse_workers(const char *text, void *out)
{
    return parse_count(text, out) && *(uint64_t *)out <= MOST_WORKERS;
}

static bool parse_size(const char *text, void *out)
{
    static const char units[] = "KMGT";
    uint64_t *size = out;
    const char *rest = parse_digits(text, size);
    if (!rest || !*rest)
        return rest != NULL;
    const char *unit = strchr(units, toupper((unsigned char)*rest));
    return unit && !rest[1] && !__builtin_mul_overflow(*size, UINT64_C(1) << (10 * (unit - units + 1)), size);
}

static bool parse_size_or_zero(const char *text, void *out)
{
    *(uint64_t *)out = 0;
    return !strcmp(text, "0") || parse_size(text, out);
}

static bool parse_seconds(const char *text, void *out)
{
    char *rest;
    double seconds = strtod(text, &rest);
    *(double *)out = seconds;
    return !*rest && seconds > 0 && seconds <= MOST_SECONDS;
}

static bool parse_lease(const char *text, void *out)
{
    return parse_seconds(text, out) && *(double *)out >= 1;
}

static bool parse_role(const char *text, void *out)
{
    *(node_role *)out = !strcmp(text, "api") ? ROLE_API : !strcmp(text, "worker") ? ROLE_WORKER : ROLE_ALL;
    return *(node_role *)out != ROLE_ALL || !strcmp(text, "all");
}

static bool parse_switch(const char *text, void *out)
{
    bool on = !strcmp(text, "1") || !strcmp(text, "true");
    *(bool *)out = on;
    return on || !strcmp(text, "0") || !strcmp(text, "false");
}

/* A browser sends a scheme, a host and perhaps a port, so anything else could never match. */
static bool is_origin(span text)
{
    const char *separator = memmem(text.text, text.size, "://", 3);
    const char *end = text.text + text.size;
    if (!separator || separator == text.text || separator + 3 == end)
        return span_is(text, "*");
    for (const char *letter = separator + 3; letter < end; letter++)
        if (!isalnum((unsigned char)*letter) && !strchr("-._:[]", *letter))
            return false;
    return true;
}

static bool parse_origins(const char *text, void *out)
{
    setting_list *list = out;
    if (list->from_variable)
        *list = (setting_list){0};
    for (span rest = span_of(text); rest.size;)
        if (!is_origin(span_take(&rest, ',')))
            return false;
    if (!*text || list->count == SETTINGS_MOST_REPEATS)
        return false;
    list->values[list->count++] = text;
    return true;
}

static const value_type origins_type = {parse_origins, "up to 64 origins such as https://example.com:8443, without "
                                                       "a path or a last slash, or a lone *"};
static const value_type text_type = {parse_text, "a value"};
static const value_type count_type = {parse_count, "a whole number from 1 to 2147483647"};
static const value_type workers_type = {parse_workers, "a whole number from 1 to 1024"};
static const value_type size_type = {parse_size, "a positive size such as 4096, 64K, 512M or 10G"};
static const value_type optional_size_type = {parse_size_or_zero, "0 or a size such as 4096, 64K, 512M or 10G"};
static const value_type seconds_type = {parse_seconds, "a positive number of seconds"};
static const value_type lease_type = {parse_lease, "at least 1 second"};
static const value_type role_type = {parse_role, "all, api or worker"};
static const value_type switch_type = {parse_switch, "1, true, 0 or false"};

static const setting table[] = {
    {"listen", "HOST:PORT", &text_type, offsetof(settings, listen), "127.0.0.1:8080",
     "Where to serve. Port 0 takes a free one. Beyond loopback it needs --token-file or --no-auth."},
    {"data", "DIR", &text_type, offsetof(settings, data), NULL,
     "The folder of jobs, meshes and results. Default: $XDG_STATE_HOME/fractured."},
    {"workers", "N", &workers_type, offsetof(settings, workers), NULL,
     "Threads that compute: many jobs get one each, a lone job gets all. Default: the usable cores."},
    {"max-queue", "N", &count_type, offsetof(settings, max_queue), "1024",
     "With this many jobs waiting, new ones get 429."},
    {"max-body", "SIZE", &size_type, offsetof(settings, max_body_bytes), "512M", "Larger requests get 413."},
    {"total-body-memory", "SIZE", &size_type, offsetof(settings, total_body_bytes), NULL,
     "For all bodies that are arriving or queued; beyond it uploads get 429. Default: an eighth of the memory."},
    {"total-job-memory", "SIZE", &size_type, offsetof(settings, total_job_bytes), NULL,
     "For all running jobs; beyond it the later ones are put back. Default: half of the memory."},
    {"max-result", "SIZE", &size_type, offsetof(settings, max_result_bytes), "4G",
     "A job that writes more fails with result_too_large."},
    {"max-connections", "N", &count_type, offsetof(settings, max_connections), "4096",
     "Further clients wait to be accepted."},
    {"max-waiters", "N", &count_type, offsetof(settings, max_waiters), "2048",
     "With this many requests waiting for jobs, or half of the connections, new ones get 429."},
    {"max-wait", "SECONDS", &seconds_type, offsetof(settings, max_wait_seconds), "600",
     "A longer `wait` for a job is cut to this."},
    {"client-timeout", "SECONDS", &seconds_type, offsetof(settings, client_timeout_seconds), "30",
     "The time to send a request's headers, and the period over which --min-rate is measured."},
    {"min-rate", "SIZE", &size_type, offsetof(settings, min_rate_bytes), "4K",
     "Bytes a second below which an upload or a download is cut off."},
    {"cache-size", "SIZE", &size_type, offsetof(settings, cache_bytes), "10G",
     "Disk for meshes and results; the least recently used go first."},
    {"prepared-memory", "SIZE", &optional_size_type, offsetof(settings, prepared_bytes), "256M",
     "For keeping repaired meshes between jobs, while running jobs leave room. 0 keeps none."},
    {"job-timeout", "SECONDS", &seconds_type, offsetof(settings, job_timeout_seconds), "600",
     "A job that runs longer fails with job_timeout."},
    {"job-memory", "SIZE", &size_type, offsetof(settings, job_memory_bytes), "4G",
     "A job that needs more fails with job_memory."},
    {"job-retention", "SECONDS", &seconds_type, offsetof(settings, job_retention_seconds), "604800",
     "A job's record is removed this long after its end."},
    {"max-job-records", "N", &count_type, offsetof(settings, max_job_records), "100000",
     "Beyond this many records of ended jobs, those that ended first are removed."},
    {"token-file", "FILE", &text_type, offsetof(settings, token_file), NULL,
     "Bearer tokens, one a line. Everything under /v1 then needs one."},
    {"cors-origin", "ORIGIN", &origins_type, offsetof(settings, cors_origins), NULL,
     "Web pages that may call, such as https://example.com. Repeat it or use commas. Others get 403."},
    {"redis", "URL", &text_type, offsetof(settings, redis_url), NULL,
     "Shares jobs with other nodes through redis://[[USER][:PASSWORD]@]HOST[:PORT][/DATABASE]. It needs --s3."},
    {"s3", "URL", &text_type, offsetof(settings, s3_url), NULL,
     "Keeps meshes and results in this bucket, with keys from the AWS_* variables. --data is then a cache."},
    {"role", "ROLE", &role_type, offsetof(settings, role), "all",
     "In a cluster, whether the node takes requests (api), computes (worker) or does both (all)."},
    {"lease", "SECONDS", &lease_type, offsetof(settings, lease_seconds), "15",
     "In a cluster, a job is taken over from a worker that has been silent this long."},
    {"no-auth", NULL, &switch_type, offsetof(settings, no_auth), NULL,
     "Allows listening beyond loopback without tokens, so that anyone who reaches the port can use the service."},
    {"check", NULL, &switch_type, offsetof(settings, check), NULL,
     "Serves nothing, but asks the daemon on --listen for /healthz. Exits with 0 if it is well, otherwise 1."},
};
static const setting *const table_end = table + sizeof table / sizeof *table;

static void print_help(void)
{
    puts("Usage: fractured [FLAG]...\nServes an HTTP API that breaks meshes into closed fragments.\n");
    for (const setting *row = table; row < table_end; row++) {
        printf("  --%s%s%s\n      %s", row->name, row->placeholder ? " " : "", row->placeholder ? row->placeholder : "",
               row->help);
        if (row->fallback)
            printf(" Default: %s.", row->fallback);
        putchar('\n');
    }
    puts("  --help, --version\n\n"
         "Each flag is also a variable: --max-body is FRACTURED_MAX_BODY. Sizes take K, M, G or T.");
}

static bool assign(settings *out, const setting *row, const char *text, const char *origin)
{
    if (row->type->parse(text, (char *)out + row->offset))
        return true;
    fprintf(stderr, "fractured: %s needs %s, not \"%s\".\n", origin, row->type->expected, text);
    return false;
}

static bool read_variable(settings *out, const setting *row)
{
    char variable[64];
    snprintf(variable, sizeof variable, "FRACTURED_%s", row->name);
    for (char *letter = variable; *letter; letter++)
        *letter = (char)(*letter == '-' ? '_' : toupper((unsigned char)*letter));
    const char *text = getenv(variable);
    if (!text || !*text)
        text = row->fallback;
    return !text || assign(out, row, text, variable);
}

/* Reads the flag at `argv`, whose end is NULL. Returns how many arguments it took, or 0 after an error. */
static int read_flag(settings *out, char **argv)
{
    size_t length = strcspn(argv[0], "=");
    for (const setting *row = table; row < table_end; row++) {
        char flag[64];
        if ((size_t)snprintf(flag, sizeof flag, "--%s", row->name) != length || strncmp(flag, argv[0], length) != 0)
            continue;
        if (argv[0][length] == '=')
            return assign(out, row, argv[0] + length + 1, flag);
        if (!row->placeholder)
            return assign(out, row, "1", flag);
        return assign(out, row, argv[1] ? argv[1] : "", flag) ? 2 : 0;
    }
    fprintf(stderr, "fractured: there is no flag \"%.*s\". See fractured --help.\n", (int)length, argv[0]);
    return 0;
}

settings_verdict settings_read(settings *out, int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        if (!strcmp(argv[i], "--help") || !strcmp(argv[i], "-h")) {
            print_help();
            return SETTINGS_ANSWERED;
        }
        if (!strcmp(argv[i], "--version")) {
            printf("fractured %s (engine %s)\n", FR_VERSION, fr_engine_version());
            return SETTINGS_ANSWERED;
        }
    }
    uint64_t memory = machine_memory_bytes();
    *out =
        (settings){.total_job_bytes = memory / 2, .total_body_bytes = memory / 8, .workers = settings_usable_cores()};
    for (const setting *row = table; row < table_end; row++)
        if (!read_variable(out, row))
            return SETTINGS_REFUSED;
    out->cors_origins.from_variable = true;
    for (int i = 1; i < argc;) {
        int taken = read_flag(out, argv + i);
        if (!taken)
            return SETTINGS_REFUSED;
        i += taken;
    }
    if (out->redis_url ? !out->s3_url : out->role != ROLE_ALL) {
        fprintf(stderr, "fractured: a node of a cluster needs both --redis and --s3.\n");
        return SETTINGS_REFUSED;
    }
    return SETTINGS_RUN;
}

/* The cores that a container's quota amounts to, or 0 if there is none. */
static unsigned long quota_cores(void)
{
    FILE *file = fopen("/sys/fs/cgroup/cpu.max", "re");
    if (!file)
        return 0;
    char line[64];
    char *rest = fgets(line, sizeof line, file);
    fclose(file);
    if (!rest)
        return 0;
    unsigned long quota = strtoul(line, &rest, 10);
    unsigned long period = strtoul(rest, NULL, 10);
    return period ? (quota + period - 1) / period : 0;
}

unsigned settings_usable_cores(void)
{
    cpu_set_t allowed;
    unsigned cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed) : 1;
    unsigned long quota = quota_cores();
    return quota && quota < cores ? (unsigned)quota : cores;
}
