#include "io/gltf/compression.h"

#include <draco/compression/decode.h>
#include <meshoptimizer.h>

#include "io/gltf/meshopt_vertices.h"

namespace vbake::gltf {
namespace {

// meshopt's best case is one byte for 1,024. A higher ratio is refused before allocating.
constexpr size_t kMaxMeshoptRatio = 1024;

// meshopt's decoders assert on a bad layout, so it is rejected first.
void require_meshopt_layout(bool holds, const std::string& mode, size_t stride) {
  if (!holds) reject("meshopt's {} does not suit its count or its byteStride of {}", mode, stride);
}

void apply_filter(const std::string& filter, Bytes& bytes, size_t count, size_t stride) {
  if (filter == "OCTAHEDRAL") {
    require_meshopt_layout(stride == 4 || stride == 8, filter, stride);
    meshopt_decodeFilterOct(bytes.data(), count, stride);
  } else if (filter == "QUATERNION") {
    require_meshopt_layout(stride == 8, filter, stride);
    meshopt_decodeFilterQuat(bytes.data(), count, stride);
  } else if (filter == "EXPONENTIAL") {
    require_meshopt_layout(stride % 4 == 0, filter, stride);
    meshopt_decodeFilterExp(bytes.data(), count, stride);
  } else if (filter == "COLOR") {
    require_meshopt_layout(stride == 4 || stride == 8, filter, stride);
    decode_meshopt_colors(stride, bytes);
  } else if (filter != "NONE") {
    reject("meshopt filter \"{}\" is unknown", filter);
  }
}

}  // namespace

Bytes decode_meshopt(const Json& extension, std::span<const uint8_t> stored, size_t length) {
  const size_t count = size_member(extension, "count");
  const size_t stride = size_member(extension, "byteStride");
  const auto mode = text_member(extension, "mode");
  require_meshopt_layout(stride > 0 && stride <= 256 && count * stride == length, mode, stride);
  if (length > kMaxMeshoptRatio * stored.size()) reject("its meshopt data is truncated");

  Bytes bytes(length);
  int status = 0;
  if (mode == "ATTRIBUTES") {
    require_meshopt_layout(stride % 4 == 0, mode, stride);
    if (!stored.empty() && stored[0] == kMeshoptVersion1) {
      decode_meshopt_version1(stored, stride, bytes);
    } else {
      status =
          meshopt_decodeVertexBuffer(bytes.data(), count, stride, stored.data(), stored.size());
    }
  } else if (mode == "TRIANGLES") {
    require_meshopt_layout((stride == 2 || stride == 4) && count % 3 == 0, mode, stride);
    status = meshopt_decodeIndexBuffer(bytes.data(), count, stride, stored.data(), stored.size());
  } else if (mode == "INDICES") {
    require_meshopt_layout(stride == 2 || stride == 4, mode, stride);
    status = meshopt_decodeIndexSequence(bytes.data(), count, stride, stored.data(), stored.size());
  } else {
    reject("meshopt mode \"{}\" is unknown", mode);
  }
  if (status != 0) reject("its meshopt data is damaged");
  apply_filter(text_member(extension, "filter", "NONE"), bytes, count, stride);
  return bytes;
}

DracoMesh::DracoMesh(std::span<const uint8_t> stored) {
  draco::DecoderBuffer buffer;
  buffer.Init(reinterpret_cast<const char*>(stored.data()), stored.size());
  auto decoded = draco::Decoder().DecodeMeshFromBuffer(&buffer);
  if (!decoded.ok()) reject("its Draco data is damaged: {}", decoded.status().error_msg());
  mesh_ = std::move(decoded).value();
}

DracoMesh::~DracoMesh() = default;

std::vector<uint32_t> DracoMesh::read_indices() const {
  std::vector<uint32_t> indices;
  indices.reserve(size_t{3} * mesh_->num_faces());
  for (draco::FaceIndex face(0); face < mesh_->num_faces(); ++face) {
    for (const draco::PointIndex& point : mesh_->face(face)) indices.push_back(point.value());
  }
  return indices;
}

std::vector<float> DracoMesh::read_floats(size_t id, size_t width) const {
  const draco::PointAttribute* stored = mesh_->GetAttributeByUniqueId(static_cast<uint32_t>(id));
  if (stored == nullptr || stored->num_components() != width) {
    reject("its Draco data has no attribute {} with {} components", id, width);
  }
  draco::GeometryAttribute raw = *static_cast<const draco::GeometryAttribute*>(stored);
  raw.set_normalized(false);
  std::vector<float> values(mesh_->num_points() * width);
  for (draco::PointIndex point(0); point < mesh_->num_points(); ++point) {
    if (!raw.ConvertValue(stored->mapped_index(point), &values[point.value() * width])) {
      reject("its Draco attribute {} is damaged", id);
    }
  }
  return values;
}

}  // namespace vbake::gltf
