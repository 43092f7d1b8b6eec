#include "shape/bonds.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "base/sort.h"
#include "cell/site_tree.h"

/* A cut of a cell that has several fragments. */
typedef struct side {
    uint32_t cell, group, facing, fragment, face;
    fr_site_tree
        *corners; /* Of the group's cuts in the cell that face the same way, made when the first of them needs it. */
} side;

typedef struct linker {
    fr_arena *scratch;
    const fr_fragment_list *fragments;
    size_t cell_count;
    uint32_t *starts; /* For each cell its first fragment, and then the end. */
    FR_LIST(side) sides;
    FR_LIST(fr_face) faces;
    FR_LIST(fr_keyed) keys;
    FR_LIST(fr_corners) triangles;
} linker;

static int compare_sides(const void *left, const void *right)
{
    const side *a = left, *b = right;
    int order = fr_compare_pairs(a->cell, a->group, b->cell, b->group);
    order = order ? order : fr_compare_pairs(a->facing, a->fragment, b->facing, b->fragment);
    return order ? order : (a->face > b->face) - (a->face < b->face);
}

static fr_status list_sides(linker *self)
{
    const fr_fragment *fragments = self->fragments->items;
    for (size_t cell = 0, i = 0; cell <= self->cell_count; cell++) {
        while (i < self->fragments->count && fragments[i].cell < cell)
            i++;
        self->starts[cell] = (uint32_t)i;
    }
    for (uint32_t i = 0; i < self->fragments->count; i++) {
        uint32_t cell = fragments[i].cell;
        assert(cell < self->cell_count && (i == 0 || fragments[i - 1].cell <= cell));
        for (uint32_t f = 0; self->starts[cell + 1] - self->starts[cell] > 1 && f < fragments[i].face_count; f++)
            if (fr_face_is_flat(&fragments[i], &fragments[i].faces[f]) &&
                !fr_list_push(self->scratch, &self->sides,
                              (side){cell, fragments[i].group, fragments[i].faces[f].neighbour, i, f, NULL}))
                return FR_ERR_MEMORY;
    }
    if (self->sides.count)
        qsort(self->sides.items, self->sides.count, sizeof(side), compare_sides);
    return FR_OK;
}

