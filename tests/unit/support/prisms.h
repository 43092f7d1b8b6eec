/* Results made without the clipper: a row of equal prisms that has every kind of face. */
#ifndef TEST_SUPPORT_PRISMS_H
#define TEST_SUPPORT_PRISMS_H

#include "mesh/result.h"

/* Each prism stands along z, with flat sides. Its base shows the material "painted", with UVs and colours. Its lid is
 * shaded too: interior in even fragments, and in odd ones a material that has only normals. */
typedef struct test_prisms {
    fr_context context;
    fr_arena arena;
    fr_model model;
    fr_solid solid;
    fr_result result;
} test_prisms;

#define TEST_PRISM_ODD_NAME "bare \"#1\"\n"

test_prisms *test_prisms_make(size_t count, uint32_t sides, fr_format format);
void test_prisms_free(test_prisms *prisms);

#endif
