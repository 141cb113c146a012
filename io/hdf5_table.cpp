// Hdf5File's tables: columns in memory, a compound dataset in the file.
#include <cstring>

#include "io/hdf5_handle.h"

namespace vbake {
namespace {

// A cell as HDF5 sees it in memory.
const char* cell_of(const std::string& text) { return text.c_str(); }
uint64_t cell_of(uint64_t number) { return number; }
Hdf5File::Matrix cell_of(const Hdf5File::Matrix& matrix) { return matrix; }

}  // namespace

Hdf5Handle Hdf5File::State::make_cell_type(const Column& column) const {
  if (std::holds_alternative<std::vector<std::string>>(column.values)) return make_text_type();
  if (std::holds_alternative<std::vector<uint64_t>>(column.values)) {
    return own(H5Tcopy(H5T_NATIVE_UINT64));
  }
  const std::array<hsize_t, 2> extent{4, 4};
  return own(H5Tarray_create2(H5T_NATIVE_DOUBLE, 2, extent.data()));
}

void Hdf5File::write_table(const std::string& name, const std::vector<Column>& columns) {
  const auto turn = take_hdf5_turn();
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
    const auto copy_cells = [&](const auto& cells) {
      for (size_t row = 0; row < rows; ++row) {
        const auto cell = cell_of(cells.at(row));
        std::memcpy(&table[row * row_size + offset], &cell, sizeof cell);
      }
    };
    std::visit(copy_cells, column.values);
    offset += H5Tget_size(cell_type);
  }
  Hdf5Handle dataset = s.create_dataset(name, row_type, s.make_space({rows}), H5P_DEFAULT);
  s.check(H5Dwrite(dataset, row_type, H5S_ALL, H5S_ALL, H5P_DEFAULT, table.data()));
  s.check(H5Dclose(dataset.release()));
}

void Hdf5File::read_table(const std::string& name, std::vector<Column>& columns) const {
  const auto turn = take_hdf5_turn();
  const State& s = *state_;
  const Hdf5Handle dataset = s.open_dataset(name);
  const auto rows =
      static_cast<size_t>(s.check(H5Sget_simple_extent_npoints(s.own(H5Dget_space(dataset)))));
  for (Column& column : columns) {
    const Hdf5Handle cell_type = s.make_cell_type(column);
    const Hdf5Handle row_type = s.own(H5Tcreate(H5T_COMPOUND, H5Tget_size(cell_type)));
    s.check(H5Tinsert(row_type, column.name.c_str(), 0, cell_type));
    const auto read_cells = [&]<class Cell>(std::vector<Cell>& cells) {
      if constexpr (std::is_same_v<Cell, std::string>) {
        std::vector<char*> texts(rows);
        s.check(H5Dread(dataset, row_type, H5S_ALL, H5S_ALL, H5P_DEFAULT, texts.data()));
        cells.clear();
        for (char* text : texts) cells.push_back(take_hdf5_text(text));
      } else {
        cells.resize(rows);
        s.check(H5Dread(dataset, row_type, H5S_ALL, H5S_ALL, H5P_DEFAULT, cells.data()));
      }
    };
    std::visit(read_cells, column.values);
  }
}

}  // namespace vbake
