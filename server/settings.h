/* What the operator chooses, by flag or by variable. */
#ifndef SERVER_SETTINGS_H
#define SERVER_SETTINGS_H

#include <stdbool.h>
#include <stdint.h>

#define SETTINGS_MOST_REPEATS 64

/* The values of a flag that may be repeated. Each may be a list with commas. */
typedef struct setting_list {
    const char *values[SETTINGS_MOST_REPEATS];
    unsigned count;
    bool from_variable; /* The first flag replaces it. */
} setting_list;

typedef enum node_role {
    ROLE_ALL,
    ROLE_API,
    ROLE_WORKER,
} node_role;

typedef struct settings {
    const char *listen;
    const char *data; /* NULL means the user's state folder. */
    uint64_t workers;
    uint64_t max_queue;
    uint64_t max_connections, max_waiters;
    uint64_t max_body_bytes, total_body_bytes;
    uint64_t max_result_bytes, total_job_bytes;
    uint64_t min_rate_bytes;
    double client_timeout_seconds, max_wait_seconds;
    uint64_t cache_bytes, prepared_bytes;
    uint64_t job_memory_bytes;
    double job_timeout_seconds;
    double job_retention_seconds;
    uint64_t max_job_records;
    const char *token_file; /* NULL means that no token is needed. */
    setting_list cors_origins;
    bool no_auth;
    const char *redis_url, *s3_url; /* NULL for a daemon that works alone. */
    node_role role;
    double lease_seconds;
    bool check;
} settings;

typedef enum settings_verdict {
    SETTINGS_RUN,
    SETTINGS_ANSWERED, /* The help or the version was printed. */
    SETTINGS_REFUSED,  /* The reason was printed. */
} settings_verdict;

/* A flag overrides its variable, which overrides the default. */
settings_verdict settings_read(settings *out, int argc, char **argv);

unsigned settings_usable_cores(void);

#endif
