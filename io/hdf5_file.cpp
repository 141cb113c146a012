#include "io/hdf5_file.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <functional>
#include <numeric>
#include <type_traits>

#include "io/hdf5_handle.h"
#include "io/shared_disk.h"
#include "io/temporary.h"

namespace vbake {
namespace {

constexpr size_t kArrayChunkBytes = 256 << 10;
constexpr size_t kMetadataCacheBytes = 128 << 10;
constexpr double kMaxCompressionRatio = 100;

template <class T>
hid_t native_type() {
  if constexpr (std::is_same_v<T, uint8_t>) return H5T_NATIVE_UINT8;
  if constexpr (std::is_same_v<T, uint32_t>) return H5T_NATIVE_UINT32;
  if constexpr (std::is_same_v<T, uint64_t>) return H5T_NATIVE_UINT64;
  if constexpr (std::is_same_v<T, float>) return H5T_NATIVE_FLOAT;
  return H5T_NATIVE_DOUBLE;
}

size_t element_count(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), size_t{1}, std::multiplies<>());
}

}  // namespace

Hdf5Failure::Hdf5Failure(const Path& path, const std::string& why)
    : std::runtime_error(name_for_user(path) + ": " + why), cause(why) {}

void retry_stale_hdf5(const std::function<void()>& attempt) {
  const std::error_code stale(ESTALE, std::generic_category());
  std::exception_ptr failure;
  const auto catch_stale = [&](std::error_code& problem) {
    try {
      attempt();
    } catch (const Hdf5Failure& thrown) {
      if (thrown.cause != stale.message()) throw;
      problem = stale;
      failure = std::current_exception();
    }
  };
  if (retry_if_stale(catch_stale)) std::rethrow_exception(failure);
}

std::unique_lock<std::mutex> lock_hdf5() {
  static std::mutex mutex;
  std::unique_lock lock(mutex);
  // HDF5's clean-up at exit crashes on a file that could not be closed, as on a full disk.
  H5dont_atexit();
  // Failures are thrown, not printed. This setting is per thread.
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  errno = 0;
  return lock;
}

void Hdf5File::State::fail() const {
  // Not all of HDF5's messages pass this cause on.
  if (errno == ESTALE) throw Hdf5Failure(path, last_error().message());
  std::string cause;
  const auto keep_innermost = [](unsigned depth, const H5E_error2_t* entry, void* target) {
    if (depth == 0 && entry->desc != nullptr) *static_cast<std::string*>(target) = entry->desc;
    return herr_t{0};
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, &cause);

  // Extract the OS message, such as "No space left on device", from among offsets and pointers.
  const std::string_view lead = "error message = '";
  if (const size_t found = cause.find(lead); found != std::string::npos) {
    const size_t start = found + lead.size();
    cause = cause.substr(start, cause.find('\'', start) - start);
  }
  throw Hdf5Failure(path, cause);
}

Hdf5Handle Hdf5File::State::make_space(const Shape& shape) const {
  const std::vector<hsize_t> extent(shape.begin(), shape.end());
  return own(H5Screate_simple(static_cast<int>(extent.size()), extent.data(), nullptr));
}

Hdf5Handle Hdf5File::State::make_text_type(size_t bytes) const {
  Hdf5Handle type = own(H5Tcopy(H5T_C_S1));
  check(H5Tset_size(type, std::max<size_t>(bytes, 1)));
  check(H5Tset_strpad(type, H5T_STR_NULLPAD));
  check(H5Tset_cset(type, H5T_CSET_UTF8));
  return type;
}

Hdf5Handle Hdf5File::State::create_dataset(const std::string& name, hid_t type, hid_t space,
                                           hid_t layout) const {
  const Hdf5Handle links = own(H5Pcreate(H5P_LINK_CREATE));
  check(H5Pset_create_intermediate_group(links, 1));
  return own(H5Dcreate2(file, name.c_str(), type, space, links, layout, H5P_DEFAULT));
}

Hdf5Handle Hdf5File::State::open_dataset(const std::string& name) const {
  return own(H5Dopen2(file, name.c_str(), H5P_DEFAULT));
}

Hdf5Handle Hdf5File::State::open_attribute(const std::string& name) const {
  Hdf5Handle attribute = own(H5Aopen(file, name.c_str(), H5P_DEFAULT));
  if (H5Sget_simple_extent_npoints(own(H5Aget_space(attribute))) != 1) {
    throw Hdf5Failure(path, fmt::format("attribute {} is not a single value", name));
  }
  return attribute;
}

