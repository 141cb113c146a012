#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

#include "io/descriptor.h"
#include "io/files.h"

namespace vbake {

class Hdf5Failure : public std::runtime_error {
 public:
  Hdf5Failure(const Path& path, const std::string& why);

  std::string cause;
};

// Runs `attempt` again, a few times, while it throws an Hdf5Failure for ESTALE.
void retry_stale_hdf5(const std::function<void()>& attempt);

using Shape = std::vector<size_t>;

// An HDF5 file, with every call checked. Any thread may use it: one mutex serialises the calls.
// A name with slashes creates its groups. T is uint8_t, uint32_t, uint64_t, float or double.
class Hdf5File {
 public:
  enum class Mode { kRead, kCreate };

  using Matrix = std::array<double, 16>;  // 4 x 4, by rows
  struct Column {
    std::string name;
    std::variant<std::vector<std::string>, std::vector<uint64_t>, std::vector<Matrix>> values;
  };

  // Throws BadInput if the file cannot be read at all.
  static bool has_signature(const Path& path);

  Hdf5File(const Path& path, Mode mode);
  Hdf5File(const Hdf5File&) = delete;
  Hdf5File& operator=(const Hdf5File&) = delete;
  ~Hdf5File();

  // A written file is complete only after close() has returned.
  void close();

  // `values` fills an array of `shape`. HDF5 checksums the data, and verifies it on reading.
  template <class T>
  void write(const std::string& name, const T* values, const Shape& shape);
  template <class T>
  std::vector<T> read(const std::string& name) const;
  Shape shape(const std::string& name) const;
  std::vector<std::string> list(const std::string& group) const;

  // Stores bytes in one run, with no checksum, and returns their address in the file.
  uint64_t write_contiguous(const std::string& name, std::span<const std::byte> bytes);

  // Another descriptor of the open file, for reading at such addresses without the mutex.
  Descriptor duplicate_descriptor() const;

  // Tables are compound datasets. `read_table` fills the columns that it is given.
  void write_table(const std::string& name, const std::vector<Column>& columns);
  void read_table(const std::string& name, std::vector<Column>& columns) const;

  // Attributes of the root group.
  void set_attribute(const std::string& name, int64_t value);
  void set_attribute(const std::string& name, const std::string& text);
  bool has_attribute(const std::string& name) const;
  int64_t integer_attribute(const std::string& name) const;
  std::string text_attribute(const std::string& name) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace vbake
