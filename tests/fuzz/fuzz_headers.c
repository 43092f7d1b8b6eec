/* The libFuzzer target for the values of headers. */
#include "request_target.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) /* NOLINT(readability-identifier-naming) */
{
    fuzz_headers(bytes, size);
    return 0;
}
