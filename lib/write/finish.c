#include "write/finish.h"

#include <assert.h>

#include "base/color.h"
#include "base/elementary.h"
#include "write/png.h"

enum {
    SIDE = FR_PNG_SIDE,
    TEXELS = SIDE * SIDE,
    GRAIN_EDGES = 6,
    SLOPES = 4 /* Along each axis. Their pairs are the normal map's palette. */
};

_Static_assert(FR_PNG_COLORS == SLOPES * SLOPES, "each pair of slopes has a colour");

/* A layer of value noise, with so many cells across and down. Each amplitude is the most that it adds or takes. */
typedef struct noise_layer {
    int across, down;
    float tone, height;
} noise_layer;

/* Angular grains: pebbles, crystals or pores. Most are near the least radius. Lengths are in texels. */
typedef struct grain_layer {
    int count;
    double least_radius, most_radius, darkest, lightest;
    double dome, tilt; /* The slope toward the middle, which is negative for a pit, and the most of the whole grain. */
} grain_layer;

typedef struct finish_style {
    noise_layer under[4]; /* The layers are drawn in this order. Each list may end early, in zeros. */
    grain_layer grains[4];
    noise_layer over[3];
    float tone;                      /* Of the ground, from 0 for `dark` to 1 for `light`. */
    unsigned char dark[3], light[3]; /* sRGB. */
    float slope_steps[2];            /* Between the normal map's slopes, along u and v. */
    double fresh[3], freshness;      /* A break's colour goes this share of the way to that one. */
} finish_style;

static const finish_style styles[] = {
    [FR_FINISH_CONCRETE] = {.under = {{6, 6, 0.04f, 3}, {20, 20, 0.04f, 2}},
                            .grains = {{1100, 1.2, 3, 0.4, 0.95, 0.4, 0.3},
                                       {190, 4, 12, 0.3, 1, 0.35, 0.4},
                                       {130, 1, 3.2, 0, 0.2, -1.2, 0}},
                            .over = {{64, 64, 0.05f, 0.8f}, {256, 256, 0.07f, 0.35f}},
                            .tone = 0.72f,
                            .dark = {92, 90, 88},
                            .light = {255, 253, 248},
                            .slope_steps = {0.4f, 0.4f},
                            .fresh = {0.75, 0.74, 0.7},
                            .freshness = 0.1},
    [FR_FINISH_STONE] = {.grains = {{1500, 4, 10, 0.52, 0.9, 0, 0.55},
                                    {170, 2, 7, 0.9, 1, 0, 0.6},
                                    {380, 1.2, 4.5, 0.05, 0.4, 0, 0.6}},
                         .over = {{5, 5, 0.05f, 5}, {16, 16, 0.05f, 2.5f}, {256, 256, 0.04f, 0.15f}},
                         .tone = 0.7f,
                         .dark = {96, 98, 102},
                         .light = {255, 252, 248},
                         .slope_steps = {0.36f, 0.36f},
                         .fresh = {0.75, 0.74, 0.72},
                         .freshness = 0.1},
    [FR_FINISH_WOOD] = {.under = {{1, 12, 0.12f, 2}, {2, 36, 0.24f, 2}, {4, 96, 0.2f, 1}, {9, 256, 0.16f, 0.45f}},
                        .over = {{40, 128, 0.05f, 0.2f}},
                        .tone = 0.68f,
                        .dark = {160, 138, 112},
                        .light = {255, 255, 252},
                        .slope_steps = {0.08f, 0.45f},
                        .fresh = {0.76, 0.55, 0.3},
                        .freshness = 0.55},
    [FR_FINISH_BRICK] = {.under = {{4, 4, 0.2f, 4}, {11, 11, 0.14f, 3}, {24, 24, 0.08f, 1.5f}},
                         .grains = {{700, 0.9, 2.6, 0.82, 1, 0.5, 0.2},
                                    {120, 1.2, 4, 0.3, 0.5, 0.3, 0.3},
                                    {420, 0.8, 2.4, 0.05, 0.4, -1, 0}},
                         .over = {{96, 96, 0.07f, 0.6f}, {256, 256, 0.09f, 0.35f}},
                         .tone = 0.66f,
                         .dark = {150, 100, 86},
                         .light = {250, 255, 255},
                         .slope_steps = {0.36f, 0.36f},
                         .fresh = {0.62, 0.54, 0.45}, /* Most of a brick's cut faces are joints, with mortar on them. */
                         .freshness = 0.25},
};

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* ---- Drawing ---- */

