/* The libFuzzer target for the records of an FBX file. */
#include "fbx_target.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) /* NOLINT(readability-identifier-naming) */
{
    fuzz_fbx(bytes, size);
    return 0;
}
