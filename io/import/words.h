// The lines, words and numbers of OBJ, MTL and PLY.
#pragma once

#include <functional>
#include <optional>

#include "io/files.h"

namespace vbake {

// A file's text without its byte order mark. Throws BadInput for UTF-16.
std::string_view text_without_mark(const Bytes& file);

// Takes a sign, a decimal comma, and the ways in which C libraries print NaN.
std::optional<double> to_number(std::string_view word);

// As to_number, but throws BadInput for a word that is no number.
double require_number(std::string_view word);

class Words {
 public:
  explicit Words(std::string_view text) : left_(text) {}

  // Both are empty at the end of the text.
  std::string_view peek() const;
  std::string_view take();

  // Takes the numbers that come next, as far as `numbers` has room, and returns their count.
  size_t take_numbers(std::span<double> numbers);

  // All that is left, without the spaces around it.
  std::string rest() const;

  // Drops what follows a # at the start of a word.
  void drop_comment();

 private:
  std::string_view left_;
};

// Calls `read` with the first word and the rest of each line that is not blank. A line that ends in
// a backslash goes on in the next. An error gets the line's number.
void for_each_statement(std::string_view text,
                        const std::function<void(std::string_view keyword, Words& words)>& read);

}  // namespace vbake
