/* The `write` of a sink that takes nothing. Its `user` points to a size_t that counts the calls. */
#ifndef TEST_SUPPORT_REFUSAL_H
#define TEST_SUPPORT_REFUSAL_H

#include "fracture.h"

static inline bool test_refuse(void *user, const void *bytes, size_t size)
{
    (void)bytes;
    (void)size;
    ++*(size_t *)user;
    return false;
}

#endif
