// Hdf5File's tables: columns in memory, a compound dataset in the file.
#include <cstring>

#include "io/hdf5_handle.h"

namespace vbake {

Hdf5Handle Hdf5File::State::make_cell_type(const Column& column) const {
  if (const auto* texts = std::get_if<std::vector<std::string>>(&column.values)) {
    size_t longest = 0;
    for (const std::string& text : *texts) longest = std::max(longest, text.size());
    return make_text_type(longest);
  }
  if (std::holds_alternative<std::vector<uint64_t>>(column.values))
    return own(H5Tcopy(H5T_NATIVE_UINT64));
  const std::array<hsize_t, 2> extent{4, 4};
  return own(H5Tarray_create2(H5T_NATIVE_DOUBLE, 2, extent.data()));
}

void Hdf5File::write_table(const std::string& name, const std::vector<Column>& columns) {
  const auto lock = lock_hdf5();
  const State& s = *state_;
  const size_t rows = std::visit([](const auto& cells) { return cells.size(); }, columns[0].values);
  size_t row_size = 0;
  for (const Column& column : columns) row_size += H5Tget_size(s.make_cell_type(column));

  const Hdf5Handle row_type = s.own(H5Tcreate(H5T_COMPOUND, row_size));
  Bytes table(rows * row_size);
  size_t offset = 0;
  for (const Column& column : columns) {
    const Hdf5Handle cell_type = s.make_cell_type(column);
    s.check(H5Tinsert(row_type, column.name.c_str(), offset, cell_type));
    const auto copy_cells = [&]<class Cell>(const std::vector<Cell>& cells) {
      for (size_t row = 0; row < rows; ++row) {
        if constexpr (std::is_same_v<Cell, std::string>) {
          std::ranges::copy(cells.at(row), &table[row * row_size + offset]);
        } else {
          std::memcpy(&table[row * row_size + offset], &cells.at(row), sizeof(Cell));
        }
      }
    };
    std::visit(copy_cells, column.values);
    offset += H5Tget_size(cell_type);
  }
  s.write_dataset(name, row_type, table.data(), {rows});
}

void Hdf5File::read_table(const std::string& name, std::vector<Column>& columns) const {
  const auto lock = lock_hdf5();
  const State& s = *state_;
  const Hdf5Handle dataset = s.open_dataset(name);
  const Hdf5Handle stored = s.own(H5Dget_type(dataset));
  const size_t rows = s.count_elements(dataset);
  // Left to itself, HDF5 clears two buffers of a megabyte for each column.
  const Hdf5Handle transfer = s.own(H5Pcreate(H5P_DATASET_XFER));
  const size_t buffer = std::clamp<size_t>(rows, 1, 256) * (H5Tget_size(stored) + sizeof(Matrix));
  s.check(H5Pset_buffer(transfer, buffer, nullptr, nullptr));
  for (Column& column : columns) {
    const int member = H5Tget_member_index(stored, column.name.c_str());
    if (member < 0) throw Hdf5Failure(s.path, name + " has no column " + column.name);
    const size_t width =
        H5Tget_size(s.own(H5Tget_member_type(stored, static_cast<unsigned>(member))));
    const auto read_into = [&](const Hdf5Handle& cell_type, void* cells) {
      const Hdf5Handle row_type = s.own(H5Tcreate(H5T_COMPOUND, H5Tget_size(cell_type)));
      s.check(H5Tinsert(row_type, column.name.c_str(), 0, cell_type));
      s.check(H5Dread(dataset, row_type, H5S_ALL, H5S_ALL, transfer, cells));
    };
    const auto read_cells = [&]<class Cell>(std::vector<Cell>& cells) {
      cells.resize(rows);
      if constexpr (std::is_same_v<Cell, std::string>) {
        std::vector<char> letters(rows * (width + 1));
        read_into(s.make_text_type(width + 1), letters.data());
        for (size_t row = 0; row < rows; ++row) cells[row] = &letters[row * (width + 1)];
      } else {
        read_into(s.make_cell_type(column), cells.data());
      }
    };
    std::visit(read_cells, column.values);
  }
}

}  // namespace vbake
