// SIESTA's PSF format: semilocal potentials, as r V(r) in rydberg, and charges as 4 pi r^2 n(r).

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "basic/text_file.hpp"
#include "basic/vec3.hpp"
#include "ions/elements.hpp"
#include "ions/pseudo_atom.hpp"
#include "ions/pseudo_reader.hpp"
#include "ions/radial_table.hpp"

namespace cuttle {
namespace {

std::vector<int> psf_functional(const std::string& code) {
  const std::pair<std::string_view, std::vector<int>> known[] = {
      {"ca", {1, 10}},    {"pw", {1, 12}},    {"wi", {1, 2}},     {"hl", {1, 4}},
      {"gl", {1, 5}},     {"pb", {101, 130}}, {"rp", {117, 130}}, {"rv", {102, 130}},
      {"ps", {116, 133}}, {"wc", {118, 130}}, {"bl", {106, 131}}};
  for (const auto& [name, ids] : known) {
    if (name == code) return ids;
  }
  return {};
}

void expect_psf_heading(WordReader& file, std::string_view start) {
  const WordReader line = file.line(fmt::format("the section '{}'", start));
  if (!line.rest().starts_with(start)) line.fail(fmt::format("expected the section '{}'.", start));
}

/// Moves past the free text, to the line of counts that stands before the mesh, and gives that line.
WordReader find_psf_counts(WordReader& file) {
  WordReader counts = file.line("the header");
  while (!WordReader(file).line("the radial grid").rest().starts_with("Radial grid")) counts = file.line("the header");
  return counts;
}

RadialFunction read_psf_charge(WordReader& file, const std::vector<double>& r, std::string_view heading) {
  constexpr double atom_radius = 30;  // the whole atom screens the potential
  expect_psf_heading(file, heading);
  return interpolate_table(r, scaled_table(file.reals(r.size(), heading), 1 / (4 * pi)), 2, atom_radius);
}

std::vector<SemilocalChannel> read_psf_channels(WordReader& file, const std::vector<double>& r, long count,
                                                double valence) {
  std::vector<SemilocalChannel> channels;
  for (long i = 0; i < count; ++i) {
    expect_psf_heading(file, "Down Pseudopotential");
    const std::size_t l = file.integer("the angular momentum", 0, 4);
    std::vector<double> potential = file.reals(r.size(), "the potential");
    for (std::size_t j = 0; j < r.size(); ++j) potential[j] = r[j] > 0 ? potential[j] / (2 * r[j]) : 0;
    channels.resize(std::max(channels.size(), l + 1));
    channels[l].short_range = short_range_part(file, r, potential, valence);
  }
  return channels;
}

/// The criterion of X. Gonze, R. Stumpf and M. Scheffler, Phys. Rev. B 44, 8503 (1991).
void warn_of_ghosts(const ScreenedAtom& atom, const std::vector<SemilocalChannel>& channels, Pseudopotential& result) {
  for (const ProjectorChannel& channel : result.channels) {
    const double reference = atom.level(channels[channel.l].short_range, channel.l, 0).energy;
    const double local = atom.level(result.short_range, channel.l, channel.matrix[0] > 0 ? 1 : 0).energy;
    if (local < reference - 1e-3) {
      result.warnings.push_back(
          fmt::format("there is a ghost state with l = {}. Choose another lloc in the Species block.", channel.l));
    }
  }
}

}  // namespace

Pseudopotential parse_psf(WordReader file, const ChannelChoice& choice) {
  Pseudopotential result;
  result.format = "PSF";
  WordReader first = file.line("the header");
  if (const auto element = find_element(first.word("the element"))) result.atomic_number = element->atomic_number;
  result.functional = psf_functional(to_lower(first.word("the functional")));
  first.word("the treatment of relativity");
  const std::string core = to_lower(first.word("the kind of core correction"));

  WordReader counts = find_psf_counts(file);
  const long down = counts.integer("the number of potentials", 1, 5);
  const long up = counts.integer("the number of spin-dependent potentials", 0, 5);
  const long points = counts.integer("the number of mesh points", 0, max_radial_points);
  counts.reals(2, "the parameters of the mesh");
  result.valence = counts.real("the valence", 0, 118);

  expect_psf_heading(file, "Radial grid");
  const std::vector<double> r = file.reals(points, "the radial grid");
  check_radial_mesh(file, r);
  // The "down" potentials are the averages over spin, and the "up" ones the differences, which are not used.
  std::vector<SemilocalChannel> channels = read_psf_channels(file, r, down, result.valence);
  for (long i = 0; i < up; ++i) {
    expect_psf_heading(file, "Up Pseudopotential");
    file.reals(points + 1, "the potential");
  }
  const RadialFunction core_density = read_psf_charge(file, r, "Core charge");
  if (core != "nc") result.core_density = core_density;
  result.atomic_density = read_psf_charge(file, r, "Valence charge");
  if (core == "pche" || core == "fche") file.fail("a core correction to the Hartree potential is not supported.");

  const ScreenedAtom atom(result);
  for (int l = 0; l < static_cast<int>(channels.size()); ++l) {
    if (!channels[l].short_range.empty()) channels[l].orbital = atom.level(channels[l].short_range, l, 0).orbital;
  }
  make_separable(file, channels, choice, result);
  warn_of_ghosts(atom, channels, result);
  return result;
}

}  // namespace cuttle
