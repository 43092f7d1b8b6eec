#include "clip/piece.h"

#include <math.h>

#include "cell/exact.h"

fr_status fr_piece_reserve(fr_piece *piece, fr_arena *arena, size_t plane_count)
{
    size_t line_count = FR_FIRST_PLANE_LINE + plane_count;
    if (!fr_list_reserve(arena, &piece->lines, line_count) || !fr_list_reserve(arena, &piece->space, 2 * line_count))
        return FR_ERR_MEMORY;
    for (int k = 0; k < FR_FIRST_PLANE_LINE; k++)
        piece->lines.items[k] = (fr_line){{k == 0, k == 1, k == 2}, UINT32_MAX};
    return FR_OK;
}

/* One part of the cross product of two lines. Within the triangle all have one sign, which is dropped. */
static inline fr_wide meeting_weight(const fr_line *a, const fr_line *b, int k)
{
    int i = (k + 1) % 3, j = (k + 2) % 3;
    fr_wide weight = (fr_wide)(int64_t)a->heights[i] * (int64_t)b->heights[j] -
                     (fr_wide)(int64_t)a->heights[j] * (int64_t)b->heights[i];
    return weight < 0 ? -weight : weight;
}

void fr_lines_meet(const fr_line *a, const fr_line *b, double weights[3])
{
    weights[0] = fr_wide_to_double(meeting_weight(a, b, 0));
    weights[1] = fr_wide_to_double(meeting_weight(a, b, 1));
    weights[2] = fr_wide_to_double(meeting_weight(a, b, 2));
}

static int exact_side(const fr_piece *piece, const fr_piece_vertex *vertex, const double heights[3])
{
    fr_wide weights[3], line[3] = {(int64_t)heights[0], (int64_t)heights[1], (int64_t)heights[2]};
    for (int k = 0; k < 3; k++)
        weights[k] = meeting_weight(&piece->lines.items[vertex->lines[0]], &piece->lines.items[vertex->lines[1]], k);
    return fr_exact_dot_sign(weights, line, 3);
}

int fr_piece_side(const fr_piece *piece, const fr_piece_vertex *vertex, uint32_t line)
{
    const double *heights = piece->lines.items[line].heights;
    double a = vertex->weights[0] * heights[0], b = vertex->weights[1] * heights[1],
           c = vertex->weights[2] * heights[2];
    double sum = a + b + c;
    if (fabs(sum) > 0x1p-48 * (fabs(a) + fabs(b) + fabs(c)))
        return sum > 0 ? 1 : -1;
    return exact_side(piece, vertex, heights);
}

static fr_piece_vertex meet(const fr_piece *piece, uint32_t edge, uint32_t line, uint32_t leaving)
{
    fr_piece_vertex vertex = {.lines = {edge, line}, .leaving = leaving};
    const fr_line *lines = piece->lines.items;
    if (edge < FR_FIRST_PLANE_LINE) {
        vertex.weights[(edge + 1) % 3] = fabs(lines[line].heights[(edge + 2) % 3]);
        vertex.weights[(edge + 2) % 3] = fabs(lines[line].heights[(edge + 1) % 3]);
        return vertex;
    }
    fr_lines_meet(&lines[edge], &lines[line], vertex.weights);
    return vertex;
}

static void clip_by(fr_piece *piece, uint32_t line)
{
    fr_piece_vertex *old = piece->vertices;
    uint32_t inside = 0, outside = 0, count = 0;
    for (uint32_t i = 0; i < piece->count; i++) {
        old[i].side = fr_piece_side(piece, &old[i], line);
        inside += old[i].side < 0;
        outside += old[i].side > 0;
    }
    piece->tied |= inside + outside < piece->count;
    if (outside == 0)
        return;
    fr_piece_vertex *kept = piece->space.items + (old == piece->space.items ? piece->lines.count : 0);
    for (uint32_t i = 0; inside && i < piece->count; i++) {
        int side = old[i].side, next = old[i + 1 < piece->count ? i + 1 : 0].side;
        if (side <= 0)
            kept[count++] = old[i];
        if (side == 0 && next > 0)
            kept[count - 1].leaving = line;
        else if (side * next < 0)
            kept[count++] = meet(piece, old[i].leaving, line, side < 0 ? line : old[i].leaving);
    }
    piece->vertices = kept;
    piece->count = count;
}

void fr_piece_clip(fr_piece *piece)
{
    piece->vertices = piece->space.items;
    piece->vertices[0] = (fr_piece_vertex){{1, 0, 0}, {1, 2}, 2, 0};
    piece->vertices[1] = (fr_piece_vertex){{0, 1, 0}, {2, 0}, 0, 0};
    piece->vertices[2] = (fr_piece_vertex){{0, 0, 1}, {0, 1}, 1, 0};
    piece->count = 3;
    piece->tied = false;
    for (uint32_t line = FR_FIRST_PLANE_LINE; line < piece->lines.count && piece->count; line++)
        clip_by(piece, line);
}
