/* The libFuzzer target for lists of points. */
#include "target.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) /* NOLINT(readability-identifier-naming) */
{
    (void)fuzz_points(bytes, size);
    return 0;
}
