/* The distribution of impact, sphere, disk or curve, before the solid restricts it. Lengths are lattice steps.
 *
 * A cloud has parts, which are its shells or the segments of its curve. Each maps a unit cube of parameters, weighted
 * by a density, to space. */
#ifndef FR_PATTERN_CLOUD_H
#define FR_PATTERN_CLOUD_H

#include "base/random.h"
#include "pattern/setting.h"

#define FR_CLOUD_DEVIATIONS 6 /* Where Gaussians end. */

enum {
    FR_CLOUD_RADIUS,
    FR_CLOUD_LATITUDE,
    FR_CLOUD_TURN,
    FR_CLOUD_ALONG,
    FR_CLOUD_DEPTH,
    FR_CLOUD_DIMENSIONS
};

typedef struct fr_cloud_spot {
    uint32_t part;
    double at[FR_CLOUD_DIMENSIONS];
} fr_cloud_spot;

typedef struct fr_cloud {
    const fr_setting *setting;
    bool is_planar; /* Whether it spreads only across the axis. */
    double radius;
    double depth; /* How far either way along the axis a planar cloud looks for the solid. */
    uint32_t steps, part_count;
    fr_vec3 *points; /* The centre, or the ends of the segments. If flat, at the depth of the solid's middle. */
    double *weights; /* The running sum of the parts' weights. */
} fr_cloud;

fr_status fr_cloud_make(const fr_setting *setting, fr_arena *arena, fr_cloud *cloud);

/* A random point at depth 0, or false for one that is certain to be outside the solid. */
bool fr_cloud_draw(const fr_cloud *cloud, fr_random *random, fr_vec3 *point);

fr_vec3 fr_cloud_point(const fr_cloud *cloud, const fr_cloud_spot *spot);

/* Up to a factor that is the same for the whole cloud. */
double fr_cloud_density(const fr_cloud *cloud, const fr_cloud_spot *spot);

/* The highest density in the box of parameters from `low` to `high`. */
double fr_cloud_peak(const fr_cloud *cloud, const fr_cloud_spot *low, const fr_cloud_spot *high);

/* The furthest that a point moves as each parameter crosses the box. */
void fr_cloud_extents(const fr_cloud *cloud, const fr_cloud_spot *low, const fr_cloud_spot *high,
                      double extents[FR_CLOUD_DIMENSIONS]);

#endif
