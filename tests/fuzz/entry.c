/* libFuzzer's entry. It is compiled once for each target, so that a program holds and counts only that target's code.
 */
#include "targets.h"

#ifndef FUZZ_TARGET
#define FUZZ_TARGET fuzz_mesh
#endif

/* The linker sends traced comparisons of 8 bytes here. Nearly all are UBSan's checks of pointers. */
__attribute__((no_sanitize("coverage"))) void fuzz_ignore_comparison(void)
{
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) /* NOLINT(readability-identifier-naming) */
{
    (void)FUZZ_TARGET(bytes, size);
    return 0;
}