typedef struct canvas {
    float tones[TEXELS], heights[TEXELS];
    float rows[SIDE][SIDE]; /* The rows of a noise layer's lattice, at full width. */
    fr_indexed_image image;
    fr_random random;
} canvas;

static double draw_between(canvas *self, double least, double most)
{
    return least + (most - least) * fr_random_unit(&self->random);
}

/* How far a texel is from one lattice line to the next, eased. */
static float ease(int texel, int cells)
{
    float share = (float)(texel * cells % SIDE) / SIDE;
    return share * share * (3 - 2 * share);
}

static void add_noise(canvas *self, const noise_layer *layer)
{
    for (int row = 0; row < layer->down; row++) {
        float knots[SIDE + 1] = {0};
        for (int i = 0; i < layer->across; i++)
            knots[i] = (float)draw_between(self, -1, 1);
        knots[layer->across] = knots[0];
        int shift = (int)draw_between(self, 0, SIDE); /* Or the lattice's columns would show. */
        for (int x = 0; x < SIDE; x++) {
            const float *knot = &knots[x * layer->across / SIDE];
            self->rows[row][(x + shift) % SIDE] = knot[0] + (knot[1] - knot[0]) * ease(x, layer->across);
        }
    }
    for (int y = 0; y < SIDE && layer->down > 0; y++) {
        int above = y * layer->down / SIDE, below = (above + 1) % layer->down;
        float share = ease(y, layer->down), tone = layer->tone, height = layer->height;
        for (int x = 0; x < SIDE; x++) {
            float value = self->rows[above][x] + (self->rows[below][x] - self->rows[above][x]) * share;
            self->tones[y * SIDE + x] += value * tone;
            self->heights[y * SIDE + x] += value * height;
        }
    }
}

/* A grain is what lies within a few lines around its middle. It wraps around the edges of the map. */
static void add_grain(canvas *self, const grain_layer *layer)
{
    double size = draw_between(self, 0, 1), turn = draw_between(self, 0, 1);
    double radius = layer->least_radius + (layer->most_radius - layer->least_radius) * size * size;
    double tone = draw_between(self, layer->darkest, layer->lightest);
    double tilt_x = draw_between(self, -layer->tilt, layer->tilt);
    double tilt_y = draw_between(self, -layer->tilt, layer->tilt);
    int middle = (int)draw_between(self, 0, TEXELS), reach = (int)(radius + 0.5);
    double edges[GRAIN_EDGES][3];
    fr_turn facing = fr_turn_make(turn);
    for (int e = 0; e < GRAIN_EDGES; e++) {
        edges[e][0] = facing.cosine;
        edges[e][1] = facing.sine;
        edges[e][2] = radius * draw_between(self, 0.45, 0.95);
        facing = (fr_turn){facing.cosine * 0.5 - facing.sine * 0.866, facing.cosine * 0.866 + facing.sine * 0.5};
    }
    for (int y = -reach; y <= reach; y++)
        for (int x = -reach; x <= reach; x++) {
            double depth = radius;
            for (int e = 0; e < GRAIN_EDGES; e++)
                depth = fr_min(depth, edges[e][2] - x * edges[e][0] - y * edges[e][1]);
            if (depth <= 0)
                continue;
            int at = (middle / SIDE + y + SIDE) % SIDE * SIDE + (middle + x + SIDE) % SIDE;
            self->tones[at] = (float)tone;
            self->heights[at] += (float)(depth * layer->dome + (x * tilt_x + y * tilt_y) * fr_min(depth / 2, 1));
        }
}

