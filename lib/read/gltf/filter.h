/* Two filters of EXT_meshopt_compression, undone in place. meshoptimizer's own round differently on each processor. */
#ifndef FR_READ_GLTF_FILTER_H
#define FR_READ_GLTF_FILTER_H

#include <stddef.h>

/* An item is four signed numbers, of 8 or 16 bits. */
void fr_filter_octahedral(void *items, size_t count, size_t stride);

/* An item is four signed numbers of 16 bits. */
void fr_filter_quaternion(void *items, size_t count, size_t stride);

#endif
