#include "read/gltf/skin.h"

#include <stdio.h>

static fr_status add_influence(fr_gltf *document, fr_gltf_primitive *primitive, fr_gltf_item attributes,
                               const char *name)
{
    fr_gltf_accessor *values;
    FR_TRY(fr_gltf_accessor_find(document, attributes, name, &values));
    if (!values)
        return fr_gltf_fail(document, primitive->item, "has a skinned primitive without %s", name);
    FR_TRY(fr_gltf_accessor_expect(document, values, name, 4, 4, primitive->attributes[0].values->count));
    const char *kept = fr_gltf_member(attributes.json, name)->string;
    primitive->attributes[primitive->attribute_count + primitive->influence_count++] =
        (fr_gltf_attribute){kept, FR_NONE, values};
    return FR_OK;
}

fr_status fr_gltf_influences_describe(fr_gltf *document, fr_gltf_primitive *primitive)
{
    fr_gltf_item attributes = fr_gltf_within(primitive->item, fr_gltf_member(primitive->item.json, "attributes"));
    for (unsigned set = 0;; set++) {
        char joints[32], weights[32];
        (void)snprintf(joints, sizeof joints, "JOINTS_%u", set);
        (void)snprintf(weights, sizeof weights, "WEIGHTS_%u", set);
        if (!fr_gltf_member(attributes.json, joints) && !fr_gltf_member(attributes.json, weights))
            return FR_OK;
        if (set == FR_GLTF_MOST_JOINT_SETS)
            return fr_gltf_too_large(document, FR_GLTF_MOST_JOINT_SETS, "sets of joints in one primitive");
        FR_TRY(add_influence(document, primitive, attributes, joints));
        FR_TRY(add_influence(document, primitive, attributes, weights));
    }
}

/* Returns how many joints an element names, each with its weight. */
static size_t read_influences(const fr_gltf_primitive *primitive, uint32_t element, double *joints, double *weights)
{
    const fr_gltf_attribute *influences = primitive->attributes + primitive->attribute_count;
    size_t count = 0;
    for (size_t i = 0; i < primitive->influence_count; i += 2, count += 4) {
        fr_gltf_accessor_get(influences[i].values, element, joints + count);
        fr_gltf_accessor_get(influences[i + 1].values, element, weights + count);
    }
    return count;
}

const fr_gltf_transform *fr_gltf_skin_main_joint(const fr_gltf_skin *skin, const fr_gltf_primitive *primitive)
{
    double joints[4 * FR_GLTF_MOST_JOINT_SETS] = {0}, weights[4 * FR_GLTF_MOST_JOINT_SETS] = {0};
    size_t count = primitive->vertex_count ? read_influences(primitive, primitive->vertices[0], joints, weights) : 0;
    size_t best = 0;
    for (size_t i = 1; i < count; i++)
        best = weights[i] > weights[best] ? i : best;
    /* A joint that the skin lacks is refused when the vertex is placed. */
    return &skin->joints[joints[best] >= 0 && joints[best] < skin->joint_count ? (size_t)joints[best] : 0];
}

/* Weights count by their share of the sum. As in viewers, a vertex without any follows the first joint that it names.
 */
fr_status fr_gltf_skin_blend(const fr_gltf *document, const fr_gltf_skin *skin, const fr_gltf_primitive *primitive,
                             uint32_t element, fr_gltf_transform *out, bool *is_mirrored)
{
    double joints[4 * FR_GLTF_MOST_JOINT_SETS], weights[4 * FR_GLTF_MOST_JOINT_SETS], sum = 0, mirrored = 0;
    size_t count = read_influences(primitive, element, joints, weights);
    for (size_t i = 0; i < count; i++)
        sum += weights[i] > 0 ? weights[i] : 0;
    if (sum == 0)
        sum = weights[0] = 1;
    *out = (fr_gltf_transform){0};
    for (size_t i = 0; i < count; i++) {
        if (!(weights[i] > 0))
            continue;
        if (!(joints[i] >= 0 && joints[i] < skin->joint_count) || joints[i] != floor(joints[i]))
            return fr_gltf_fail(document, primitive->item,
                                "binds vertex %u to joint %g, but skins[%u] has the joints 0 to %u", element, joints[i],
                                skin->index, skin->joint_count - 1);
        const fr_gltf_transform *joint = &skin->joints[(size_t)joints[i]];
        double share = weights[i] / sum;
        for (int k = 0; k < 3; k++)
            out->axes[k] = fr_vec3_step(out->axes[k], joint->axes[k], share);
        out->origin = fr_vec3_step(out->origin, joint->origin, share);
        mirrored += fr_gltf_mirrors(joint) ? share : 0;
    }
    *is_mirrored = mirrored > 0.5;
    return FR_OK;
}
