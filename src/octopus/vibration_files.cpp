#include "octopus/vibration_files.hpp"

#include "io/text.hpp"
#include "ions/elements.hpp"

namespace cuttle {
namespace {

using Modes = std::span<const NormalMode>;

/// How the atoms move in a mode, with length 1 in all.
std::vector<Vec3> mode_displacements(const NormalMode& mode, std::span<const double> masses) {
  std::vector<Vec3> moves;
  double square = 0;
  for (std::size_t atom = 0; atom < masses.size(); ++atom) {
    const Vec3 move = moves.emplace_back(mode.vector[atom] / std::sqrt(masses[atom]));
    square += dot(move, move);
  }
  for (Vec3& move : moves) move = move / std::sqrt(square);
  return moves;
}

Text dynamical_matrix_text(const VibrationReport& report) {
  Text text("vib_modes/dynamical_matrix_fd");
  text.add("{:>8}{:>6}{:>8}{:>6}{:>25}\n", "atom", "dir", "atom", "dir", "[cm^-2]");
  const std::size_t size = 3 * report.masses.size();
  for (std::size_t i = 0; i < size; ++i)
    for (std::size_t j = 0; j < size; ++j)
      text.add("{:8}{:6}{:8}{:6}{:25.12e}\n", j / 3 + 1, j % 3 + 1, i / 3 + 1, i % 3 + 1,
               report.constants.hessian[i * size + j] / std::sqrt(report.masses[i / 3] * report.masses[j / 3]) /
                   (inverse_centimetre * inverse_centimetre));
  return text;
}

Text frequencies_text(Modes modes) {
  Text text("vib_modes/normal_frequencies_fd");
  for (std::size_t n = 0; n < modes.size(); ++n)
    text.add("{:6}{:17.8f}\n", n + 1, modes[n].frequency / inverse_centimetre);
  return text;
}

Text mode_vectors_text(Modes modes) {
  Text text("vib_modes/normal_modes_fd");
  for (std::size_t n = 0; n < modes.size(); ++n) {
    text.add("{:6}", n + 1);
    for (const double value : flatten(modes[n].vector)) text.add("{:14.5E}", value);
    text.add("\n");
  }
  return text;
}

Text infrared_text(Modes modes) {
  Text text("vib_modes/infrared");
  text.add("#{:>16}{:>20}{:>20}{:>20}{:>24}{:>22}\n", "freq [cm^-1]", "<x> [e/amu^1/2]", "<y> [e/amu^1/2]",
           "<z> [e/amu^1/2]", "average [e/amu^1/2]", "intensity [km/mol]");
  for (const NormalMode& mode : modes) {
    const Vec3 d = std::sqrt(units::amu) * mode.dipole_derivative;
    text.add("{:17.8f}{:20.8f}{:20.8f}{:20.8f}{:24.8f}{:22.6f}\n", mode.frequency / inverse_centimetre, d.x, d.y, d.z,
             std::sqrt(dot(d, d) / 3), mode.intensity());
  }
  return text;
}

/// A frame for each mode, with the displacements in the place of the forces.
Text animation_text(const VibrationReport& report, Modes modes) {
  Text text("vib_modes/normal_modes_fd.axsf");
  text.add("ANIMSTEPS {}\n", modes.size());
  const std::string_view keyword = report.geometry.cell.is_periodic() ? "PRIMCOORD" : "ATOMS";
  for (std::size_t n = 0; n < modes.size(); ++n) {
    const std::string frame = xsf_text(report.geometry, mode_displacements(modes[n], report.masses));
    const std::size_t atoms = frame.find(keyword);
    text.add("{}{} {}{}", frame.substr(0, n == 0 ? atoms : 0), keyword, n + 1, frame.substr(atoms + keyword.size()));
  }
  return text;
}

/// The vibrations alone, from the lowest up. Molden's format has lengths in bohr.
Text molden_text(const VibrationReport& report) {
  std::vector<NormalMode> modes = report.modes;
  std::erase_if(modes, [](const NormalMode& mode) { return mode.is_rigid; });
  Text text("vib_modes/normal_modes_fd.molden");
  text.add("[Molden Format]\n[FREQ]\n");
  for (const NormalMode& mode : modes) text.add("{:14.4f}\n", mode.frequency / inverse_centimetre);
  text.add("[FR-COORD]\n");
  for (const auto& [label, element, r, held] : report.geometry.sites)
    text.add("{:<3}{:16.8f}{:16.8f}{:16.8f}\n", element > 0 ? find_element(element)->symbol : "X", r.x, r.y, r.z);
  text.add("[FR-NORM-COORD]\n");
  for (std::size_t n = 0; n < modes.size(); ++n) {
    text.add("vibration {}\n", n + 1);
    for (const Vec3 d : mode_displacements(modes[n], report.masses))
      text.add("{:14.8f}{:14.8f}{:14.8f}\n", d.x, d.y, d.z);
  }
  if (!report.infrared) return text;
  text.add("[INT]\n");
  for (const NormalMode& mode : modes) text.add("{:14.4f}\n", mode.intensity());
  return text;
}

}  // namespace

void write_vibrations(OutputFolder& folder, const VibrationReport& report) {
  const std::vector<NormalMode> falling(report.modes.rbegin(), report.modes.rend());
  std::vector files{dynamical_matrix_text(report), frequencies_text(falling), mode_vectors_text(falling),
                    animation_text(report, falling), molden_text(report)};
  if (report.infrared) files.push_back(infrared_text(falling));
  for (const Text& file : files) folder.write(file.name(), file.str());
}

}  // namespace cuttle
