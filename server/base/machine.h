/* What the machine, or the container, has to offer. */
#ifndef SERVER_BASE_MACHINE_H
#define SERVER_BASE_MACHINE_H

#include <stddef.h>
#include <stdint.h>

/* The physical memory, or the tightest limit of the process's control group and those above it. */
uint64_t machine_memory_bytes(void);

/* Asks for huge pages under a block from malloc, if it is large. They take far fewer faults to fill. */
void machine_prefer_huge_pages(void *block, size_t size);

/* Asks that the calling thread run as soon as it wakes, for shorter turns. Linux heeds this from 6.12 on. */
void machine_prefer_short_turns(void);

#endif
