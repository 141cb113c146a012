// The lines, words and numbers of OBJ, MTL, PLY and STL.
#pragma once

#include <functional>
#include <optional>

#include "io/files.h"

namespace vbake {

// A file's text without its byte order mark. Throws BadInput for UTF-16.
std::string_view text_without_mark(const Bytes& file);

// Takes a sign, a decimal comma, a comma or an f at the end, and the ways in which C libraries
// print NaN.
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

  // Drops a # and what follows it.
  void drop_comment();

  void skip_line();

 private:
  std::string_view left_;
};

// What a backslash at the end of a line does.
enum class Backslash { kJoinsLines, kIsText };

// Calls `read` with the first word and the rest of each line that is not blank. An error gets the
// line's number.
void for_each_statement(std::string_view text, Backslash backslash,
                        const std::function<void(std::string_view keyword, Words& words)>& read);

}  // namespace vbake
