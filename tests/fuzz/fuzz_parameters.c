/* The libFuzzer target for parameters, as fields and as JSON. */
#include "request_target.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) /* NOLINT(readability-identifier-naming) */
{
    fuzz_parameters(bytes, size);
    return 0;
}
