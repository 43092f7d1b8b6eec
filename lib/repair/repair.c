/* Takes a model through the stages that make it a solid. */
#include "mesh/bodies.h"
#include "mesh/edges.h"
#include "mesh/tree.h"
#include "repair/normals.h"
#include "repair/weld.h"

static fr_vec3 edge_start(const fr_solid *solid, uint32_t edge)
{
    return fr_lattice_to_world(&solid->lattice, fr_triangle_corner(solid, edge / 3, (int)(edge % 3)));
}

/* Whether another edge without an opposite runs the same way between the same points. */
static bool is_repeated(const fr_solid *solid, const uint32_t *opposites, uint32_t edge)
{
    for (uint32_t other = edge + 1; other < 3 * solid->triangles.count; other++)
        if (opposites[other] == FR_NONE && fr_edge_point(solid, other) == fr_edge_point(solid, edge) &&
            fr_edge_point(solid, fr_edge_next(other)) == fr_edge_point(solid, fr_edge_next(edge)))
            return true;
    return false;
}

static fr_status check_closed(fr_context *context, const fr_solid *solid, const uint32_t *opposites)
{
    uint32_t first = 0;
    size_t count = 0;
    for (uint32_t edge = 0; edge < 3 * solid->triangles.count; edge++)
        if (opposites[edge] == FR_NONE && count++ == 0)
            first = edge;
    if (count == 0)
        return FR_OK;
    fr_vec3 from = edge_start(solid, first), to = edge_start(solid, fr_edge_next(first));
    if (is_repeated(solid, opposites, first))
        return fr_fail(context, FR_ERR_MESH, "mesh_misoriented",
                       "The faces at the edge from (%g, %g, %g) to (%g, %g, %g) disagree about which side is outside. "
                       "Turn all faces outward.",
                       from.x, from.y, from.z, to.x, to.y, to.z);
    return fr_fail(context, FR_ERR_MESH, "mesh_open",
                   "The mesh is not closed: %zu edges lack a face on their other side, the first from (%g, %g, %g) to "
                   "(%g, %g, %g). Fill its holes and remove doubled faces.",
                   count, from.x, from.y, from.z, to.x, to.y, to.z);
}

static fr_status note_repair(fr_solid *solid, const char *code, size_t count)
{
    return count == 0 || fr_list_push(&solid->arena, &solid->repairs, (fr_repair){code, count}) ? FR_OK : FR_ERR_MEMORY;
}

static fr_status repair(fr_context *context, fr_arena *scratch, fr_solid *solid)
{
    const fr_model *model = solid->model;
    if (model->triangles.count > FR_MOST_TRIANGLES || model->positions.count > 3 * FR_MOST_TRIANGLES)
        return fr_fail(context, FR_ERR_MESH, "mesh_too_large",
                       "The mesh has %zu triangles and %zu positions, but the most are %zu and %zu. Simplify it.",
                       model->triangles.count, model->positions.count, FR_MOST_TRIANGLES, 3 * FR_MOST_TRIANGLES);
    fr_context_phase(context, 0.15);
    FR_TRY(fr_context_poll(context, 0));
    FR_TRY(fr_weld_model(context, scratch, solid));
    FR_TRY(note_repair(solid, "collapsed_faces_dropped", model->triangles.count - solid->triangles.count));

    fr_context_phase(context, 0.35);
    uint32_t *opposites;
    FR_TRY(fr_edges_pair(context, scratch, solid, &opposites));
    FR_TRY(check_closed(context, solid, opposites));
    solid->was_closed = true;

    fr_context_phase(context, 0.55);
    FR_TRY(fr_normals_complete(context, scratch, solid, model->attributes.items, opposites));
    fr_context_phase(context, 1);
    return fr_bodies_build(context, solid, opposites);
}

fr_status fr_model_repair(const fr_model *model, const fr_recipe *recipe, const fr_call *call, fr_solid **out,
                          fr_error *error)
{
    (void)recipe; /* No parameter bears on a closed model. */
    fr_context context;
    fr_context_begin(&context, call, model->arena.held_bytes);
    fr_arena scratch = fr_arena_make(&context);
    fr_solid solid = {.arena = fr_arena_make(&context), .model = model};
    *out = fr_arena_array(&solid.arena, 1, sizeof solid);
    fr_status status = *out ? repair(&context, &scratch, &solid) : FR_ERR_MEMORY;
    fr_arena_release(&scratch);
    if (status == FR_OK) {
        fr_arena_detach(&solid.arena);
        **out = solid;
    } else {
        fr_arena_release(&solid.arena);
        *out = NULL;
    }
    return fr_context_end(&context, status, error);
}

void fr_solid_free(fr_solid *solid)
{
    if (solid)
        fr_arena_release(&solid->arena);
}
