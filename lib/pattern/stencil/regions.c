/* Regions grow from the flat parts of the picture, its basins. Whatever else there is (lines, soft edges, ringing and
 * specks) is shared out between the basins beside it, so they meet along its middle.
 *
 * Basins come from a watershed of the distance to the nearest edge. That keeps two apart where a line has a gap. */
#include "pattern/stencil/stencil.h"

#include <assert.h>
#include <stdlib.h>

#include "base/sort.h"
#include "base/union_find.h"

enum {
    /* Differences of colour, in the channel that differs most. */
    LEAST_CONTRAST = 10,
    LEAST_LOSSY_CONTRAST = 16,
    MOST_CONTRAST = 48,
    BLACK = 48,
    /* The lengths of a step along a side of a pixel, and across it. */
    STEP = 5,
    DIAGONAL_STEP = 7,
    LEAST_AREA = 12,
    SPECK_AREA = 32, /* With the edge pixels round it. */
};

/* Shares of the picture's side. */
#define WIDEST_GAP 0.025
#define WIDEST_LINE 0.06
#define LEAST_REGION 0.01

typedef struct basin {
    uint32_t area, depth; /* Its depth is the greatest distance from an edge. */
    uint32_t sums[4];
    fr_pixel color;
    uint32_t region; /* Or FR_NONE. */
} basin;

typedef struct finder {
    fr_arena *scratch;
    const fr_pixel *pixels;
    uint32_t width, height, count;
    double side;
    uint32_t *depths; /* Of each pixel; 0 on an edge. */
    uint32_t *labels, *queue;
    fr_keyed *order; /* The flat pixels, shallowest first. */
    uint32_t flat_count;
    FR_LIST(basin) basins;
    FR_LIST(uint32_t) parents;
    int lightness; /* Of the whole picture. */
} finder;

static int contrast(fr_pixel a, fr_pixel b)
{
    int most = 0;
    for (int k = 0; k < 4; k++)
        most = abs(a.at[k] - b.at[k]) > most ? abs(a.at[k] - b.at[k]) : most;
    return most;
}

static int lightness_of(fr_pixel pixel)
{
    return (3 * pixel.at[0] + 6 * pixel.at[1] + pixel.at[2]) / 10;
}

/* Left, right, above and below. Beyond the frame, the pixel itself stands in. */
static inline void find_neighbours(const finder *self, uint32_t pixel, uint32_t around[4])
{
    assert(self->width > 0);
    uint32_t x = pixel % self->width;
    around[0] = pixel - (x > 0);
    around[1] = pixel + (x + 1 < self->width);
    around[2] = pixel >= self->width ? pixel - self->width : pixel;
    around[3] = pixel + self->width < self->count ? pixel + self->width : pixel;
}

/* Gives edges a depth of 0 and other pixels FR_NONE, and returns the share of edges. */
static double mark_edges(finder *self, int least)
{
    const fr_pixel *pixels = self->pixels;
    uint32_t edge_count = 0, around[4];
    for (uint32_t i = 0; i < self->count; i++) {
        find_neighbours(self, i, around);
        bool is_edge = contrast(pixels[around[0]], pixels[around[1]]) > least ||
                       contrast(pixels[around[2]], pixels[around[3]]) > least ||
                       contrast(pixels[i], pixels[around[0]]) > least || contrast(pixels[i], pixels[around[2]]) > least;
        self->depths[i] = is_edge ? 0 : FR_NONE;
        edge_count += is_edge;
    }
    return (double)edge_count / self->count;
}

static void erase_specks(finder *self)
{
    uint32_t *seen = self->labels, around[4];
    for (uint32_t i = 0; i < self->count; i++)
        seen[i] = self->depths[i];
    for (uint32_t i = 0; i < self->count; i++) {
        if (seen[i])
            continue;
        uint32_t area = seen[i] = 1;
        self->queue[0] = i;
        for (uint32_t done = 0; done < area; done++) {
            find_neighbours(self, self->queue[done], around);
            for (int k = 0; k < 4; k++) {
                if (!seen[around[k]])
                    self->queue[area++] = around[k];
                seen[around[k]] = 1;
            }
        }
        for (uint32_t k = 0; area <= SPECK_AREA && k < area; k++)
            self->depths[self->queue[k]] = FR_NONE;
    }
}

