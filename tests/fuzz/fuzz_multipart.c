/* The libFuzzer target for forms that arrive in pieces. */
#include "request_target.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) /* NOLINT(readability-identifier-naming) */
{
    fuzz_multipart(bytes, size);
    return 0;
}
