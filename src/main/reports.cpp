#include "main/reports.hpp"

#include <fmt/format.h>

#include "main/atom_reports.hpp"
#include "main/spin_reports.hpp"
#include "octopus/fields.hpp"
#include "states/batch_ops.hpp"

namespace cuttle {

Geometry geometry_of(const Job& job) {
  Geometry geometry{{}, job.system().structure.cell, job.task.xyz_unit};
  for (const Atom& atom : job.system().structure.atoms) {
    const Species& species = job.system().species[atom.species];
    geometry.sites.push_back({species.name(), species.atomic_number(), atom.position});
  }
  for (std::size_t atom = 0; atom < job.task.optimizer.fixed.size(); ++atom)
    geometry.sites[atom].held = job.task.optimizer.fixed[atom];
  return geometry;
}

Levels levels_of(const System& system, std::vector<double> eigenvalues, const Occupations& occupations) {
  Levels levels{system.electrons.spins, system.electrons.states, {}, {}, std::move(eigenvalues),
                occupations.values,     occupations.fermi_energy};
  if (!system.is_periodic()) return levels;
  for (const KPoint& k : system.kpoints.points) levels.kpoints.push_back(k.reduced);
  levels.weights = system.kpoints.weights();
  return levels;
}

EnergyReport report_of(const Energy& energy) {
  return {.total = energy.total(),
          .ion_ion = energy.terms["ion_ion"],
          .eigenvalues = energy.eigenvalues,
          .hartree = energy.terms["hartree"],
          .n_vxc = energy.double_counting["xc"] + energy.double_counting["meta_gga"] + energy.double_counting["adsic"] +
                   energy.double_counting["exact_exchange"],
          .exchange = energy.terms["exchange"],
          .correlation = energy.terms["correlation"],
          .terms = energy.terms};
}

std::string energy_text(const Job& job, double energy) {
  return fmt::format("{:.8f} {}", energy / job.folder.units().energy, job.folder.units().energy_name);
}

void record_grid(Results& results, const Mesh& mesh) {
  results["grid.points"] = mesh.size();
  results["grid.extent"] = mesh.extent();
  results["grid.steps"] = mesh.steps();
}

void record_energy(Results& results, const EnergyReport& energy) {
  results["energy.total"] = energy.total;
  results["energy.ion_ion"] = energy.ion_ion;
  results["energy.eigenvalues"] = energy.eigenvalues;
  results["energy.hartree"] = energy.hartree;
  results["energy.exchange"] = energy.exchange;
  results["energy.correlation"] = energy.correlation;
  for (const auto& [name, value] : energy.terms) results["energy." + name] = value;
}

void record_levels(Results& results, const Levels& levels) {
  for (long first = 0; first < std::ssize(levels.eigenvalues); first += levels.states) {
    results["eigenvalues"].append() = std::span(levels.eigenvalues).subspan(first, levels.states);
    results["occupations"].append() = std::span(levels.occupations).subspan(first, levels.states);
    if (!levels.state_spins.empty())
      results["spins"].append() = std::span(levels.state_spins).subspan(first, levels.states);
  }
  if (levels.fermi_energy) results["fermi_energy"] = *levels.fermi_energy;
  if (levels.kpoints.empty()) return;
  results["kpoints.reduced"] = levels.kpoints;
  results["kpoints.weights"] = levels.weights;
}

void write_bands(Job& job, const Levels& levels) {
  const System& system = job.system();
  if (!system.kpoints.path_coordinates.empty())
    write_band_structure(job.folder, levels, system.structure.cell.edges, system.kpoints.path_begin(),
                         job.task.output.band_weights);
  if (job.task.output.wants(Quantity::dos)) write_density_of_states(job.folder, levels, job.task.output.dos);
}

void write_fields(Job& job, const std::filesystem::path& directory, const OutputRequest& request,
                  const Snapshot& snapshot) {
  const auto& [states, count, density, interaction, forces, current] = snapshot;
  if (request.items.empty()) return;
  const auto phase = job.profiler().phase("output");
  const KohnSham& model = job.model;
  const Geometry geometry = geometry_of(job);
  const FieldWriter writer(job.folder, directory, request, model.mesh(), geometry);
  if (job.world().is_root()) {
    // Independent particles have potentials of zeros.
    const auto fetch = [&](ConstField field, int components) {
      return field.empty() ? std::vector<double>(components * model.mesh().size())
                           : accel::to_host(job.context(), field);
    };
    const Field fixed = model.fixed_potential();
    const int spins = density.n.components();
    // As in Octopus, the self-interaction correction counts as exchange and correlation.
    std::vector<double> xc = fetch(interaction.local("xc"), spins);
    for (const char* term : {"meta_gga", "adsic"})
      std::ranges::transform(xc, fetch(interaction.local(term), spins), xc.begin(), std::plus());
    std::vector<double> n = fetch(density.n, spins), v0 = fetch(fixed, 1);
    const std::vector<double> m = request.wants(Quantity::magnetization) || !density.m.empty()
                                      ? magnetization_of(job, density)
                                      : std::vector<double>();
    if (!density.m.empty()) {
      n = spin_matrix(n, m, 0.5);
      xc = spin_matrix(xc, fetch(spin_field_of(interaction, "xc"), 3), 1);
      if (const ConstField zeeman = spin_field_of(interaction, "zeeman"); !zeeman.empty())
        v0 = spin_matrix(v0, fetch(zeeman, 3), 1);
    }
    const auto on_host = [&](const std::vector<double>& values) {
      return HostField{values, static_cast<int>(std::ssize(values) / model.mesh().size())};
    };
    writer.write({on_host(n), on_host(v0), on_host(fetch(interaction.local("hartree"), 1)), on_host(xc), forces,
                  on_host(fetch(current, 0)), on_host(m)});
  }

  if (request.wants(Quantity::occ_matrices)) write_hubbard_shells(job, directory, density, states.is_complex());

  const Batch& mine = states.mine();
  std::vector<double> values;
  for (long block = 0; block < states.blocks(); ++block)
    for (long state = 0; state < count; ++state) {
      if (!request.wants_state(state)) continue;
      values.assign(mine.spinors * (mine.width() * model.mesh().size()), 0);
      for (int c = 0; c < mine.spinors && mine.blocks.contains(block) && mine.states.contains(state); ++c) {
        const long first = c * model.mesh().size() + model.domain().range().begin;
        download_states(job.context(), states.part(block, {state, state + 1}).component(c),
                        std::span(values).subspan(mine.width() * first, mine.width() * mine.points));
      }
      job.world().sum(values);
      if (job.world().is_root())
        writer.write_state(block, states.blocks(), state, {values, mine.spinors, mine.is_complex});
    }
}

}  // namespace cuttle