static uint32_t lesser(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

/* One of the two passes of a chamfer distance transform. The frame counts as an edge just outside the picture. */
static void sweep_depths(finder *self, ptrdiff_t way)
{
    uint32_t *at = self->depths + (way > 0 ? 0 : self->count - 1);
    ptrdiff_t row = way * (ptrdiff_t)self->width;
    for (uint32_t y = 0; y < self->height; y++) {
        for (uint32_t x = 0; x < self->width; x++) {
            uint32_t *depth = at + (ptrdiff_t)y * row + (ptrdiff_t)x * way;
            if (x == 0 || y == 0 || x + 1 == self->width)
                *depth = lesser(*depth, STEP);
            else
                *depth = lesser(*depth, lesser(lesser(depth[-way], depth[-row]) + STEP,
                                               lesser(depth[-row - way], depth[-row + way]) + DIAGONAL_STEP));
        }
    }
}

static fr_status sort_by_depth(finder *self)
{
    sweep_depths(self, 1);
    sweep_depths(self, -1);
    self->order = fr_arena_array(self->scratch, self->count, 2 * sizeof *self->order);
    if (!self->order)
        return FR_ERR_MEMORY;
    uint32_t lightness = 0;
    for (uint32_t i = 0; i < self->count; i++) {
        lightness += (uint32_t)lightness_of(self->pixels[i]);
        if (self->depths[i])
            self->order[self->flat_count++] = (fr_keyed){self->depths[i], i};
    }
    assert(self->count > 0);
    self->lightness = (int)(lightness / self->count);
    fr_keyed_sort(self->order, self->order + self->flat_count, self->flat_count);
    return FR_OK;
}

static bool is_dark(const finder *self, fr_pixel color)
{
    return 4 * lightness_of(color) < 3 * self->lightness;
}

/* Whether the picture is light, and nearly all of it that is flat and not dark has about one colour. */
static bool is_drawing(const finder *self)
{
    uint32_t light = 0, alike = 0;
    fr_pixel ground = {{0}};
    for (uint32_t i = self->flat_count; i-- > 0;) {
        fr_pixel color = self->pixels[self->order[i].index];
        if (is_dark(self, color))
            continue;
        ground = light++ ? ground : color;
        alike += contrast(color, ground) <= MOST_CONTRAST;
    }
    return lightness_of(ground) > UINT8_MAX / 2 && alike > 0.95 * light && light > 0.6 * self->flat_count;
}

/* Two basins meet at a depth. They stay apart if that is a narrow gap, and both are much wider. */
static void meet(finder *self, uint32_t a, uint32_t b, uint32_t depth, double deepest_gap)
{
    a = fr_union_find_root(self->parents.items, a);
    b = fr_union_find_root(self->parents.items, b);
    /* The lower number is the deeper basin. */
    if (depth > deepest_gap || self->basins.items[a > b ? a : b].depth < 2 * depth + 2 * STEP)
        fr_union_find_join(self->parents.items, a, b);
}

static fr_status flood(finder *self, double deepest_gap)
{
    uint32_t *labels = self->labels, around[4];
    for (uint32_t i = 0; i < self->count; i++)
        labels[i] = FR_NONE;
    for (uint32_t i = self->flat_count; i-- > 0;) {
        uint32_t pixel = self->order[i].index, depth = self->order[i].key, label = FR_NONE, deepest = 0;
        find_neighbours(self, pixel, around);
        for (int k = 0; k < 4; k++) {
            uint32_t other = labels[around[k]];
            if (other != FR_NONE && label != FR_NONE && other != label)
                meet(self, label, other, depth, deepest_gap);
            if (other != FR_NONE && self->depths[around[k]] > deepest) {
                deepest = self->depths[around[k]];
                label = other;
            }
        }
        if (label == FR_NONE) {
            label = (uint32_t)self->basins.count;
            if (!fr_list_push(self->scratch, &self->basins, (basin){.depth = depth}) ||
                !fr_list_push(self->scratch, &self->parents, label))
                return FR_ERR_MEMORY;
        }
        labels[pixel] = label;
    }
    return FR_OK;
}

/* Whether a basin is the inside of a thick line, or in a drawing also of a blot. */
static bool is_ink(const finder *self, const basin *each, bool in_drawing)
{
    double width = 2.0 * each->depth / STEP;
    if (width > WIDEST_LINE * self->side || !is_dark(self, each->color))
        return false;
    return in_drawing || (contrast(each->color, (fr_pixel){{0}}) < BLACK && each->area > 3 * width * width);
}

/* Numbers the basins that become regions, and takes the labels from the others. */
static uint32_t choose_regions(finder *self, bool in_drawing)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < self->count; i++) {
        if (self->labels[i] == FR_NONE)
            continue;
        self->labels[i] = fr_union_find_root(self->parents.items, self->labels[i]);
        basin *each = &self->basins.items[self->labels[i]];
        each->area++;
        for (int k = 0; k < 4; k++)
            each->sums[k] += self->pixels[i].at[k];
    }
    double least_area = LEAST_AREA + LEAST_REGION * LEAST_REGION * self->count;
    for (size_t b = 0; b < self->basins.count; b++) {
        basin *each = &self->basins.items[b];
        for (int k = 0; k < 4 && each->area; k++)
            each->color.at[k] = (unsigned char)(each->sums[k] / each->area);
        bool is_kept = each->area >= least_area && each->depth > DIAGONAL_STEP && !is_ink(self, each, in_drawing);
        each->region = is_kept ? count++ : FR_NONE;
    }
    for (uint32_t i = 0; i < self->count; i++)
        if (self->labels[i] != FR_NONE && self->basins.items[self->labels[i]].region == FR_NONE)
            self->labels[i] = FR_NONE;
    return count;
}

