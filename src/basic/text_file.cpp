#include "basic/text_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstring>
#include <fstream>

#include "cuttle/error.hpp"

namespace cuttle {
namespace {

constexpr std::string_view white_space = " \t\n\r\f\v";

template <class T>
std::optional<T> whole_word_as(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  T value{};
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (error != std::errc{} || end != word.data() + word.size()) return std::nullopt;
  return value;
}

}  // namespace

std::string read_text_file(const std::filesystem::path& path, std::size_t max_bytes) {
  const auto refuse = [&](std::string_view cause) {
    return InputError(fmt::format("cannot read '{}': {}", path.string(), cause));
  };
  std::ifstream file(path, std::ios::binary);
  if (!file) throw refuse(std::strerror(errno));
  // In pieces, since a pipe does not know its size.
  std::string text;
  std::array<char, 1 << 16> piece;
  while (file.read(piece.data(), piece.size()) || file.gcount() > 0) {
    if (text.size() + file.gcount() > max_bytes) {
      throw refuse(fmt::format("it is larger than the limit of {:g} MiB", max_bytes / 1048576.0));
    }
    text.append(piece.data(), file.gcount());
  }
  if (file.bad()) throw refuse(std::strerror(errno));
  return clean_text(std::move(text), path.string());
}

std::string clean_text(std::string text, std::string_view name) {
  if (text.find('\0') != std::string::npos) {
    throw InputError(fmt::format("{}: this is binary data or UTF-16; save it as plain UTF-8 text", name));
  }
  std::size_t kept = 0;
  for (std::size_t i = text.starts_with("\xEF\xBB\xBF") ? 3 : 0; i < text.size(); ++i) {
    if (text[i] == '\r' && text[i + 1] == '\n') continue;
    text[kept++] = text[i] == '\r' ? '\n' : text[i];
  }
  text.resize(kept);
  return text;
}

std::vector<std::string_view> split_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  for (std::size_t begin = 0; begin < text.size();) {
    const std::size_t end = std::min(text.find('\n', begin), text.size());
    lines.push_back(text.substr(begin, end - begin));
    begin = end + 1;
  }
  return lines;
}

std::vector<std::string_view> split_words(std::string_view text) {
  std::vector<std::string_view> words;
  for (std::size_t begin = text.find_first_not_of(white_space); begin < text.size();) {
    const std::size_t end = text.find_first_of(white_space, begin);
    words.push_back(text.substr(begin, end - begin));
    begin = text.find_first_not_of(white_space, end);
  }
  return words;
}

std::string_view trim(std::string_view text) {
  const std::size_t begin = text.find_first_not_of(white_space);
  if (begin == std::string_view::npos) return {};
  return text.substr(begin, text.find_last_not_of(white_space) + 1 - begin);
}

std::string to_lower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
  }
  return lower;
}

std::optional<double> to_real(std::string_view word) {
  std::optional<double> value = whole_word_as<double>(word);
  if (!value) {
    const std::size_t mark = word.find_first_of("dDeE+-", 1);
    if (mark == std::string::npos) return std::nullopt;
    // Fortran leaves out the letter before an exponent of three digits.
    const bool bare = word[mark] == '+' || word[mark] == '-';
    if (bare && (word.size() != mark + 4 || word.find('.') > mark)) return std::nullopt;
    value = whole_word_as<long double>(fmt::format("{}e{}", word.substr(0, mark), word.substr(bare ? mark : mark + 1)));
  }
  return value && std::isfinite(*value) ? value : std::nullopt;
}

std::optional<long> to_integer(std::string_view word) { return whole_word_as<long>(word); }

}  // namespace cuttle
