// HDF5 helpers that are private to the implementation of Hdf5File.
#pragma once

#include <hdf5.h>

#include <mutex>
#include <string>
#include <utility>

#include "io/hdf5_file.h"

namespace vbake {

// Owns an HDF5 identifier of any kind.
class Hdf5Handle {
 public:
  Hdf5Handle() = default;
  explicit Hdf5Handle(hid_t id) : id_(id) {}
  Hdf5Handle(Hdf5Handle&& other) noexcept : id_(other.release()) {}
  Hdf5Handle& operator=(Hdf5Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Hdf5Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }

  operator hid_t() const { return id_; }
  hid_t release() { return std::exchange(id_, H5I_INVALID_HID); }

 private:
  hid_t id_ = H5I_INVALID_HID;
};

// Locks the mutex that guards every HDF5 call: most builds of HDF5 are not thread-safe.
std::unique_lock<std::mutex> lock_hdf5();

struct Hdf5File::State {
  Path path;
  Hdf5Handle file;

  [[noreturn]] void fail() const;

  template <class Status>
  Status check(Status status) const {
    if (status < 0) fail();
    return status;
  }

  Hdf5Handle own(hid_t id) const { return Hdf5Handle(check(id)); }
  Hdf5Handle make_space(const Shape& shape) const;
  // A fixed-length string type: HDF5 has no checksum on variable-length strings, and trusts them.
  Hdf5Handle make_text_type(size_t bytes) const;
  Hdf5Handle make_cell_type(const Column& column) const;
  Hdf5Handle create_dataset(const std::string& name, hid_t type, hid_t space, hid_t layout) const;
  void write_dataset(const std::string& name, hid_t type, const void* values,
                     const Shape& shape) const;
  Hdf5Handle open_dataset(const std::string& name) const;
  Hdf5Handle open_attribute(const std::string& name) const;
  void write_attribute(const std::string& name, hid_t type, const void* value) const;
  Shape shape_of(hid_t dataset) const;
  // Throws if the dataset claims far more elements than the file could hold.
  size_t count_elements(hid_t dataset) const;
};

}  // namespace vbake
