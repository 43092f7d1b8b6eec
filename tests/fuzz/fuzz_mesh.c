/* The libFuzzer target for meshes. Formats are told by content, so its seeds decide which reader a run explores. */
#include "target.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) /* NOLINT(readability-identifier-naming) */
{
    (void)fuzz_mesh(bytes, size);
    return 0;
}
