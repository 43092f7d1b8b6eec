/* Triangles that all turn left cover just what the loop encloses, however they were chosen. So the choice may be rough.
 */
#include "geometry/ears.h"

#include <string.h>

#include "base/simd.h"

#define LANES 4
#define four_at(array, index) ((fr_four_floats) * (const fr_four_ints *)((array) + (index)))

typedef struct loop {
    const fr_vec2 *places;
    double sliver;
    uint32_t before[FR_EARS_MOST], after[FR_EARS_MOST];
    int16_t ranks[FR_EARS_MOST];            /* 0 unless it is an ear. The lowest bits are the corner. */
    float x[FR_EARS_MOST], y[FR_EARS_MOST]; /* From the first place. */
    /* The corners that were no ears at first. Only those can lie within an ear. */
    float dent_x[FR_EARS_MOST + LANES], dent_y[FR_EARS_MOST + LANES];
    uint32_t dent_count;
} loop;

static inline bool rank(loop *self, uint32_t corner)
{
    fr_vec2 a = self->places[self->before[corner]], c = self->places[self->after[corner]];
    float span = (float)fr_vec2_squared_distance(a, c) + 1;
    int32_t bits;
    memcpy(&bits, &span, sizeof bits);
    bool is_ear = fr_is_ear(a, self->places[corner], c, self->sliver);
    /* The span is from 1 to 2^56, so this is its logarithm in eighths, taken from a little more. */
    int32_t shortness = (127 + 60) * 8 - (bits >> 20);
    self->ranks[corner] = (int16_t)((shortness * FR_EARS_MOST + (int32_t)corner) & -(int32_t)is_ear);
    return is_ear;
}

/* The ear's own corners lie exactly on its two sides, and do not count. What lies near its diagonal does. */
static inline bool holds_dent(const loop *self, fr_corners ear)
{
    float x = self->x[ear.at[1]], y = self->y[ear.at[1]];
    float back_x = self->x[ear.at[0]] - x, back_y = self->y[ear.at[0]] - y;
    float on_x = self->x[ear.at[2]] - x, on_y = self->y[ear.at[2]] - y;
    float limit = (on_x * back_y - on_y * back_x) +
                  0x1p-12F * ((on_x - back_x) * (on_x - back_x) + (on_y - back_y) * (on_y - back_y));
    fr_four_ints within = {0};
    for (size_t i = 0; i < self->dent_count; i += LANES) {
        fr_four_floats u = four_at(self->dent_x, i) - x, v = four_at(self->dent_y, i) - y;
        fr_four_floats first = back_y * u - back_x * v, second = on_x * v - on_y * u;
        within |= (first > 0) & (second > 0) & (first + second < limit);
    }
    return fr_four_signs(within) != 0;
}

/* The compiler takes eight at a time. */
static inline int16_t best_rank(const loop *self)
{
    int16_t best = 0;
    for (size_t i = 0; i < FR_EARS_MOST; i++)
        best = (int16_t)(self->ranks[i] > best ? self->ranks[i] : best);
    return best;
}

bool fr_ears_cut(const fr_vec2 *places, uint32_t count, double sliver, fr_corners *triangles)
{
    loop self; /* Its arrays are written before they are read. */
    self.places = places;
    self.sliver = sliver;
    memset(self.ranks, 0, sizeof self.ranks);
    uint32_t dent_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        self.before[i] = (i ? i : count) - 1;
        self.after[i] = i + 1 < count ? i + 1 : 0;
        self.dent_x[dent_count] = self.x[i] = (float)(places[i].x - places[0].x);
        self.dent_y[dent_count] = self.y[i] = (float)(places[i].y - places[0].y);
        dent_count += !rank(&self, i);
    }
    self.dent_count = dent_count;
    for (uint32_t k = 0; k < LANES; k++)
        self.dent_x[dent_count + k] = self.dent_y[dent_count + k] = NAN;
    for (fr_corners *end = triangles + count - 2; triangles < end;) {
        int16_t best = best_rank(&self);
        if (best == 0)
            return false;
        uint32_t corner = (uint32_t)best % FR_EARS_MOST, before = self.before[corner], after = self.after[corner];
        self.ranks[corner] = 0;
        *triangles = (fr_corners){{before, corner, after}};
        if (holds_dent(&self, *triangles))
            continue;
        triangles++;
        self.after[before] = after;
        self.before[after] = before;
        rank(&self, before);
        rank(&self, after);
    }
    return true;
}