static void paint(canvas *self, const finish_style *style)
{
    for (int i = 0; i < TEXELS; i++) {
        self->tones[i] = style->tone;
        self->heights[i] = 0;
    }
    for (size_t i = 0; i < COUNT_OF(style->under); i++)
        add_noise(self, &style->under[i]);
    for (size_t i = 0; i < COUNT_OF(style->grains); i++)
        for (int n = 0; n < style->grains[i].count; n++)
            add_grain(self, &style->grains[i]);
    for (size_t i = 0; i < COUNT_OF(style->over); i++)
        add_noise(self, &style->over[i]);
}

/* ---- Sixteen colours for each map ---- */

/* The nearest of the whole numbers below `count`. */
static int nearest_level(float value, int count)
{
    int level = (int)(value + 0.5f);
    level = level < 0 ? 0 : level;
    return level < count ? level : count - 1;
}

static void index_colors(canvas *self, const finish_style *style, double mean[3])
{
    size_t counts[FR_PNG_COLORS] = {0};
    for (int i = 0; i < TEXELS; i++) {
        self->image.texels[i] = (unsigned char)nearest_level(self->tones[i] * (FR_PNG_COLORS - 1), FR_PNG_COLORS);
        counts[self->image.texels[i]]++;
    }
    for (int k = 0; k < 3; k++) {
        mean[k] = 0;
        for (int c = 0; c < FR_PNG_COLORS; c++) {
            int value = style->dark[k] + (style->light[k] - style->dark[k]) * c / (FR_PNG_COLORS - 1);
            self->image.palette[c][k] = (unsigned char)value;
            mean[k] += fr_srgb_to_linear(value / 255.0) * (double)counts[c] / TEXELS;
        }
    }
}

/* Green points up the image, as in glTF. A checkered dither keeps gentle slopes from being rounded away. */
static void index_normals(canvas *self, const finish_style *style)
{
    const float middle = (SLOPES - 1) / 2.0f, *heights = self->heights;
    float per_x = 0.5f / style->slope_steps[0], per_y = 0.5f / style->slope_steps[1];
    for (int i = 0; i < TEXELS; i++) {
        int row = i - i % SIDE;
        float dither = (i + i / SIDE) % 2 ? 0.25f : -0.25f;
        float right = (heights[row + (i + SIDE - 1) % SIDE] - heights[row + (i + 1) % SIDE]) * per_x;
        float up = (heights[(i + SIDE) % TEXELS] - heights[(i + TEXELS - SIDE) % TEXELS]) * per_y;
        self->image.texels[i] = (unsigned char)(nearest_level(right + middle + dither, SLOPES) +
                                                SLOPES * nearest_level(up + middle + dither, SLOPES));
    }
    for (int c = 0; c < FR_PNG_COLORS; c++) {
        int across = c % SLOPES, down = c / SLOPES;
        fr_vec3 normal = fr_vec3_unit(fr_vec3_make(((float)across - middle) * style->slope_steps[0],
                                                   ((float)down - middle) * style->slope_steps[1], 1));
        for (int k = 0; k < 3; k++)
            self->image.palette[c][k] = (unsigned char)(128 + 127.5 * normal.at[k]);
    }
}

static fr_status draw_maps(fr_arena *arena, canvas *self, fr_finish finish, fr_finish_maps *out)
{
    self->random = fr_random_make(0, "finish", finish);
    paint(self, &styles[finish]);
    index_colors(self, &styles[finish], out->mean);
    FR_TRY(fr_png_encode(arena, &self->image, &out->color));
    index_normals(self, &styles[finish]);
    return fr_png_encode(arena, &self->image, &out->normal);
}

fr_status fr_finish_draw(fr_arena *arena, fr_finish finish, fr_finish_maps *out)
{
    assert(finish != FR_FINISH_NONE);
    fr_arena scratch = fr_arena_make(arena->context);
    canvas *self = fr_arena_array(&scratch, 1, sizeof *self);
    fr_status status = self ? draw_maps(arena, self, finish, out) : FR_ERR_MEMORY;
    fr_arena_release(&scratch);
    return status;
}

void fr_finish_freshen(fr_finish finish, double color[3])
{
    for (int k = 0; k < 3; k++)
        color[k] += (styles[finish].fresh[k] - color[k]) * styles[finish].freshness;
}
