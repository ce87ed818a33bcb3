#include "octopus/geometry.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "io/table.hpp"
#include "io/text.hpp"
#include "ions/xyz.hpp"

namespace cuttle {
namespace {

void add_triple(Text& text, Vec3 v) { text.add(" {:17.10f} {:17.10f} {:17.10f}", v.x, v.y, v.z); }

std::string relaxation_frame_name(int iteration) { return fmt::format("geom/go.{:04}.xyz", iteration); }

Table relaxation_log(OutputFolder& folder, int iterations_done) {
  const OutputUnits& u = folder.units();
  const std::string header = fmt::format(
      "#{:>9}{:>25}{:>25}{:>25}\n", "iter", fmt::format("energy [{}]", u.energy_name),
      fmt::format("max_force [{}/{}]", u.energy_name, u.length_name), fmt::format("max_dr [{}]", u.length_name));
  return {folder, "geom/optimization.log", header, iterations_done};
}

}  // namespace

std::string xyz_text(const Geometry& geometry, std::optional<double> energy, std::span<const Vec3> forces) {
  Text text("an XYZ file");
  text.add("{:4}\nunits={}", geometry.sites.size(), geometry.xyz_unit == 1 ? "b" : "A");
  if (geometry.cell.is_periodic()) {
    const char* separator = " Lattice=\"";
    for (const Vec3& edge : geometry.cell.edges) {
      const Vec3 e = edge / geometry.xyz_unit;
      text.add("{}{:.10f} {:.10f} {:.10f}", separator, e.x, e.y, e.z);
      separator = " ";
    }
    const auto flag = [&](int axis) { return geometry.cell.is_periodic(axis) ? 'T' : 'F'; };
    text.add("\" pbc=\"{} {} {}\"", flag(0), flag(1), flag(2));
  }
  // Extended XYZ has energies in eV.
  if (energy) text.add(" energy={:.10f}", *energy / units::electron_volt);
  const bool masked =
      std::ranges::any_of(geometry.sites, [](const auto& site) { return site.held != decltype(site.held){}; });
  text.add(" Properties=species:S:1:pos:R:3{}{}\n", forces.empty() ? "" : ":forces:R:3",
           masked ? ":move_mask:L:3" : "");
  for (std::size_t i = 0; i < geometry.sites.size(); ++i) {
    text.add("{:>6}", geometry.sites[i].label);
    add_triple(text, geometry.sites[i].position / geometry.xyz_unit);
    if (!forces.empty()) add_triple(text, geometry.xyz_unit / units::electron_volt * forces[i]);
    for (int axis = 0; axis < 3 && masked; ++axis) text.add(" {}", geometry.sites[i].held[axis] ? 'F' : 'T');
    text.add("\n");
  }
  return text.str();
}

Cell cell_as_written(const Geometry& geometry) {
  Cell cell = geometry.cell;
  const Basis edges = parse_xyz(xyz_text(geometry), "an XYZ file").lattice.value_or(Basis{});
  for (int axis = 0; axis < cell.periodic_axes; ++axis) cell.edges[axis] = geometry.xyz_unit * edges[axis];
  return cell;
}

std::string xsf_text(const Geometry& geometry, std::span<const Vec3> forces) {
  Text text("an XSF file");
  if (geometry.cell.is_periodic()) {
    text.add("{}\nPRIMVEC\n", std::array{"POLYMER", "SLAB", "CRYSTAL"}[geometry.cell.periodic_axes - 1]);
    for (const Vec3& edge : geometry.cell.edges) {
      add_triple(text, edge / units::angstrom);
      text.add("\n");
    }
    text.add("PRIMCOORD\n{} 1\n", geometry.sites.size());
  } else {
    text.add("ATOMS\n");
  }
  for (std::size_t i = 0; i < geometry.sites.size(); ++i) {
    text.add("{:4}", geometry.sites[i].atomic_number);
    add_triple(text, geometry.sites[i].position / units::angstrom);
    if (!forces.empty()) add_triple(text, units::angstrom * forces[i]);  // hartree per angstrom
    text.add("\n");
  }
  return text.str();
}

void start_relaxation(OutputFolder& folder, int iterations_done) {
  relaxation_log(folder, iterations_done);
  folder.remove("min.xyz");
  int stale = iterations_done + 1;
  while (folder.remove(relaxation_frame_name(stale))) ++stale;
}

void write_relaxation_step(OutputFolder& folder, int iteration, const Geometry& geometry, double energy,
                           double largest_force, double largest_move) {
  const OutputUnits& u = folder.units();
  Text row("geom/optimization.log");
  row.add("{:10}{:25.10f}{:25.10f}{:25.10f}\n", iteration, energy / u.energy, largest_force / u.force(),
          largest_move / u.length);
  const std::string frame = xyz_text(geometry, energy);
  folder.write(relaxation_frame_name(iteration), frame);
  folder.write("last.xyz", frame);
  Table log = relaxation_log(folder, iteration - 1);
  log.add(row.str());
  log.flush(true);
}

void write_minimum(OutputFolder& folder, const Geometry& geometry, double energy) {
  folder.write("min.xyz", xyz_text(geometry, energy));
}

}  // namespace cuttle
