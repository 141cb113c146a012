#include "io/import/words.h"

#include <glib.h>

#include <algorithm>
#include <charconv>
#include <limits>

#include "io/bad_input.h"

namespace vbake {
namespace {

// Control codes count too, such as the NULs that pad some files.
bool is_blank(char letter) { return static_cast<unsigned char>(letter) <= ' '; }

std::string_view without_trailing_blanks(std::string_view text) {
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

// As in -1.#IND00 and 1.#QNAN, which Microsoft's C library prints.
bool is_nan_mark(std::string_view text, size_t at) {
  return at >= 2 &&
         (text.substr(at - 2).starts_with("1.#I") || text.substr(at - 2).starts_with("1.#Q"));
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line(
      text.begin(), std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; }));
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<size_t>(text.size(), 1));
  return without_trailing_blanks(line);
}

}  // namespace

std::string_view text_without_mark(const Bytes& file) {
  const std::string_view text = as_text(file);
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    reject("it is saved as UTF-16; save it as UTF-8");
  return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

std::optional<double> to_number(std::string_view word) {
  if (word.starts_with('+')) word.remove_prefix(1);
  double number = 0;
  const auto [end, problem] = std::from_chars(word.data(), word.data() + word.size(), number);
  if (problem == std::errc::invalid_argument) return {};
  const auto used = static_cast<size_t>(end - word.data());
  if (problem != std::errc())
    number = g_ascii_strtod(std::string(word.substr(0, used)).c_str(), nullptr);
  const std::string_view rest = word.substr(used);
  if (rest.empty() || rest == "," || rest == "f") return number;
  if (is_nan_mark(word, used)) return std::numeric_limits<double>::quiet_NaN();
  if (rest[0] != ',' || std::ranges::count(word, ',') > 1) return {};
  return to_number(std::string(word).replace(used, 1, "."));
}

double require_number(std::string_view word) {
  const std::optional<double> number = to_number(word);
  if (!number) reject("\"{}\" is not a number", word.substr(0, 40));
  return *number;
}

std::string_view Words::peek() const {
  const auto* first = std::ranges::find_if_not(left_, is_blank);
  return {first, std::find_if(first, left_.end(), is_blank)};
}

std::string_view Words::take() {
  const std::string_view word = peek();
  left_ = {word.end(), left_.end()};
  return word;
}

size_t Words::take_numbers(std::span<double> numbers) {
  size_t count = 0;
  for (; count < numbers.size(); take()) {
    const std::optional<double> number = to_number(peek());
    if (!number) break;
    numbers[count++] = *number;
  }
  return count;
}

std::string Words::rest() const {
  return std::string(without_trailing_blanks({peek().begin(), left_.end()}));
}

void Words::drop_comment() {
  size_t at = left_.find('#');
  while (at != std::string_view::npos && is_nan_mark(left_, at)) at = left_.find('#', at + 1);
  left_ = left_.substr(0, at);
}

void Words::skip_line() { take_line(left_); }

void for_each_statement(std::string_view text, Backslash backslash,
                        const std::function<void(std::string_view, Words&)>& read) {
  std::string joined;
  for (size_t number = 1; !text.empty(); ++number) {
    std::string_view line = take_line(text);
    if (Words(line).peek().starts_with('#')) continue;
    if (backslash == Backslash::kJoinsLines && line.ends_with('\\')) {
      for (joined = line; joined.ends_with('\\'); ++number) {
        joined.back() = ' ';
        joined += take_line(text);
      }
      line = joined;
    }
    Words words(line);
    const std::string_view keyword = words.take();
    try {
      if (keyword.find("\xC2\xA0") != std::string_view::npos) reject("it has a no-break space");
      if (!keyword.empty()) read(keyword, words);
    } catch (const BadInput& problem) {
      reject("line {}: {}", number, problem.what());
    }
  }
}

}  // namespace vbake
