#include "read/gltf/filter.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

#include "geometry/vector.h"

static double load(const unsigned char *item, size_t stride, size_t index)
{
    if (stride == 4)
        return (int8_t)item[index];
    int16_t value;
    memcpy(&value, item + index * sizeof value, sizeof value);
    return value;
}

static void store(unsigned char *item, size_t stride, size_t index, double share)
{
    int16_t value = (int16_t)round(fr_max(-1, fr_min(share, 1)) * (stride == 4 ? INT8_MAX : INT16_MAX));
    if (stride == 4)
        item[index] = (unsigned char)value;
    else
        memcpy(item + index * sizeof value, &value, sizeof value);
}

void fr_filter_octahedral(void *items, size_t count, size_t stride)
{
    for (unsigned char *item = items; count > 0; count--, item += stride) {
        double x = load(item, stride, 0), y = load(item, stride, 1), z = load(item, stride, 2) - fabs(x) - fabs(y);
        double fold = fr_max(-z, 0);
        fr_vec3 direction = fr_vec3_make(x - copysign(fold, x), y - copysign(fold, y), z);
        double length = sqrt(fr_vec3_dot(direction, direction));
        for (size_t k = 0; k < 3; k++)
            store(item, stride, k, length > 0 ? direction.at[k] / length : 0);
    }
}

/* The last number holds the scale and, in two bits, the place of the largest component, which was left out. */
void fr_filter_quaternion(void *items, size_t count, size_t stride)
{
    for (unsigned char *item = items; count > 0; count--, item += stride) {
        int last = (int)load(item, stride, 3);
        size_t largest = (size_t)last & 3;
        fr_vec3 others;
        for (size_t k = 0; k < 3; k++)
            others.at[k] = load(item, stride, k) * M_SQRT1_2 / (last | 3);
        store(item, stride, largest, sqrt(fr_max(1 - fr_vec3_dot(others, others), 0)));
        for (size_t k = 0; k < 3; k++)
            store(item, stride, (largest + 1 + k) % 4, others.at[k]);
    }
}
