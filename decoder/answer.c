#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "decoder.h"

static char pending[65536];
static size_t pending_size;

void answer_flush(void)
{
    for (size_t done = 0; done < pending_size;) {
        ssize_t count = write(STDIN_FILENO, pending + done, pending_size - done);
        if (count <= 0)
            _exit(EXIT_FAILURE);
        done += (size_t)count;
    }
    pending_size = 0;
}

void answer_bytes(const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        size_t room = sizeof pending - pending_size, count = size - done < room ? size - done : room;
        memcpy(pending + pending_size, (const char *)bytes + done, count);
        pending_size += count;
        done += count;
        if (pending_size == sizeof pending)
            answer_flush();
    }
}

void answer_blob(const void *bytes, size_t size)
{
    uint32_t length = (uint32_t)size;
    answer_bytes(&length, sizeof length);
    answer_bytes(bytes, length);
}

void answer_verdict(fr_wire_outcome outcome, const char *reason)
{
    fr_wire_verdict verdict = {.outcome = outcome};
    (void)snprintf(verdict.reason, sizeof verdict.reason, "%.*s", (int)strcspn(reason, "\r\n"), reason);
    answer_bytes(&verdict, sizeof verdict);
}
