// vbake._core: the library as it is, for the package beside this file to dress. Arrays cross by the
// buffer protocol, so one build serves every version of NumPy. Nothing here calls back into Python,
// so a command needs the GIL only to start and to return.
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <atomic>
#include <mutex>

#include "commands/library/commands.h"

namespace {

namespace py = pybind11;
namespace lib = vbake::library;

// Names and values are bytes, as on a command line.
using Pairs = std::vector<std::pair<std::string, std::string>>;
using MeshArrays = std::tuple<std::string, py::buffer, py::buffer, py::buffer, py::buffer,
                              lib::Triple, lib::Triple>;

// Lets one thread follow and cancel a bake that runs in another.
class Watch {
 public:
  bool report(const std::string& pass, double done) {
    const std::lock_guard lock(mutex_);
    state_ = {pass, done};
    return !is_cancelled_;
  }

  std::pair<std::string, double> state() {
    const std::lock_guard lock(mutex_);
    return state_;
  }

  void cancel() { is_cancelled_ = true; }

 private:
  std::mutex mutex_;
  std::pair<std::string, double> state_{"load", 0};
  std::atomic<bool> is_cancelled_ = false;
};

// Some of a result's memory, which it keeps alive.
struct Memory {
  lib::Result owner;
  std::span<const std::byte> bytes;
};

template <class T>
Memory lend(const lib::Result& owner, std::span<const T> values) {
  return {owner, std::as_bytes(values)};
}

// A file's name, and so a message, need not be UTF-8.
py::str decode(std::string_view text) { return py::bytes(text).attr("decode")("utf-8", "replace"); }

lib::Flags to_flags(const Pairs& pairs) {
  lib::Flags flags;
  for (const auto& [name, value] : pairs) flags.push_back({name, value});
  return flags;
}

lib::Request make_request(const Pairs& flags, const std::vector<Pairs>& rules,
                          const std::vector<Pairs>& poses, const std::shared_ptr<Watch>& watch,
                          const std::string& worker) {
  lib::Request request{.flags = to_flags(flags), .worker = worker};
  for (const Pairs& rule : rules) request.rules.push_back(to_flags(rule));
  for (const Pairs& pose : poses) request.poses.push_back(to_flags(pose));
  request.progress = [watch](const std::string& pass, double done) {
    return watch->report(pass, done);
  };
  return request;
}

// `held` keeps the buffer where it is.
template <class T>
std::span<const T> borrow(const py::buffer& array, std::vector<py::buffer_info>& held) {
  const py::buffer_info& info = held.emplace_back(array.request());
  if (info.ndim != 1 || info.format != py::format_descriptor<T>::format() ||
      (info.size > 1 && info.strides[0] != sizeof(T)))
    throw py::type_error("an array must be flat, contiguous and of its proper type");
  return {static_cast<const T*>(info.ptr), static_cast<size_t>(info.size)};
}

lib::Baked bake_arrays(const std::vector<MeshArrays>& arrays, const lib::Request& request) {
  std::vector<py::buffer_info> held;
  std::vector<lib::NamedMesh> meshes;
  meshes.reserve(arrays.size());
  for (const auto& [name, positions, indices, normals, colors, albedo, emission] : arrays) {
    meshes.push_back({name, borrow<double>(positions, held), borrow<uint32_t>(indices, held),
                      borrow<float>(normals, held), borrow<float>(colors, held), albedo, emission});
  }
  const py::gil_scoped_release released;
  return lib::bake_meshes(meshes, request);
}

py::list decode_all(const std::vector<std::string>& texts) {
  py::list decoded;
  for (const std::string& text : texts) decoded.append(decode(text));
  return decoded;
}

py::slice make_slice(py::ssize_t first, py::ssize_t count) {
  return {first, first + count, std::nullopt};
}

py::list list_parts(const lib::Result& result) {
  py::list parts;
  for (const lib::Part& part : result.parts()) {
    parts.append(py::make_tuple(decode(part.path), decode(part.mesh), decode(part.material),
                                make_slice(part.first_vertex, part.vertex_count),
                                make_slice(part.first_triangle, part.triangle_count),
                                part.world_matrix));
  }
  return parts;
}

py::dict lend_outputs(const lib::Result& result) {
  py::dict outputs;
  for (const lib::Output& output : result.outputs()) {
    outputs[decode(output.name)] =
        py::make_tuple(output.shape, lend(result, output.values), lend(result, output.noise));
  }
  return outputs;
}

py::bytes pack_new_vertices(const lib::Result& result) {
  const std::vector<lib::NewVertex> added = result.new_vertices();
  return {reinterpret_cast<const char*>(added.data()), added.size() * sizeof(lib::NewVertex)};
}

void raise_as_python(std::exception_ptr thrown) {
  const auto raise = [](const py::handle& type, const char* message) {
    PyErr_SetObject(type.ptr(), decode(message).ptr());
  };
  try {
    std::rethrow_exception(std::move(thrown));
  } catch (const lib::Cancelled&) {
    raise(py::module_::import("vbake").attr("Cancelled"), "the bake was cancelled");
  } catch (const std::invalid_argument& problem) {
    raise(py::module_::import("vbake").attr("BadInput"), problem.what());
  } catch (const py::builtin_exception&) {
    throw;
  } catch (const std::runtime_error& problem) {
    raise(PyExc_RuntimeError, problem.what());
  }
}

void bind_result(py::module_& module) {
  using lib::Result;
  const py::call_guard<py::gil_scoped_release> without_gil;
  py::class_<Memory>(module, "Memory", py::buffer_protocol()).def_buffer([](const Memory& memory) {
    return py::buffer_info(reinterpret_cast<const uint8_t*>(memory.bytes.data()),
                           std::ssize(memory.bytes));
  });
  py::class_<Result>(module, "Result")
      .def("positions", [](const Result& r) { return lend(r, r.positions()); })
      .def("normals", [](const Result& r) { return lend(r, r.normals()); })
      .def("albedo", [](const Result& r) { return lend(r, r.albedo()); })
      .def("triangles", [](const Result& r) { return lend(r, r.triangles()); })
      .def("parts", list_parts)
      .def("outputs", lend_outputs)
      .def("new_vertices", pack_new_vertices)
      .def("settings", [](const Result& r) { return decode(r.settings()); })
      .def("provenance", [](const Result& r) { return decode(r.provenance()); })
      .def(
          "save", [](const Result& r, const std::string& file) { r.save(file); }, without_gil);
  module.def(
      "read", [](const std::string& file) { return Result(file); }, without_gil);
  py::class_<lib::Baked>(module, "Baked")
      .def_readonly("result", &lib::Baked::result)
      .def_readonly("report", &lib::Baked::report);
}

void bind_commands(py::module_& module) {
  using Text = const std::string&;
  const py::call_guard<py::gil_scoped_release> without_gil;
  py::class_<Watch, std::shared_ptr<Watch>>(module, "Watch")
      .def(py::init())
      .def("state", &Watch::state)
      .def("cancel", &Watch::cancel);
  py::class_<lib::Request>(module, "Request").def(py::init(&make_request));
  module.def(
      "bake_file", [](Text asset, const lib::Request& r) { return lib::bake_file(asset, r); },
      without_gil);
  module.def("bake_arrays", bake_arrays);
  module.def(
      "check", [](Text asset, const lib::Request& r) { return lib::check_file(asset, r).report; },
      without_gil);
  module.def("export", [](const lib::Result& result, const Pairs& flags) {
    const py::gil_scoped_release released;
    const std::vector<std::string> notes = lib::export_result(result, to_flags(flags));
    const py::gil_scoped_acquire acquired;
    return decode_all(notes);
  });
  module.def(
      "relight",
      [](const lib::Result& r, const Pairs& flags) { return lib::relight(r, to_flags(flags)); },
      without_gil);
  module.def(
      "diff",
      [](Text before, Text after, const Pairs& flags, Text name) {
        return lib::diff(before, after, to_flags(flags), name).report;
      },
      without_gil);
  module.def(
      "accept", [](Text baseline, Text after) { lib::accept(baseline, after); }, without_gil);
  module.def("list_flags", [](Text command) {
    py::list flags;
    for (const auto& [name, form, help, repeats] : lib::list_flags(command))
      flags.append(py::make_tuple(name, form, help, repeats));
    return flags;
  });
  module.def("version", lib::version);
}

}  // namespace

PYBIND11_MODULE(_core, module) {
  py::register_local_exception_translator(raise_as_python);
  bind_result(module);
  bind_commands(module);
}