Shape Hdf5File::State::shape_of(hid_t dataset) const {
  const Hdf5Handle space = own(H5Dget_space(dataset));
  std::vector<hsize_t> extent(static_cast<size_t>(check(H5Sget_simple_extent_ndims(space))));
  check(H5Sget_simple_extent_dims(space, extent.data(), nullptr));
  return {extent.begin(), extent.end()};
}

bool Hdf5File::has_signature(const Path& path) {
  std::string start(4, ' ');
  if (!std::ifstream(path, std::ios::binary).read(start.data(), 4)) read_file(path);
  return start == "\x89HDF";
}

Hdf5File::Hdf5File(const Path& path, Mode mode) : state_(std::make_unique<State>()) {
  const auto lock = lock_hdf5();
  State& s = *state_;
  s.path = path;
  const Hdf5Handle access = s.own(H5Pcreate(H5P_FILE_ACCESS));
  // duplicate_descriptor needs this driver, which the environment could otherwise replace.
  s.check(H5Pset_fapl_sec2(access));
  // A file has one writer and is renamed when done, so it needs no lock, which NFS may lack.
  s.check(H5Pset_file_locking(access, false, true));
  // Data goes straight to and from the file, with no copy in a chunk cache.
  s.check(H5Pset_cache(access, 0, 0, 0, 1));
  if (mode == Mode::kRead) {
    try {
      s.file = s.own(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access));
    } catch (const Hdf5Failure& failure) {
      // The host program has the file open too, as h5py may, and HDF5 wants one kind of lock.
      if (!failure.cause.starts_with("file locking")) throw;
      s.file = s.own(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
    }
  } else {
    // The 1.10 format checksums its own structures.
    s.check(H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110));
    // The cache counts a dataset's header by its size on disk, which is far less than in memory.
    H5AC_cache_config_t cache{};
    cache.version = H5AC__CURR_CACHE_CONFIG_VERSION;
    s.check(H5Pget_mdc_config(access, &cache));
    cache.initial_size = cache.min_size = cache.max_size = kMetadataCacheBytes;
    s.check(H5Pset_mdc_config(access, &cache));
    s.file = s.own(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access));
  }
}

Hdf5File::~Hdf5File() {
  const auto lock = lock_hdf5();
  state_.reset();
}

void Hdf5File::close() {
  const auto lock = lock_hdf5();
  State& s = *state_;
  s.check(H5Fclose(s.file.release()));
}

