// The meta-GGA parts of a functional, in the generalised Kohn-Sham scheme: the energy's derivative by tau is an
// operator.
//
// While the electrons move, the functional gets tau - j^2 / 2n, which no change of gauge or of frame alters (Bates and
// Furche, J. Chem. Phys. 137, 164105). The derivative by j is part of the operator, so the energy is conserved.

#include "hamiltonian/meta_gga.hpp"

#include <cuttle/accel/host_dialect.hpp>

#include "grid/field_ops.hpp"
#include "hamiltonian/superposition.hpp"
#include "hamiltonian/vector_symmetry.hpp"
#include "terms/kinetic_density.hpp"
#include "terms/terms.hpp"

namespace cuttle {
namespace {

struct FlowHost {
#include "terms/flow.cl"
};
const accel::Source flow_source{
    "flow.cl",
#include "terms/flow.cl.inc"
};

/// Where the density is less, in 1/bohr^3, the electrons have no velocity to speak of.
constexpr double least_flowing_density = 1e-12;

std::vector<Vec3> kpoints_of_blocks(const System& system) {
  std::vector<Vec3> k;
  for (const KPoint& point : system.kpoints.points) k.insert(k.end(), system.electrons.spins, point.cartesian);
  return k;
}

class MetaGgaTerm : public Term {
 public:
  MetaGgaTerm(const Host& host, const Functional& functional)
      : Term(host),
        has_energy_(functional.has_energy()),
        has_operator_(MetaGga::has_tau_potential(functional)),
        xc_(host.context(), host.mesh, spins_, functional, host.runtime.exchange, host.runtime.ranks.world,
            &host.runtime.log),
        kinetic_(host.runtime, host.mesh, kpoints_of_blocks(host.system), spins_) {
    for (const Species& species : host.system.species) core_taus_.push_back(species.core_tau());
  }

  void place_ions() override {
    if (std::ranges::all_of(core_taus_, &RadialFunction::empty)) return;
    core_n_ = atoms_.sum(core_n_shapes());
    core_tau_ = atoms_.sum(core_tau_shapes());
  }

  void guess_slots(Density& density) const override { xc_.model_tau(density.n, density.tau); }

  void start_slots(const DensityFrame& frame) const override { kinetic_.set_vector_potential(frame.vector_potential); }

  void add_to_slots(const Batch& psi, accel::View<const double> weights, Density& density) const override {
    // The k-points that time reversal has left out would cancel the current.
    const bool flows = !host.system.kpoints.reduced_by_time_reversal;
    kinetic_.add_densities(psi, weights, density.tau, flows ? density.current : FieldView<double>());
  }

  void finish_slots(Density& density) const override {
    if (!density.current.empty()) symmetrize_(density.current);
  }

  Response respond(const Density& density) const override {
    const auto phase = host.runtime.profiler.phase("exchange-correlation");
    const bool flows = !density.current.empty();
    const Slots slots{.components = spins_, .tau = has_operator_, .current = has_operator_ && flows};
    Response response{{host.context(), host.mesh, slots, "potential of the meta-GGA"}};
    Potential& v = response.potential;
    Field tau = with_core(density.tau, core_tau_);
    if (flows)
      accel::Kernel(host.context(), flow_source, "remove_flow_energy", &FlowHost::remove_flow_energy)(
          accel::items(tau.size()), tau.size(), least_flowing_density, density.n, density.current, tau);
    response.notes = xc_.potential(with_core(density.n, core_n_), std::move(tau), v.local, v.tau);
    if (slots.current) add_flow_potentials(density, v.tau, 1, v.local, v.current);
    return response;
  }

  StateOperator* state_operator() override { return has_operator_ ? &kinetic_ : nullptr; }

  void use_slots(const Potential& potential, Hamiltonian&) override {
    if (has_operator_) kinetic_.set_potentials(potential.tau, potential.current);
  }

  void add_energy(const Density&, const Response& response, NamedEnergies& energies) const override {
    const XcEnergy energy = xc_.energy(response.notes);
    energies.add("exchange", energy.exchange);
    energies.add("correlation", energy.correlation);
  }

