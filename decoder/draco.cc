/* Draco has no C interface. It is called directly, because assimp changes and drops attributes. */
#include <draco/compression/decode.h>

#include <algorithm>
#include <cstring>
#include <limits>
#include <stdexcept>

#include "decoder.h"

namespace
{

template <typename Component> float component(const uint8_t *bytes, uint32_t index, bool normalized)
{
    Component value;
    std::memcpy(&value, bytes + index * sizeof value, sizeof value);
    if (!normalized)
        return static_cast<float>(value);
    return std::max(static_cast<float>(value) / static_cast<float>(std::numeric_limits<Component>::max()), -1.0F);
}

float component(draco::DataType type, const uint8_t *bytes, uint32_t index, bool normalized)
{
    switch (type) {
    case draco::DT_INT8:
        return component<int8_t>(bytes, index, normalized);
    case draco::DT_UINT8:
        return component<uint8_t>(bytes, index, normalized);
    case draco::DT_INT16:
        return component<int16_t>(bytes, index, normalized);
    case draco::DT_UINT16:
        return component<uint16_t>(bytes, index, normalized);
    case draco::DT_INT32:
        return component<int32_t>(bytes, index, normalized);
    case draco::DT_UINT32:
        return component<uint32_t>(bytes, index, normalized);
    default:
        return component<float>(bytes, index, false);
    }
}

void check_attribute(const draco::Mesh &mesh, const fr_wire_attribute &wanted)
{
    const draco::PointAttribute *attribute = mesh.GetAttributeByUniqueId(wanted.id);
    const std::string name = "attribute " + std::to_string(wanted.id);
    if (!attribute)
        throw std::runtime_error("it has no " + name);
    if (attribute->num_components() != wanted.width || attribute->data_type() == draco::DT_BOOL ||
        draco::DataTypeLength(attribute->data_type()) > 4)
        throw std::runtime_error(name + " is of another type than its accessor");
}

std::unique_ptr<draco::Mesh> decode(const fr_wire_request &request, const char *bytes)
{
    draco::DecoderBuffer buffer;
    buffer.Init(bytes, request.size);
    auto decoded = draco::Decoder().DecodeMeshFromBuffer(&buffer);
    if (!decoded.ok())
        throw std::runtime_error(decoded.status().error_msg());
    std::unique_ptr<draco::Mesh> mesh = std::move(decoded).value();
    for (uint32_t i = 0; i < request.attribute_count; i++)
        check_attribute(*mesh, request.attributes[i]);
    return mesh;
}

void answer_attribute(const draco::Mesh &mesh, const fr_wire_attribute &wanted)
{
    const draco::PointAttribute *attribute = mesh.GetAttributeByUniqueId(wanted.id);
    for (draco::PointIndex point(0); point < mesh.num_points(); ++point) {
        const uint8_t *bytes = attribute->GetAddressOfMappedIndex(point);
        for (uint32_t k = 0; k < wanted.width; k++) {
            const float value = component(attribute->data_type(), bytes, k, wanted.normalized != 0);
            answer_bytes(&value, sizeof value);
        }
    }
}

void answer_mesh(const draco::Mesh &mesh, const fr_wire_request &request)
{
    const fr_wire_draco counts = {mesh.num_points(), mesh.num_faces()};
    answer_verdict(FR_WIRE_DONE, "");
    answer_bytes(&counts, sizeof counts);
    for (draco::FaceIndex face(0); face < mesh.num_faces(); ++face) {
        for (const draco::PointIndex &corner : mesh.face(face)) {
            const uint32_t index = corner.value();
            answer_bytes(&index, sizeof index);
        }
    }
    for (uint32_t i = 0; i < request.attribute_count; i++)
        answer_attribute(mesh, request.attributes[i]);
}

} // namespace

void draco_decode(const fr_wire_request *request, const char *bytes)
{
    try {
        answer_mesh(*decode(*request, bytes), *request);
    } catch (const std::bad_alloc &) {
        answer_verdict(FR_WIRE_NO_MEMORY, "");
    } catch (const std::exception &failure) {
        answer_verdict(FR_WIRE_DAMAGED, failure.what());
    }
}
