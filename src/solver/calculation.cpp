// A Calculation's set-up and its ground state.

#include <fmt/format.h>
#include "basic/threads.hpp"
#include "grid/resample.hpp"
#include "hamiltonian/observables.hpp"
#include "octopus/input_accuracy.hpp"
#include "octopus/input_scf.hpp"
#include "octopus/input_system.hpp"
#include "solver/state.hpp"

namespace cuttle::solver {

Calculation::State::State(std::string_view input_text, const Environment& environment)
    : text(input_text),
      input(Input::from_text(text, {"CalculationMode = gs"})),
      ranks(environment.communicator ? Communicator::from_handle(*environment.communicator) : Communicator()),
      on_iteration(environment.on_iteration),
      log(ranks.is_root() ? environment.log : nullptr) {
  input.audit(log);
  if (environment.set_threads) set_up_threads(ranks, log);
  input = with_accuracy(input, log);
  System first = read_system(input, log);
  task = read_task(input, first, log);
  if (environment.set_threads) spare_threads(first, log);
  remark_on_initial_moments(input, first, log);
  workplace.emplace(input, ranks, profiler, log);
  replace_system(std::move(first));
}

bool Calculation::State::ask_caller(const std::function<bool()>& question) const {
  enum Answer : int { thrown, no, yes };
  std::exception_ptr failure;
  int answer = thrown;
  try {
    if (on_iteration) on_iteration();
    answer = question() ? yes : no;
  } catch (...) {
    failure = std::current_exception();
  }
  answer = ranks.min(answer);
  if (failure) std::rethrow_exception(failure);
  if (answer == thrown) throw Error(1, "The calculation was interrupted on another rank.");
  return answer == yes;
}

Calculation::Calculation(std::string_view input, const Environment& environment)
    : state_(std::make_unique<State>(input, environment)) {}
Calculation::Calculation(const Atoms& atoms, const Settings& settings, const Environment& environment)
    : Calculation(input_text(atoms, settings), environment) {}
Calculation::Calculation(Calculation&&) noexcept = default;
Calculation& Calculation::operator=(Calculation&&) noexcept = default;
Calculation::~Calculation() = default;

long Calculation::solve() {
  if (state_->solved) return 0;
  Scf& scf = *state_->scf;
  const bool converged = scf.converge([&](bool) {
    state_->log.info(fmt::format("SCF {:4}  energy {:18.8f} H  rel_dens {:.2e}", scf.iterations(), scf.energy().total(),
                                 scf.changes().rel_density));
    return state_->ask_caller([] { return true; });
  });
  if (!converged)
    throw NumericalError(fmt::format(
        "The SCF did not converge in {} iterations. Solve again to go on, raise MaximumIter, or try smearing or a "
        "smaller Mixing.",
        scf.iterations()));
  state_->solved = true;
  return scf.iterations();
}

double Calculation::energy() {
  solve();
  return state_->scf->energy().total() + ions_field_energy(state_->system());
}

double Calculation::free_energy() {
  solve();
  return state_->scf->free_energy() + ions_field_energy(state_->system());
}

std::vector<Vector> Calculation::forces() {
  solve();
  return to_vectors(state_->scf->forces());
}

Vector Calculation::dipole() {
  solve();
  return to_vector(cuttle::dipole(state_->kohn_sham(), state_->solution->density));
}

GridValues Calculation::density() {
  solve();
  return to_grid_values(state_->workplace->context(), state_->solution->density.n);
}

GridValues Calculation::density_along_lattice() {
  const Mesh& mesh = state_->kohn_sham().mesh();
  const Basis& edges = state_->system().structure.cell.edges;
  if (!mesh.is_periodic() || mesh.unit_cell().edges == edges) return density();
  solve();
  const Mesh shown = mesh_along(mesh, edges);
  const ConstField n = state_->solution->density.n;
  std::vector<double> values;
  for (int spin = 0; spin < n.components(); ++spin)
    std::ranges::copy(resample(mesh, accel::to_host(state_->workplace->context(), n.component(spin)), 1, shown),
                      std::back_inserter(values));
  return to_grid_values(shown, values);
}

Levels Calculation::levels() {
  solve();
  const System& system = state_->system();
  const std::vector<double> eigenvalues = state_->scf->eigenvalues();
  const Occupations& occupations = state_->scf->occupations();
  Levels levels{.weights = system.kpoints.weights(), .fermi_energy = occupations.fermi_energy};
  for (const KPoint& k : system.kpoints.points) levels.kpoints.push_back(to_vector(k.reduced));
  const long each = system.electrons.states;
  for (long first = 0; first < std::ssize(eigenvalues); first += each) {
    levels.eigenvalues.emplace_back(eigenvalues.begin() + first, eigenvalues.begin() + first + each);
    levels.occupations.emplace_back(occupations.values.begin() + first, occupations.values.begin() + first + each);
  }
  return levels;
}

Atoms Calculation::atoms() const {
  const Structure& structure = state_->system().structure;
  Atoms atoms{.positions = to_vectors(structure.positions()),
              .periodic_axes = structure.cell.periodic_axes,
              .dimensions = structure.cell.dimensions};
  for (const Atom& atom : structure.atoms) atoms.species.push_back(structure.species[atom.species]);
  if (structure.cell.is_periodic()) std::ranges::transform(structure.cell.edges, atoms.lattice.begin(), to_vector);
  return atoms;
}

std::vector<std::string> Calculation::remarks() const { return state_->log.remarks(); }

}  // namespace cuttle::solver
