#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cuttle {

inline constexpr std::size_t max_text_file_bytes = std::size_t{64} << 20;

/// The file's text, passed through clean_text. An InputError names the path if the file is missing, unreadable or
/// longer than `max_bytes`.
std::string read_text_file(const std::filesystem::path& path, std::size_t max_bytes = max_text_file_bytes);

/// The text without a byte-order mark, and with every line ending (CRLF, CR) as '\n'. UTF-16 or binary data is an
/// InputError that starts with `name`.
std::string clean_text(std::string text, std::string_view name);

/// Views of the lines, empty ones too, so that line n is at n - 1. A final newline adds no line.
std::vector<std::string_view> split_lines(std::string_view text);
/// Views of the runs of characters between white space.
std::vector<std::string_view> split_words(std::string_view text);
std::string_view trim(std::string_view text);
/// Only ASCII letters change.
std::string to_lower(std::string_view text);

/// The number, if the whole word is one and is finite. Takes a leading + and Fortran's exponents (1.0d-3, 1.0-100).
/// One too small for a double is zero.
std::optional<double> to_real(std::string_view word);
std::optional<long> to_integer(std::string_view word);

}  // namespace cuttle