void Hdf5File::State::write_dataset(const std::string& name, hid_t type, const void* values,
                                    const Shape& shape) const {
  const Hdf5Handle layout = own(H5Pcreate(H5P_DATASET_CREATE));
  const size_t bytes = element_count(shape) * H5Tget_size(type);
  if (bytes > 0) {
    std::vector<hsize_t> chunk(shape.begin(), shape.end());
    chunk[0] = std::clamp<size_t>(kArrayChunkBytes / (bytes / shape[0]), 1, shape[0]);
    check(H5Pset_chunk(layout, static_cast<int>(chunk.size()), chunk.data()));
    check(H5Pset_fletcher32(layout));
  }
  Hdf5Handle dataset = create_dataset(name, type, make_space(shape), layout);
  if (bytes > 0) check(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
  check(H5Dclose(dataset.release()));
}

// A file repacked with compression may hold more data than its size, so the bound is loose.
size_t Hdf5File::State::count_elements(hid_t dataset) const {
  const Shape shape = shape_of(dataset);
  const auto bytes = static_cast<double>(H5Tget_size(own(H5Dget_type(dataset))));
  hsize_t file_size = 0;
  check(H5Fget_filesize(file, &file_size));
  if (std::accumulate(shape.begin(), shape.end(), bytes, std::multiplies<double>()) >
      kMaxCompressionRatio * static_cast<double>(file_size))
    throw Hdf5Failure(path, "a dataset claims more than the file can hold");
  return element_count(shape);
}

template <class T>
void Hdf5File::write(const std::string& name, const T* values, const Shape& shape) {
  const auto lock = lock_hdf5();
  state_->write_dataset(name, native_type<T>(), values, shape);
}

template <class T>
std::vector<T> Hdf5File::read(const std::string& name) const {
  const auto lock = lock_hdf5();
  const State& s = *state_;
  const Hdf5Handle dataset = s.open_dataset(name);
  std::vector<T> values(s.count_elements(dataset));
  if (!values.empty()) {
    s.check(H5Dread(dataset, native_type<T>(), H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
  }
  return values;
}

template void Hdf5File::write(const std::string&, const uint8_t*, const Shape&);
template void Hdf5File::write(const std::string&, const uint32_t*, const Shape&);
template void Hdf5File::write(const std::string&, const uint64_t*, const Shape&);
template void Hdf5File::write(const std::string&, const float*, const Shape&);
template void Hdf5File::write(const std::string&, const double*, const Shape&);
template std::vector<uint8_t> Hdf5File::read(const std::string&) const;
template std::vector<uint32_t> Hdf5File::read(const std::string&) const;
template std::vector<uint64_t> Hdf5File::read(const std::string&) const;
template std::vector<float> Hdf5File::read(const std::string&) const;
template std::vector<double> Hdf5File::read(const std::string&) const;

Shape Hdf5File::shape(const std::string& name) const {
  const auto lock = lock_hdf5();
  return state_->shape_of(state_->open_dataset(name));
}

std::vector<std::string> Hdf5File::list(const std::string& group) const {
  const auto lock = lock_hdf5();
  std::vector<std::string> names;
  const auto keep = [](hid_t, const char* name, const H5L_info_t*, void* target) {
    static_cast<std::vector<std::string>*>(target)->emplace_back(name);
    return herr_t{0};
  };
  // Names are sorted afterwards: HDF5 1.10 crashes if it meets damage while sorting them itself.
  state_->check(H5Literate_by_name(state_->file, group.c_str(), H5_INDEX_NAME, H5_ITER_NATIVE,
                                   nullptr, keep, &names, H5P_DEFAULT));
  std::ranges::sort(names);
  return names;
}

uint64_t Hdf5File::write_contiguous(const std::string& name, std::span<const std::byte> bytes) {
  const auto lock = lock_hdf5();
  const State& s = *state_;
  Hdf5Handle dataset =
      s.create_dataset(name, H5T_NATIVE_UINT8, s.make_space({bytes.size()}), H5P_DEFAULT);
  if (!bytes.empty())
    s.check(H5Dwrite(dataset, H5T_NATIVE_UINT8, H5S_ALL, H5S_ALL, H5P_DEFAULT, bytes.data()));
  const haddr_t address = H5Dget_offset(dataset);
  s.check(H5Dclose(dataset.release()));
  return address;
}

Descriptor Hdf5File::duplicate_descriptor() const {
  const auto lock = lock_hdf5();
  void* handle = nullptr;
  state_->check(H5Fget_vfd_handle(state_->file, H5P_DEFAULT, &handle));
  Descriptor copy(fcntl(*static_cast<int*>(handle), F_DUPFD_CLOEXEC, 0));
  if (copy < 0) throw Hdf5Failure(state_->path, last_error().message());
  return copy;
}

void Hdf5File::State::write_attribute(const std::string& name, hid_t type,
                                      const void* value) const {
  const Hdf5Handle scalar = own(H5Screate(H5S_SCALAR));
  const Hdf5Handle attribute =
      own(H5Acreate2(file, name.c_str(), type, scalar, H5P_DEFAULT, H5P_DEFAULT));
  check(H5Awrite(attribute, type, value));
}

void Hdf5File::set_attribute(const std::string& name, int64_t value) {
  const auto lock = lock_hdf5();
  state_->write_attribute(name, H5T_NATIVE_INT64, &value);
}

void Hdf5File::set_attribute(const std::string& name, const std::string& text) {
  const auto lock = lock_hdf5();
  state_->write_attribute(name, state_->make_text_type(text.size()), text.c_str());
}

bool Hdf5File::has_attribute(const std::string& name) const {
  const auto lock = lock_hdf5();
  return state_->check(H5Aexists(state_->file, name.c_str())) > 0;
}

int64_t Hdf5File::integer_attribute(const std::string& name) const {
  const auto lock = lock_hdf5();
  int64_t value = 0;
  state_->check(H5Aread(state_->open_attribute(name), H5T_NATIVE_INT64, &value));
  return value;
}

std::string Hdf5File::text_attribute(const std::string& name) const {
  const auto lock = lock_hdf5();
  const Hdf5Handle attribute = state_->open_attribute(name);
  std::vector<char> letters(H5Tget_size(state_->own(H5Aget_type(attribute))) + 1);
  state_->check(H5Aread(attribute, state_->make_text_type(letters.size()), letters.data()));
  return letters.data();
}

}  // namespace vbake
