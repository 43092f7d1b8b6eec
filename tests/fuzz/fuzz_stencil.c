/* The libFuzzer target for the tracer of stencils. */
#include "image_target.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) /* NOLINT(readability-identifier-naming) */
{
    fuzz_stencil(bytes, size);
    return 0;
}
