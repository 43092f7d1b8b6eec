/* Draco has no C interface. It is called directly, because assimp changes and drops attributes. */
#include <draco/attributes/attribute_octahedron_transform.h>
#include <draco/attributes/attribute_quantization_transform.h>
#include <draco/compression/attributes/normal_compression_utils.h>
#include <draco/compression/mesh/mesh_edgebreaker_decoder.h>
#include <draco/compression/mesh/mesh_sequential_decoder.h>

#include <algorithm>
#include <cstring>
#include <limits>
#include <stdexcept>
#include <vector>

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

/* Debian's Draco fuses multiplications and additions on ARM64, so its floats are made again here from the integers. */
void dequantize(const draco::PointAttribute &integers, draco::PointAttribute &floats)
{
    draco::AttributeQuantizationTransform grid;
    draco::AttributeOctahedronTransform octahedron;
    draco::OctahedronToolBox normals;
    const bool is_normal =
        octahedron.InitFromAttribute(integers) && normals.SetQuantizationBits(octahedron.quantization_bits());
    if (!is_normal && !grid.InitFromAttribute(integers))
        return;
    if (floats.data_type() != draco::DT_FLOAT32 || integers.size() < floats.size() ||
        (is_normal && floats.num_components() != 3))
        throw std::runtime_error("a quantised attribute is inconsistent");
    const float step = is_normal ? 0 : grid.range() / static_cast<float>((1U << grid.quantization_bits()) - 1);
    std::vector<int32_t> in(integers.num_components());
    std::vector<float> out(floats.num_components());
    for (draco::AttributeValueIndex index(0); index < static_cast<uint32_t>(floats.size()); ++index) {
        integers.GetValue(index, in.data());
        if (is_normal)
            normals.QuantizedOctahedralCoordsToUnitVector(in.at(0), in.at(1), out.data());
        for (size_t k = 0; !is_normal && k < out.size(); k++)
            out[k] = static_cast<float>(in.at(k)) * step + grid.min_values().at(k);
        floats.SetAttributeValue(index, out.data());
    }
}

void check(const draco::Status &status)
{
    if (!status.ok())
        throw std::runtime_error(status.error_msg());
}

/* draco::Decoder would choose the same, but does not show the integers. */
std::unique_ptr<draco::MeshDecoder> choose_decoder(draco::DecoderBuffer buffer)
{
    draco::DracoHeader header;
    check(draco::PointCloudDecoder::DecodeHeader(&buffer, &header));
    if (header.encoder_type != draco::TRIANGULAR_MESH)
        throw std::runtime_error("it is not a mesh");
    if (header.encoder_method == draco::MESH_SEQUENTIAL_ENCODING)
        return std::make_unique<draco::MeshSequentialDecoder>();
    if (header.encoder_method == draco::MESH_EDGEBREAKER_ENCODING)
        return std::make_unique<draco::MeshEdgebreakerDecoder>();
    throw std::runtime_error("its encoding is unknown");
}

std::unique_ptr<draco::Mesh> decode(const fr_wire_request &request, const char *bytes)
{
    draco::DecoderBuffer buffer;
    buffer.Init(bytes, request.size);
    const draco::DecoderOptions options;
    auto mesh = std::make_unique<draco::Mesh>();
    const auto decoder = choose_decoder(buffer);
    check(decoder->Decode(options, &buffer, mesh.get()));
    for (int32_t i = 0; i < mesh->num_attributes(); i++)
        if (const draco::PointAttribute *integers = decoder->GetPortableAttribute(i))
            dequantize(*integers, *mesh->attribute(i));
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
