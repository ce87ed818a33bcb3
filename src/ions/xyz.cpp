#include "ions/xyz.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <optional>

#include "basic/communicator.hpp"
#include "basic/text_file.hpp"
#include "basic/units.hpp"
#include "ions/file_lines.hpp"

namespace cuttle {
namespace {

/// The value of `key=value` in a comment line of lower case. It is one word, or a list in quotes or brackets, whose
/// punctuation is turned into spaces.
std::optional<std::string> xyz_value(std::string_view comment, std::string_view key) {
  for (auto at = comment.find(key); at != std::string_view::npos; at = comment.find(key, at + 1)) {
    if (at > 0 && (std::isalnum(static_cast<unsigned char>(comment[at - 1])) || comment[at - 1] == '_')) continue;
    std::string_view rest = comment.substr(at + key.size());
    if (rest.starts_with('"')) rest.remove_prefix(1);
    rest = trim(rest);
    if (!rest.starts_with('=')) continue;
    rest = trim(rest.substr(1));
    const std::string_view closing = rest.starts_with("[[")   ? "]]"
                                     : rest.starts_with('[')  ? "]"
                                     : rest.starts_with('{')  ? "}"
                                     : rest.starts_with('"')  ? "\""
                                     : rest.starts_with('\'') ? "'"
                                                              : "";
    std::string value(rest.substr(0, closing.empty() ? rest.find_first_of(" \t") : rest.find(closing, 1)));
    std::ranges::replace_if(
        value, [](char c) { return std::string_view("[]{\"',").find(c) != std::string_view::npos; }, ' ');
    return value;
  }
  return std::nullopt;
}

/// A frame with all but its rows.
AtomList parse_xyz_comment(std::string_view line, const FileLines& lines) {
  const std::string comment = to_lower(line);
  AtomList frame;
  if (const auto unit = xyz_value(comment, "units"); unit == "a" || unit == "b")
    frame.unit = unit == "a" ? units::angstrom : 1;

  // With fewer numbers it is a plain comment, such as "fcc, lattice = 5.43".
  const std::string lattice = xyz_value(comment, "lattice").value_or("");
  const std::vector<std::string_view> numbers = split_words(lattice);
  if (numbers.size() < 3) return frame;
  if (numbers.size() != 9 || !std::ranges::all_of(numbers, [](auto word) { return to_real(word).has_value(); }))
    lines.fail("Lattice must be nine finite numbers: three for each vector");
  Basis& vectors = frame.lattice.emplace();
  for (int n = 0; n < 9; ++n) vectors[n / 3][n % 3] = to_real(numbers[n]).value_or(0);

  const std::string pbc = xyz_value(comment, "pbc").value_or("t");
  const std::vector<std::string_view> flags = split_words(pbc);
  if (flags.size() != 1 && flags.size() != 3) lines.fail("pbc must be T or F for each of the three vectors");
  for (std::size_t axis = 0; axis < 3; ++axis)
    frame.periodic[axis] = flags[axis % flags.size()].find_first_of("f0") != 0;
  return frame;
}

/// Where a row has what, by the comment's Properties. A plain file has the species and then the position.
class XyzColumns {
 public:
  XyzColumns(std::string_view comment, const FileLines& lines) {
    std::string properties = xyz_value(to_lower(comment), "properties").value_or("");
    std::ranges::replace(properties, ':', ' ');
    const std::vector<std::string_view> fields = split_words(properties);
    std::map<std::string_view, Range> named;
    for (long n = 0, first = 0; n + 2 < std::ssize(fields); n += 3) {
      const long count = std::clamp(to_integer(fields[n + 2]).value_or(0), 0L, 1000L);
      named[fields[n]] = {first, first + count};
      first += count;
    }
    if (!named.contains("pos")) return;
    const auto species = named.find(named.contains("species") ? "species" : named.contains("z") ? "z" : "element");
    if (species == named.end() || named["pos"].size() != 3)
      lines.fail("Properties must have a column species or Z, and three columns pos");
    species_ = species->second.begin;
    position_ = named["pos"].begin;
    mask_ = named["move_mask"];
  }

  AtomRow atom(const FileLines::Words& words, const FileLines& lines) const {
    if (!fits(words)) lines.fail("expected a species and three numbers");
    AtomRow row = lines.atom({words[species_], words[position_], words[position_ + 1], words[position_ + 2]});
    for (long axis = 0; axis < 3 && !mask_.empty() && mask_.end <= std::ssize(words); ++axis)
      row.held[axis] = words[mask_.begin + axis % mask_.size()].find_first_of("fF0") == 0;
    return row;
  }

  bool looks_like_atom(const FileLines::Words& words) const {
    return fits(words) && to_real(words[position_]) && to_real(words[position_ + 1]) && to_real(words[position_ + 2]);
  }

 private:
  bool fits(const FileLines::Words& words) const { return std::ssize(words) > std::max(species_, position_ + 2); }

  long species_ = 0, position_ = 1;
  /// ASE's move_mask has one column for the whole atom, or one for each axis.
  Range mask_;
};

}  // namespace

AtomList parse_xyz(std::string_view text, std::string_view name) {
  FileLines lines(text, name);
  const auto head = lines.next_words();
  const long count = head.empty() ? 0 : to_integer(head[0]).value_or(0);
  if (count < 1) lines.fail("an XYZ file must begin with the number of atoms");
  if (count > max_atoms) lines.fail(fmt::format("{} atoms are over the limit of {}", count, max_atoms));
  const std::string_view comment = lines.next();
  AtomList frame = parse_xyz_comment(comment, lines);
  const XyzColumns columns(comment, lines);

  const auto starts_frame = [](const auto& words) { return words.size() == 1 && to_integer(words[0]); };
  std::vector<AtomRow>& rows = frame.rows;
  while (std::ssize(rows) < count) {
    const auto words = lines.next_words();
    if (words.empty() || starts_frame(words))
      lines.fail(fmt::format("wrong atom count: the file announces {} atoms, but {} follow its comment line", count,
                             rows.size()));
    rows.push_back(columns.atom(words, lines));
  }
  const auto after = lines.next_words();
  if (columns.looks_like_atom(after))
    lines.fail(fmt::format("wrong atom count: the file announces {} atoms, but more follow", count));
  frame.has_more_frames = starts_frame(after);
  return frame;
}

}  // namespace cuttle