/* Grows all basins at one speed, over the free pixels that are within a contrast of their colour. */
static void grow(finder *self, int most_contrast)
{
    uint32_t *labels = self->labels, queued = 0, around[4];
    for (uint32_t i = 0; i < self->count; i++)
        if (labels[i] != FR_NONE)
            self->queue[queued++] = i;
    for (uint32_t done = 0; done < queued; done++) {
        uint32_t label = labels[self->queue[done]];
        find_neighbours(self, self->queue[done], around);
        for (int k = 0; k < 4; k++) {
            if (labels[around[k]] == FR_NONE &&
                contrast(self->pixels[around[k]], self->basins.items[label].color) <= most_contrast) {
                labels[around[k]] = label;
                self->queue[queued++] = around[k];
            }
        }
    }
}

static fr_status find(finder *self, int least_contrast, fr_stencil_regions *regions)
{
    double edge_share = mark_edges(self, least_contrast);
    regions->is_noisy = edge_share > 0.4;
    if (regions->is_noisy && mark_edges(self, MOST_CONTRAST) > 0.6)
        return FR_OK;
    erase_specks(self);
    FR_TRY(sort_by_depth(self));
    FR_TRY(fr_context_check(self->scratch->context));
    bool in_drawing = is_drawing(self);
    FR_TRY(flood(self, in_drawing ? STEP * (WIDEST_GAP * self->side / 2 + 1) : 0));
    regions->count = choose_regions(self, in_drawing);
    if (regions->count == 0)
        return FR_OK;
    grow(self, MOST_CONTRAST);
    grow(self, UINT8_MAX);
    for (uint32_t i = 0; i < self->count; i++)
        self->labels[i] = self->basins.items[self->labels[i]].region;
    return fr_context_check(self->scratch->context);
}

fr_status fr_stencil_segment(fr_arena *arena, const fr_picture *picture, fr_stencil_regions *regions)
{
    fr_arena scratch = fr_arena_make(arena->context);
    uint32_t count = picture->width * picture->height;
    finder self = {.scratch = &scratch,
                   .pixels = picture->pixels,
                   .width = picture->width,
                   .height = picture->height,
                   .count = count,
                   .side = sqrt(count)};
    self.labels = fr_arena_array(arena, count, sizeof *self.labels);
    self.depths = fr_arena_array(&scratch, count, sizeof *self.depths);
    self.queue = fr_arena_array(&scratch, count, sizeof *self.queue);
    *regions = (fr_stencil_regions){.labels = self.labels, .width = picture->width, .height = picture->height};
    fr_status status = FR_ERR_MEMORY;
    if (self.labels && self.depths && self.queue)
        status = find(&self, picture->is_lossy ? LEAST_LOSSY_CONTRAST : LEAST_CONTRAST, regions);
    fr_arena_release(&scratch);
    return status;
}
