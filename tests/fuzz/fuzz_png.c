/* The libFuzzer target for the texels of PNG images. */
#include "image_target.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) /* NOLINT(readability-identifier-naming) */
{
    fuzz_png(bytes, size);
    return 0;
}
