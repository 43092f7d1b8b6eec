/* UsdPhysics: rigid bodies with their hulls, physics materials, and a joint for each bond. */
#include "mesh/substance.h"
#include "write/relay.h"
#include "write/usd/usd.h"

#define JOINT_BYTES 300 /* The usual length of one. */

void fr_usd_physics_write_materials(const fr_usd_layer *layer, fr_output *output)
{
    size_t count = layer->physics_materials.distinct.keys.count;
    if (count == 0)
        return;
    fr_output_text(output, "def Scope \"PhysicsMaterials\"\n{\n");
    for (size_t i = 0; i < count; i++) {
        fr_physics_material material = fr_physics_materials_at(&layer->physics_materials, i);
        fr_usd_print(output, "def Material \"physics_%zu\" (prepend apiSchemas = [\"PhysicsMaterialAPI\"])\n{\n", i);
        if (!isnan(material.friction)) {
            fr_usd_put(output, "float physics:staticFriction", &material.friction, 1);
            fr_usd_put(output, "float physics:dynamicFriction", &material.friction, 1);
        }
        if (!isnan(material.restitution))
            fr_usd_put(output, "float physics:restitution", &material.restitution, 1);
        fr_output_text(output, "}\n");
    }
    fr_output_text(output, "}\n");
}

static void write_hull(const fr_result *result, const fr_usd_layer *layer, size_t fragment, uint32_t hull,
                       fr_output *output)
{
    uint32_t material = layer->physics_materials.of_fragments[fragment];
    fr_output_text(output, "def Mesh \"");
    fr_node_write_hull_name(result, fragment, hull, output);
    fr_usd_print(output,
                 "\" (prepend apiSchemas = [\"PhysicsCollisionAPI\", \"PhysicsMeshCollisionAPI\"%s])\n{\n"
                 "uniform token purpose = \"guide\"\nuniform token physics:approximation = \"convexHull\"\n",
                 material == FR_NONE ? "" : ", \"MaterialBindingAPI\"");
    if (material != FR_NONE)
        fr_usd_print(output, "rel material:binding:physics = </%s/PhysicsMaterials/physics_%u>\n", layer->root,
                     material);
    fr_usd_hull_write_shape(result, fragment, &result->fragments.items[fragment].collider[hull], output);
    fr_output_text(output, "}\n");
}

/* An anchor is kinematic, so it holds its joints and keeps a mass for when it is let go. */
void fr_usd_physics_write_body(const fr_result *result, const fr_usd_layer *layer, size_t fragment, fr_output *output)
{
    const fr_fragment *piece = &result->fragments.items[fragment];
    const double *axes = result->inertias[fragment].orientation;
    if (piece->anchored || (result->options.animate != FR_ANIMATE_NONE && fragment < fr_result_finest_count(result)))
        fr_output_text(output, "bool physics:kinematicEnabled = 1\n");
    fr_usd_put(output, "float physics:mass", &(double){fr_node_mass(result, fragment)}, 1);
    fr_output_text(output, "point3f physics:centerOfMass = (0,0,0)\n");
    fr_usd_put(output, "float3 physics:diagonalInertia", result->inertias[fragment].moments.at, 3);
    fr_usd_put(output, "quatf physics:principalAxes", (double[]){axes[3], axes[0], axes[1], axes[2]}, 4);
    for (uint32_t hull = 0; hull < piece->hull_count; hull++)
        write_hull(result, layer, fragment, hull, output);
}

static fr_status write_joint(fr_writer *writer, const void *job, size_t index)
{
    const fr_usd_layer *layer = job;
    const fr_bond *bond = &writer->result->bonds.items[index];
    fr_output *output = writer->output;
    fr_usd_print(output, "def PhysicsFixedJoint \"bond_%04zu\"\n{\n", index);
    for (int side = 0; side < 2; side++) {
        uint32_t fragment = side ? bond->b : bond->a;
        fr_vec3 place = fr_vec3_sub(bond->centroid, fr_result_pivot(writer->result, fragment));
        fr_usd_print(output, "rel physics:body%d = </%s/", side, layer->root);
        fr_node_write_name(fragment, output);
        fr_output_text(output, ">\n");
        fr_usd_put(output, side ? "point3f physics:localPos1" : "point3f physics:localPos0", place.at, 3);
    }
    fr_usd_put(output, "float physics:breakForce", &(double){fr_bond_strength(writer->result, bond)}, 1);
    fr_output_text(output, "}\n");
    return FR_OK;
}

fr_status fr_usd_physics_write_joints(fr_writer *writer, const fr_usd_layer *layer)
{
    const fr_result *result = writer->result;
    if (!result->options.physics || !result->options.bonds)
        return FR_OK;
    fr_output_text(writer->output, "def Scope \"Joints\"\n{\n");
    FR_TRY(fr_relay_write(writer, result->bonds.count, JOINT_BYTES, write_joint, layer));
    fr_output_text(writer->output, "}\n");
    return FR_OK;
}