  void add_forces(const ElectronicState& state, std::span<Vec3> forces) const override {
    if (core_n_.empty()) return;
    const Potential& v = own_response(state).potential;
    // The cores are no part of the flow.
    Field at_rest = with_core(v.local, {});
    if (!v.current.empty()) {
      Field unused(host.context(), host.mesh, v.current.components(), "potential of the current");
      add_flow_potentials(state.density, v.tau, -1, at_rest, unused);
    }
    atoms_.add_pull(sum_of_components(host.context(), at_rest), core_n_shapes(), forces);
    if (has_operator_) atoms_.add_pull(sum_of_components(host.context(), v.tau), core_tau_shapes(), forces);
  }

  std::optional<Tensor> strain_derivative(const ElectronicState& state) const override {
    if (!has_energy_ || !state.density.current.empty()) return {};
    accel::Context& context = host.context();
    const Response& response = own_response(state);
    const Potential& v = response.potential;
    // The volume grows, and the valence electrons' n and tau thin out with it.
    const double dilation = xc_.energy(response.notes).total() - expectation(context, state.density, v);
    const Tensor valence = dilation * Tensor::unit() +
                           xc_.strain_derivative(with_core(state.density.n, core_n_), v.tau, response.notes) +
                           kinetic_.strain_derivative(state.states, state.weights, v.tau);
    if (core_n_.empty()) return valence;
    return valence + atoms_.strain_derivative(sum_of_components(context, v.local), core_n_shapes()) +
           atoms_.strain_derivative(sum_of_components(context, v.tau), core_tau_shapes());
  }

 private:
  static const Response& own_response(const ElectronicState& state) {
    return *std::ranges::find(state.interaction.responses, "meta_gga", &Response::name);
  }

  /// One spin's part of the cores.
  ShapeOf core_n_shapes() const {
    return [this](std::size_t atom) { return AtomicShape{host.system.species_of(atom).core_density(), 1.0 / spins_}; };
  }
  ShapeOf core_tau_shapes() const {
    return [this](std::size_t atom) {
      return AtomicShape{core_taus_[host.system.structure.atoms[atom].species], 1.0 / spins_};
    };
  }

  /// The core may be empty.
  Field with_core(ConstField valence, ConstField core) const {
    Field sum(host.context(), host.mesh, spins_, "field of the meta-GGA");
    add_fields(host.context(), core.empty() ? std::vector{valence} : std::vector{valence, core}, sum);
    return sum;
  }

  void add_flow_potentials(const Density& density, ConstField v_tau, double factor, FieldView<double> v,
                           FieldView<double> v_current) const {
    accel::Kernel(host.context(), flow_source, "add_flow_potentials", &FlowHost::add_flow_potentials)(
        accel::items(v.size()), v.size(), least_flowing_density, density.n, density.current, v_tau, factor, v,
        v_current);
  }

  int spins_ = host.system.electrons.spins;
  bool has_energy_, has_operator_;
  MetaGga xc_;
  /// It keeps the frame of the sum that is under way.
  mutable KineticDensity kinetic_;
  VectorSymmetry symmetrize_{host.context(), host.mesh, host.system.symmetries, VectorSymmetry::Kind::polar};
  Superposition atoms_{host};
  /// For each species.
  std::vector<RadialFunction> core_taus_;
  /// Of one spin. They are empty if no species has a core.
  Field core_n_, core_tau_;
};

}  // namespace

TermRecipe meta_gga_term(const Functional& functional) {
  const auto memory_bytes = [functional](const Sizing& sizing) {
    const int spins = sizing.system.electrons.spins;
    // The cores; n and tau with them; and in a propagation five potentials, of which the sum has three more than at
    // rest.
    const double fields =
        sizing.field_bytes(2 + (2 + 5 + 3) * spins) +
        KineticDensity::memory_bytes(sizing.points, spins, sizing.domains, sizing.system.is_periodic());
    if (sizing.mesh == nullptr) return fields;
    return fields +
           static_cast<double>(MetaGga::memory_bytes(*sizing.mesh, spins, functional, sizing.gpu, sizing.ranks));
  };
  return {.name = "meta_gga",
          .definition = functional.name(),
          .build = builder<MetaGgaTerm>(functional),
          .memory_bytes = memory_bytes,
          .needs_tau = true};
}

}  // namespace cuttle