/* The index of the first side that is not before those of `group` in `cell` toward `facing`. */
static size_t find_side(const linker *self, uint32_t cell, uint32_t group, uint32_t facing)
{
    side wanted = {.cell = cell, .group = group, .facing = facing};
    size_t low = 0, high = self->sides.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (compare_sides(&self->sides.items[middle], &wanted) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static fr_status gather_corners(linker *self, side *first, const side *end)
{
    FR_LIST(fr_site) corners = {0};
    for (const side *each = first; each < end; each++) {
        const fr_fragment *fragment = &self->fragments->items[each->fragment];
        const fr_face *face = &fragment->faces[each->face];
        for (uint32_t corner = 3 * face->first; corner < 3 * (face->first + face->count); corner++) {
            fr_point point = fragment->points[fragment->triangles[corner / 3].at[corner % 3]];
            if (!fr_list_push(self->scratch, &corners,
                              (fr_site){.position = fr_point_vector(point), .number = each->fragment}))
                return FR_ERR_MEMORY;
        }
    }
    first->corners = fr_arena_array(self->scratch, 1, sizeof *first->corners);
    return first->corners ? fr_site_tree_build(first->corners, self->scratch, corners.items, corners.count)
                          : FR_ERR_MEMORY;
}

/* Gives each triangle to the fragment with the nearest corner. Without a gap, that corner is its own. */
static fr_status divide_face(linker *self, const fr_fragment *fragment, fr_face face, const fr_site_tree *corners)
{
    if (!fr_list_reserve(self->scratch, &self->keys, 2 * (size_t)face.count) ||
        !fr_list_reserve(self->scratch, &self->triangles, face.count))
        return FR_ERR_MEMORY;
    fr_keyed *keys = self->keys.items;
    fr_corners *triangles = fragment->triangles + face.first;
    uint32_t count = face.count;
    for (uint32_t t = 0; t < count; t++) {
        fr_near_site nearest;
        fr_site_tree_nearest(corners, fr_point_vector(fragment->points[triangles[t].at[0]]), &nearest, 1);
        keys[t] = (fr_keyed){corners->sites[nearest.index].number, t};
    }
    fr_keyed_sort(keys, keys + count, count);
    memcpy(self->triangles.items, triangles, count * sizeof *triangles);
    face.count = 0;
    for (uint32_t t = 0; t < count; t++) {
        triangles[t] = self->triangles.items[keys[t].index];
        face.count++;
        if (t + 1 < count && keys[t + 1].key == keys[t].key)
            continue;
        face.neighbour = keys[t].key;
        if (!fr_list_push(self->scratch, &self->faces, face))
            return FR_ERR_MEMORY;
        face.first += face.count;
        face.count = 0;
    }
    return FR_OK;
}

/* Whether the fragment has a cut toward the other's cell, and is of its group. */
static bool is_facing(const fr_fragment *fragment, const fr_fragment *other)
{
    for (uint32_t f = 0; fragment->group == other->group && f < fragment->face_count; f++)
        if (fragment->faces[f].neighbour == other->cell && fr_face_is_flat(fragment, &fragment->faces[f]))
            return true;
    return false;
}

static fr_status link_face(linker *self, const fr_fragment *fragment, fr_face face)
{
    uint32_t across = face.neighbour;
    uint32_t count = across < self->cell_count ? self->starts[across + 1] - self->starts[across] : 0;
    face.neighbour = FR_NONE;
    if (count == 1 && is_facing(&self->fragments->items[self->starts[across]], fragment))
        face.neighbour = self->starts[across];
    size_t first = count > 1 ? find_side(self, across, fragment->group, fragment->cell) : 0;
    size_t end = count > 1 ? find_side(self, across, fragment->group, fragment->cell + 1) : 0;
    if (first < end) {
        side *sides = self->sides.items;
        face.neighbour = sides[first].fragment;
        if (sides[end - 1].fragment != face.neighbour) {
            if (!sides[first].corners)
                FR_TRY(gather_corners(self, sides + first, sides + end));
            return divide_face(self, fragment, face, sides[first].corners);
        }
    }
    return fr_list_push(self->scratch, &self->faces, face) ? FR_OK : FR_ERR_MEMORY;
}

static fr_status link_all(linker *self, fr_arena *arena)
{
    size_t count = self->fragments->count;
    fr_fragment *fragments = self->fragments->items;
    size_t *firsts = fr_arena_array(self->scratch, count + 1, sizeof *firsts);
    self->starts = fr_arena_array(self->scratch, self->cell_count + 1, sizeof *self->starts);
    if (!firsts || !self->starts)
        return FR_ERR_MEMORY;
    FR_TRY(list_sides(self));
    for (size_t i = 0; i < count; i++) {
        if (i % 256 == 255)
            FR_TRY(fr_context_check(arena->context));
        firsts[i] = self->faces.count;
        for (const fr_face *face = fragments[i].faces; face < fragments[i].faces + fragments[i].face_count; face++) {
            if (fr_face_is_flat(&fragments[i], face))
                FR_TRY(link_face(self, &fragments[i], *face));
            else if (!fr_list_push(self->scratch, &self->faces, *face))
                return FR_ERR_MEMORY;
        }
    }
    firsts[count] = self->faces.count;
    /* Linking reads the old faces of other fragments, so they are replaced only now. */
    for (size_t i = 0; i < count && self->faces.items; i++) {
        uint32_t face_count = (uint32_t)(firsts[i + 1] - firsts[i]);
        if (face_count > fragments[i].face_count)
            fragments[i].faces = fr_arena_array(arena, face_count, sizeof(fr_face));
        if (!fragments[i].faces)
            return FR_ERR_MEMORY;
        memcpy(fragments[i].faces, self->faces.items + firsts[i], face_count * sizeof(fr_face));
        fragments[i].face_count = face_count;
    }
    return FR_OK;
}

fr_status fr_fragments_link(fr_arena *arena, fr_fragment_list *fragments, size_t cell_count)
{
    fr_arena scratch = fr_arena_make(arena->context);
    fr_status status =
        link_all(&(linker){.scratch = &scratch, .fragments = fragments, .cell_count = cell_count}, arena);
    fr_arena_release(&scratch);
    return status;
}

void fr_fragments_relink(fr_fragment_list *fragments, const uint32_t *numbers)
{
    for (fr_fragment *fragment = fragments->items; fragment < fragments->items + fragments->count; fragment++)
        for (fr_face *face = fragment->faces; face < fragment->faces + fragment->face_count; face++)
            if (face->neighbour != FR_NONE && fr_face_is_flat(fragment, face))
                face->neighbour = numbers[face->neighbour];
}

static void add_face(fr_bond *bond, const fr_fragment *fragment, const fr_face *face)
{
    fr_vec3 normal = fr_face_normal(face);
    for (uint32_t t = face->first; t < face->first + face->count; t++) {
        fr_vec3 at[3];
        fr_fragment_corners(fragment, t, at);
        double area = fabs(fr_vec3_dot(normal, fr_vec3_normal(at[0], at[1], at[2])));
        bond->area += area;
        bond->centroid = fr_vec3_step(bond->centroid, fr_vec3_add(at[0], fr_vec3_add(at[1], at[2])), area);
        bond->normal = fr_vec3_step(bond->normal, normal, area);
    }
}

fr_bond fr_bond_finish(fr_bond bond, const fr_lattice *lattice)
{
    bond.centroid = fr_lattice_to_world(lattice, fr_vec3_scale(bond.centroid, 1 / (3 * bond.area)));
    /* The walls of a fragment that another one surrounds face every way at once. */
    bond.normal = fr_vec3_length(bond.normal) > 0 ? fr_vec3_unit(bond.normal) : fr_vec3_make(0, 1, 0);
    bond.area *= lattice->step * lattice->step / 2;
    return bond;
}

/* `keys` is room for twice the fragment's faces. */
static fr_status add_bonds(fr_arena *arena, const fr_lattice *lattice, const fr_fragment *fragment, uint32_t number,
                           fr_keyed *keys, fr_bond_list *bonds)
{
    size_t count = 0;
    for (uint32_t f = 0; f < fragment->face_count; f++) {
        uint32_t neighbour = fragment->faces[f].neighbour;
        if (neighbour > number && neighbour != FR_NONE && fr_face_is_flat(fragment, &fragment->faces[f]))
            keys[count++] = (fr_keyed){neighbour, f};
    }
    fr_keyed_sort(keys, keys + count, count);
    for (size_t i = 0; i < count;) {
        fr_bond bond = {.a = number, .b = keys[i].key};
        for (; i < count && keys[i].key == bond.b; i++)
            add_face(&bond, fragment, &fragment->faces[keys[i].index]);
        if (bond.area > 0 && !fr_list_push(arena, bonds, fr_bond_finish(bond, lattice)))
            return FR_ERR_MEMORY;
    }
    return FR_OK;
}

fr_status fr_bonds_find(fr_arena *arena, const fr_lattice *lattice, const fr_fragment_list *fragments,
                        fr_bond_list *bonds)
{
    size_t most = 0, total = 0;
    for (size_t i = 0; i < fragments->count; i++) {
        most = fragments->items[i].face_count > most ? fragments->items[i].face_count : most;
        total += fragments->items[i].face_count;
    }
    bonds->count = 0;
    fr_keyed *keys = fr_arena_array(arena, 2 * most, sizeof *keys);
    if (!keys || !fr_list_reserve(arena, bonds, total / 2))
        return FR_ERR_MEMORY;
    for (uint32_t i = 0; i < fragments->count; i++) {
        if (i % 1024 == 1023)
            FR_TRY(fr_context_check(arena->context));
        FR_TRY(add_bonds(arena, lattice, &fragments->items[i], i, keys, bonds));
    }
    return FR_OK;
}

int fr_bonds_compare(const void *left, const void *right)
{
    const fr_bond *x = left, *y = right;
    return fr_compare_pairs(x->a, x->b, y->a, y->b);
}
