#include "io/gltf/accessors.h"

#include <algorithm>
#include <cstring>
#include <limits>

#include "io/gltf/limits.h"

namespace vbake::gltf {
namespace {

// Calls `use` with a value of the C++ type that stands for a componentType.
template <class Use>
void with_component(size_t component_type, Use&& use) {
  switch (component_type) {
    case 5120:
      return use(int8_t{});
    case 5121:
      return use(uint8_t{});
    case 5122:
      return use(int16_t{});
    case 5123:
      return use(uint16_t{});
    case 5125:
      return use(uint32_t{});
    case 5126:
      return use(float{});
    default:
      reject("componentType {} is unknown", component_type);
  }
}

}  // namespace

std::span<const uint8_t> Accessors::stored_bytes(const Json& view) const {
  if (size_member(view, "buffer") != 0) reject("its buffer has no data");
  return std::span(document_.binary)
      .subspan(size_member(view, "byteOffset", 0), size_member(view, "byteLength"));
}

std::span<const uint8_t> Accessors::view_bytes(const Json& index) {
  const Json& view = document_.element("bufferViews", index);
  const char* compression = find_meshopt_name(view);
  if (compression == nullptr) return stored_bytes(view);
  const Json* meshopt = find_extension(view, compression);
  const size_t key = as_size(index, "bufferView");
  if (!decoded_views_.contains(key)) {
    decoded_views_[key] = with_error_context(fmt::format("buffer view {}", key), [&] {
      return decode_meshopt(*meshopt, stored_bytes(*meshopt), size_member(view, "byteLength"));
    });
  }
  return decoded_views_[key];
}

const DracoMesh& Accessors::draco_mesh(const Json& view) {
  std::unique_ptr<DracoMesh>& mesh = draco_meshes_[as_size(view, "bufferView")];
  if (!mesh) mesh = std::make_unique<DracoMesh>(view_bytes(view));
  return *mesh;
}

void Accessors::decode_draco_meshes(std::span<const Json* const> nodes) {
  std::vector<std::pair<std::unique_ptr<DracoMesh>*, std::span<const uint8_t>>> jobs;
  for (const Json* node : nodes) {
    try {
      for (const Json& primitive :
           array_member(document_.element("meshes", node->at("mesh")), "primitives")) {
        const Json* draco = find_extension(primitive, kDraco);
        if (draco == nullptr) continue;
        const Json& view = draco->at("bufferView");
        const auto [place, is_new] = draco_meshes_.try_emplace(as_size(view, "bufferView"));
        if (is_new) jobs.emplace_back(&place->second, view_bytes(view));
      }
    } catch (const std::exception&) {
      break;
    }
  }
#pragma omp parallel for schedule(dynamic) if (jobs.size() > 1)
  for (const auto& job : jobs) {
    try {
      *job.first = std::make_unique<DracoMesh>(job.second);
    } catch (const std::exception&) {
      job.first->reset();
    }
  }
}

// `place` has a bufferView and a byteOffset: an accessor, or its sparse indices or values.
template <class T>
std::vector<T> Accessors::read_elements(const Json& place, size_t component_type, size_t count,
                                        size_t width) {
  const Json& view = place.at("bufferView");
  const auto bytes = view_bytes(view);
  const size_t offset = size_member(place, "byteOffset", 0);
  const size_t given_stride = size_member(document_.element("bufferViews", view), "byteStride", 0);
  std::vector<T> values;
  with_component(component_type, [&]<class Component>(Component component) {
    if (std::is_integral_v<T> && !std::is_unsigned_v<Component>) {
      reject("indices must be unsigned integers");
    }
    const size_t size = width * sizeof component;
    const size_t stride = given_stride > 0 ? given_stride : size;
    if (stride < size || stride > 252) reject("byteStride {} does not suit its elements", stride);
    const size_t end = count == 0 ? 0 : offset + (count - 1) * stride + size;
    if (end > bytes.size()) {
      reject("out of range: it ends at byte {} of a buffer view of {} bytes", end, bytes.size());
    }
    values.resize(count * width);
    for (size_t i = 0; i < count; ++i) {
      for (size_t c = 0; c < width; ++c) {
        std::memcpy(&component, &bytes[offset + i * stride + c * sizeof component],
                    sizeof component);
        values[i * width + c] = static_cast<T>(+component);
      }
    }
  });
  return values;
}

template <class T>
std::vector<T> Accessors::read(const Json& accessor, size_t width) {
  const auto type = text_member(accessor, "type");
  if (type != type_of_width(width)) reject("it is {}, not {}", type, type_of_width(width));
  const size_t count = size_member(accessor, "count");
  if (count > 3 * kMaxElements / width) reject("its count of {} is past the limit", count);
  // An accessor without data is all zeros. It accompanies stored vertices, which take at least a
  // few bits each, so the file's size bounds its count.
  if (!accessor.contains("bufferView") && count > (1 << 20) + 8 * document_.binary.size())
    reject("it has no data, and its count of {} is past the limit for so small a file", count);
  const size_t component_type = size_member(accessor, "componentType");
  std::vector<T> values = accessor.contains("bufferView")
                              ? read_elements<T>(accessor, component_type, count, width)
                              : std::vector<T>(count * width);
  if (!accessor.contains("sparse")) return values;

  const Json& sparse = object_member(accessor, "sparse");
  const size_t changes = size_member(sparse, "count");
  if (changes > count) reject("it has {} sparse values for {} elements", changes, count);
  const Json& indices = object_member(sparse, "indices");
  const auto places =
      read_elements<uint32_t>(indices, size_member(indices, "componentType"), changes, 1);
  const auto changed =
      read_elements<T>(object_member(sparse, "values"), component_type, changes, width);
  for (size_t i = 0; i < changes; ++i) {
    if (places[i] >= count) reject("sparse index {} is out of range of {}", places[i], count);
    std::copy_n(&changed[i * width], width, &values[places[i] * width]);
  }
  return values;
}

std::vector<float> Accessors::read_floats(const Json& index, size_t width) {
  const Json& accessor = document_.element("accessors", index);
  return with_error_context("accessor " + index.dump(), [&] {
    std::vector<float> values = read<float>(accessor, width);
    apply_normalization(accessor, values);
    return values;
  });
}

std::vector<uint32_t> Accessors::read_indices(const Json& index) {
  const Json& accessor = document_.element("accessors", index);
  return with_error_context("accessor " + index.dump(),
                            [&] { return read<uint32_t>(accessor, 1); });
}

size_t add_vertex_accessor(Document& document, const Json& layout, std::span<const float> values,
                           size_t width, bool with_bounds) {
  const bool normalized = flag_member(layout, "normalized", false);
  Json accessor = {{"componentType", layout.at("componentType")},
                   {"type", type_of_width(width)},
                   {"count", values.size() / width}};
  if (normalized) accessor["normalized"] = true;
  with_component(size_member(layout, "componentType"), [&]<class Component>(Component) {
    const size_t stride = (width * sizeof(Component) + 3) / 4 * 4 /
                          sizeof(Component);  // each vertex starts on four bytes
    std::vector<Component> stored(values.size() / width * stride);
    std::vector<Component> low(width, std::numeric_limits<Component>::max());
    std::vector<Component> high(width, std::numeric_limits<Component>::lowest());
    for (size_t i = 0; i < values.size(); ++i) {
      Component& component = stored[i / width * stride + i % width];
      if constexpr (std::is_integral_v<Component>) {
        const auto largest = static_cast<float>(std::numeric_limits<Component>::max());
        const float least = std::is_signed_v<Component> ? -1 : 0;
        component = static_cast<Component>(
            std::llround(normalized ? std::clamp(values[i], least, 1.0F) * largest : values[i]));
      } else {
        component = values[i];
      }
      low[i % width] = std::min(low[i % width], component);
      high[i % width] = std::max(high[i % width], component);
    }
    const size_t view = document.add_view(std::as_bytes(std::span(stored)));
    document.json["bufferViews"][view].update(
        {{"target", 34962}, {"byteStride", stride * sizeof(Component)}});
    accessor["bufferView"] = view;
    if (with_bounds) accessor.update({{"min", low}, {"max", high}});
  });
  return push(document.json["accessors"], accessor);
}

size_t size_of_component(const Json& accessor) {
  size_t size = 0;
  with_component(size_member(accessor, "componentType"), [&](auto value) { size = sizeof value; });
  return size;
}

void apply_normalization(const Json& accessor, std::span<float> values) {
  if (!flag_member(accessor, "normalized", false)) return;
  with_component(size_member(accessor, "componentType"), [&]<class Component>(Component) {
    if constexpr (std::is_integral_v<Component>) {
      const auto largest = static_cast<float>(std::numeric_limits<Component>::max());
      for (float& value : values) value = std::max(value / largest, -1.0F);
    }
  });
}

}  // namespace vbake::gltf
