/* What the machine, or the container, has to offer. */
#ifndef SERVER_BASE_MACHINE_H
#define SERVER_BASE_MACHINE_H

#include <stdint.h>

/* The physical memory, or the tightest limit of the process's control group and those above it. */
uint64_t machine_memory_bytes(void);

#endif
