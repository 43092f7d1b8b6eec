/* How work ends badly: by a fault, or by a signal. */
#ifndef CLI_FAILURE_H
#define CLI_FAILURE_H

#include "fracture.h"

/* The program's exit statuses. */
typedef enum fault {
    FAULT_NONE,
    FAULT_WORK,   /* The mesh or the job was refused. */
    FAULT_USAGE,  /* The command, a parameter, a recipe or a manifest is wrong. */
    FAULT_FILE,   /* A file cannot be read or written. */
    FAULT_SERVER, /* The server is out of reach, busy, broken or closed to this client. */
    FAULT_INTERRUPTED,
} fault;

typedef struct failure {
    fault kind;
    char message[1024];
} failure;

/* These return false. */
__attribute__((format(printf, 3, 4))) bool fail(failure *out, fault kind, const char *format, ...);
bool fail_interrupted(failure *out);

/* Whether `status` is FR_OK. A failed write keeps the failure that its sink has set. */
bool library_succeeded(fr_status status, const fr_error *error, failure *out);

/* Ends the program if `allocation` is NULL. */
__attribute__((returns_nonnull)) void *must(void *allocation);

/* From here on SIGINT, SIGTERM and SIGHUP only ask the work to stop. */
void interruption_watch(void);
bool interrupted(void);

/* Dies of the signal that came, if one did, so that a calling shell stops too. */
void interruption_deliver(void);

#endif
