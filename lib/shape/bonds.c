#include "shape/bonds.h"

#include "clip/touch.h"

/* Until it is finished, a bond holds sums: twice the area in steps, and centroid and normal weighted by that. */
static void add_face(fr_bond *bond, const fr_fragment *fragment, const fr_face *face)
{
    fr_vec3 normal = fr_vec3_make(face->normal[0], face->normal[1], face->normal[2]);
    for (uint32_t t = face->first; t < face->first + face->count; t++) {
        fr_vec3 at[3];
        fr_fragment_corners(fragment, t, at);
        double area = fabs(fr_vec3_dot(normal, fr_vec3_cross(fr_vec3_sub(at[1], at[0]), fr_vec3_sub(at[2], at[0]))));
        bond->area += area;
        bond->centroid = fr_vec3_step(bond->centroid, fr_vec3_add(at[0], fr_vec3_add(at[1], at[2])), area);
        bond->normal = fr_vec3_step(bond->normal, normal, area);
    }
}

static fr_bond finish(fr_bond bond, const fr_lattice *lattice)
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
        if (bond.area > 0 && !fr_list_push(arena, bonds, finish(bond, lattice)))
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
