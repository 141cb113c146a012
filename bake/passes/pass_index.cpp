#include "bake/passes/pass_index.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "io/hash.h"

namespace vbake {
namespace {

std::string seal_of(const PassIndex& index) {
  return Digest()
      .add(index.identity)
      .add(index.origin.setup)
      .add(index.origin.digest)
      .add(index.pieces)
      .hex();
}

}  // namespace

LostFile::LostFile(Path lost, const std::string& fault)
    : std::runtime_error(fmt::format("{} {}", lost.string(), fault)), path(std::move(lost)) {}

std::string identity_of_file(const Path& path) {
  return path.parent_path().filename() / path.stem();
}

uint64_t PassPiece::checksum_stored(std::span<const std::byte> stored) const {
  return vbake::checksum(stored, array + block);
}

RowChecksum PassPiece::checksum_row(size_t row, std::span<const std::byte> values) const {
  const uint64_t sum = vbake::checksum(values, array + block + (uint64_t{row} << 32));
  return std::bit_cast<RowChecksum>(static_cast<uint32_t>(sum));
}

uint64_t PassIndex::key_of(const std::string& array) const {
  return checksum(std::as_bytes(std::span(array)), checksum(std::as_bytes(std::span(identity))));
}

PassPiece PassIndex::find(const std::string& array, size_t block) const {
  const std::pair<uint64_t, uint64_t> place(key_of(array), block);
  const auto found = std::ranges::lower_bound(pieces, place, {}, &PassPiece::place);
  return found != pieces.end() && found->place() == place ? *found : PassPiece();
}

void PassIndex::write_to(Hdf5File& file) {
  std::ranges::sort(pieces, {}, &PassPiece::place);
  file.write_contiguous("index", std::as_bytes(std::span(pieces)));
  file.set_attribute("identity", identity);
  file.set_attribute("setup", origin.setup);
  file.set_attribute("setup_digest", origin.digest);
  file.set_attribute("seal", seal_of(*this));
}

PassIndex PassIndex::read_from(const Hdf5File& file, const Path& path) {
  if (!file.has_attribute("seal")) throw LostFile(path, "is no pass file of this version");
  PassIndex index{file.text_attribute("identity"),
                  {file.text_attribute("setup"), file.text_attribute("setup_digest")}};
  const Bytes bytes = file.read<uint8_t>("index");
  index.pieces.resize(bytes.size() / sizeof(PassPiece));
  const std::span listed = std::as_writable_bytes(std::span(index.pieces));
  std::copy_n(std::as_bytes(std::span(bytes)).begin(), listed.size(), listed.begin());
  if (file.text_attribute("seal") != seal_of(index)) throw LostFile(path, "has a damaged index");
  if (index.identity != identity_of_file(path))
    throw LostFile(path, fmt::format("is another task's file, {}.h5", index.identity));
  return index;
}

}  // namespace vbake
