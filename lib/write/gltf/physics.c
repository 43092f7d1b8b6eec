/* Rigid bodies, as KHR_physics_rigid_bodies and as OMI_physics_body with OMI_physics_shape. Hull i is shape i. */
#include "write/gltf/gltf.h"

#define KHR_BODY "KHR_physics_rigid_bodies"
#define OMI_BODY "OMI_physics_body"
#define OMI_SHAPE "OMI_physics_shape"

const char *const fr_gltf_physics_extensions[] = {KHR_BODY, OMI_BODY, OMI_SHAPE, NULL};

/* ---- The document ---- */

static void write_material(fr_physics_material material, fr_output *output)
{
    fr_json_begin_object(output, NULL);
    if (!isnan(material.friction)) {
        fr_json_put_double(output, "staticFriction", material.friction);
        fr_json_put_double(output, "dynamicFriction", material.friction);
    }
    if (!isnan(material.restitution))
        fr_json_put_double(output, "restitution", material.restitution);
    fr_json_end(output);
}

/* Both extensions write them alike. */
static void write_materials(const fr_gltf_colliders *plan, fr_output *output)
{
    fr_json_begin_array(output, "physicsMaterials");
    for (size_t i = 0; i < plan->materials.distinct.keys.count; i++)
        write_material(fr_physics_materials_at(&plan->materials, i), output);
    fr_json_end(output);
}

void fr_gltf_physics_write_document(const fr_result *result, const fr_gltf_colliders *plan, fr_output *output)
{
    fr_json_begin_object(output, "extensions");
    fr_json_begin_object(output, KHR_BODY); /* Even if it is empty: the importer by the draft's author looks for it. */
    if (plan->materials.distinct.keys.count > 0) {
        write_materials(plan, output);
        fr_json_end(output);
        fr_json_begin_object(output, OMI_BODY);
        write_materials(plan, output);
    }
    fr_json_end(output);
    fr_json_begin_object(output, OMI_SHAPE);
    fr_json_begin_array(output, "shapes");
    for (size_t i = 0; i < plan->hulls.count && output->status == FR_OK; i++) {
        fr_json_begin_object(output, NULL);
        fr_json_put_word(output, "type", "convex");
        fr_json_begin_object(output, "convex");
        fr_json_put_integer(output, "mesh", fr_gltf_hull_mesh(result, i));
        fr_json_end_many(output, 2);
    }
    fr_json_end_many(output, 3);
}

/* ---- Colliders ---- */

static void write_material_index(const fr_gltf_colliders *plan, size_t hull, fr_output *output)
{
    uint32_t material = plan->materials.of_fragments[plan->hulls.items[hull].fragment];
    if (material != FR_NONE)
        fr_json_put_integer(output, "physicsMaterial", material);
}

static void write_khr_collider(const fr_result *result, const fr_gltf_colliders *plan, size_t hull, fr_output *output)
{
    fr_json_begin_object(output, "collider");
    fr_json_begin_object(output, "geometry");
    fr_json_put_integer(output, "mesh", fr_gltf_hull_mesh(result, hull));
    fr_json_put_bool(output, "convexHull", true);
    fr_json_end(output);
    write_material_index(plan, hull, output);
    fr_json_end(output);
}

static void write_omi_collider(const fr_gltf_colliders *plan, size_t hull, fr_output *output)
{
    fr_json_begin_object(output, "collider");
    fr_json_put_integer(output, "shape", hull);
    write_material_index(plan, hull, output);
    fr_json_end(output);
}

void fr_gltf_physics_write_hull(const fr_result *result, const fr_gltf_colliders *plan, size_t hull, fr_output *output)
{
    fr_json_begin_object(output, "extensions");
    fr_json_begin_object(output, KHR_BODY);
    write_khr_collider(result, plan, hull, output);
    fr_json_end(output);
    fr_json_begin_object(output, OMI_BODY);
    write_omi_collider(plan, hull, output);
    fr_json_end_many(output, 2);
}

/* ---- Bodies ---- */

/* The animation decides where each fragment of the finest level is, even one that it leaves in place. */
static bool is_kinematic(const fr_result *result, size_t fragment)
{
    return fr_gltf_has_body_children(result) && result->options.animate != FR_ANIMATE_NONE &&
           fragment < fr_result_finest_count(result);
}

/* A body without "motion" is static. */
static void write_khr_motion(const fr_result *result, size_t fragment, fr_output *output)
{
    if (result->fragments.items[fragment].anchored)
        return;
    fr_json_begin_object(output, "motion");
    if (is_kinematic(result, fragment))
        fr_json_put_bool(output, "isKinematic", true);
    fr_json_put_measure(output, "mass", fr_node_mass(result, fragment));
    fr_json_put_raw(output, "centerOfMass", "[0,0,0]");
    fr_node_write_inertia(&result->inertias[fragment], "inertiaDiagonal", "inertiaOrientation", output);
    fr_json_end(output);
}

/* It has no inertia, since Godot would take the moments without their orientation. */
static void write_omi_motion(const fr_result *result, size_t fragment, fr_output *output)
{
    fr_json_begin_object(output, "motion");
    if (result->fragments.items[fragment].anchored) {
        fr_json_put_word(output, "type", "static");
    } else {
        fr_json_put_word(output, "type", is_kinematic(result, fragment) ? "kinematic" : "dynamic");
        fr_json_put_measure(output, "mass", fr_node_mass(result, fragment));
    }
    fr_json_end(output);
}

void fr_gltf_physics_write_body(const fr_result *result, const fr_gltf_colliders *plan, size_t fragment,
                                fr_output *output)
{
    bool holds_hull = !fr_gltf_has_body_children(result); /* Its only one, which has the fragment's number. */
    fr_json_begin_object(output, "extensions");
    fr_json_begin_object(output, KHR_BODY);
    write_khr_motion(result, fragment, output);
    if (holds_hull)
        write_khr_collider(result, plan, fragment, output);
    fr_json_end(output);
    fr_json_begin_object(output, OMI_BODY);
    write_omi_motion(result, fragment, output);
    if (holds_hull)
        write_omi_collider(plan, fragment, output);
    fr_json_end_many(output, 2);
}
