#include "hamiltonian/meta_gga.hpp"

#include <xc_funcs.h>

#include <cuttle/accel/host_dialect.hpp>
#include <optional>

#include "grid/field_ops.hpp"
#include "grid/laplacian.hpp"
#include "grid/strained_arms.hpp"
#include "hamiltonian/libxc.hpp"
#include "hamiltonian/xc_grid.hpp"

namespace cuttle {
namespace {

struct MetaHost {
#include "hamiltonian/meta_gga.cl"
#include "hamiltonian/tran_blaha.cl"
#include "hamiltonian/xc_functionals.cl"
// It uses the uniform gas of the last.
#include "hamiltonian/r2scan.cl"
};
const accel::Source meta_source{
    "meta_gga.cl",
#include "hamiltonian/meta_gga.cl.inc"
};
const accel::Source tran_blaha_source{
    "tran_blaha.cl",
#include "hamiltonian/tran_blaha.cl.inc"
};
const accel::Source r2scan_source{
    "r2scan.cl",
#include "hamiltonian/xc_functionals.cl.inc"
// It uses the uniform gas of the last.
#include "hamiltonian/r2scan.cl.inc"
};

/// A functional's dependence on tau and on the Laplacian fades out below this density, in 1/bohr^3. That moves silane's
/// r2SCAN energy by 6e-5 Ha. With less, the potential of a far tail can outweigh its kinetic energy.
constexpr double meta_fading_density = 1e-4;
/// Its dependence on the gradient fades out below this density.
constexpr double meta_flattening_density = 1e-5;
/// The root of the density levels off where the density is below this.
constexpr double meta_root_floor = 1e-6;
/// For libxc, tau levels off at this part of the uniform gas's. That moves silane's TPSS energy by 3e-5 Ha.
constexpr double meta_least_tau = 0.03;
/// Less than this counts as none.
constexpr double meta_least_density = 1e-12;
/// Longer differences gain little.
constexpr int meta_highest_order = 12;
/// TB09's c = a + b sqrt(mean of |grad n| / n), to which a vacuum below the given density adds nothing.
constexpr double tran_blaha_a = -0.012, tran_blaha_b = 1.023, tran_blaha_vacuum = 1e-7;

bool has_part(const Functional& functional, int id) {
  return std::ranges::count(functional.parts(), id, &Functional::Part::id) > 0;
}

bool is_built_in_meta(const Functional& functional) {
  return std::ranges::all_of(functional.ids(), [](int id) {
    return id == XC_MGGA_X_R2SCAN || id == XC_MGGA_C_R2SCAN || id == XC_MGGA_X_TB09;
  });
}

/// The same points with longer differences, since a density varies twice as fast as its states.
Mesh mesh_for_densities(const Mesh& mesh) {
  const int order = std::max(mesh.order(), std::min(3 * mesh.order(), meta_highest_order));
  const Basis duals = dual(mesh.steps());
  return Mesh::in_cell(mesh.unit_cell(), mesh.steps(), mesh.first(), mesh.extent(), order, [&](Vec3 r) {
    const Vec3 c = project(duals, r) - to_vec3(mesh.first());
    const auto nearest = [](double x) { return static_cast<int>(std::lround(x)); };
    return mesh.point_at({nearest(c.x), nearest(c.y), nearest(c.z)}) >= 0;
  });
}

/// The states' tau is Re conj(psi) T psi plus a quarter of the density's Laplacian. These weights of a second
/// difference raise the order of that Laplacian. It is more accurate than the excess over the root's tau, but an energy
/// of such a tau would fall for ripples of the density.
std::vector<double> tau_correction_weights(int order, int higher_order) {
  std::vector<double> weights = second_derivative_weights(higher_order), lower = second_derivative_weights(order);
  lower.resize(weights.size());
  for (std::size_t j = 0; j < weights.size(); ++j) weights[j] = (weights[j] - lower[j]) / 4;
  return weights;
}

/// Arrays at `count` points, end to end. The arguments are the first four, and the results have all six.
template <class T>
struct MetaArrays {
  MetaArrays(accel::View<T> all, long count, int spins)
      : rho(all.sub(0, count * spins)),
        laplacian(all.sub(count * spins, count * spins)),
        tau(all.sub(2 * count * spins, count * spins)),
        sigma(all.sub(3 * count * spins, count * (2 * spins - 1))),
        energies(all.sub(count * (5 * spins - 1))) {}

  accel::View<T> exchange() const { return energies.sub(0, energies.size() / 2); }
  accel::View<T> correlation() const { return energies.sub(energies.size() / 2); }

  accel::View<T> rho, laplacian, tau, sigma, energies;
};

long meta_arguments_per_point(int spins) { return 5L * spins - 1; }

}  // namespace

struct MetaGga::State {
  State(accel::Context& device, const Mesh& of_states, int spins, Functional parts, accel::Exchange& exchange,
        const Communicator& team)
      : context(device),
        mesh(mesh_for_densities(of_states)),
        functional(std::move(parts)),
        grid(context, mesh, spins, true, exchange, team),
        second(accel::to_device(context, second_derivative_weights(mesh.order()), "weights of the Laplacian")),
        states_second(
            accel::to_device(context, second_derivative_weights(of_states.order()), "weights of the Laplacian")),
        correction(accel::to_device(context, tau_correction_weights(of_states.order(), mesh.order()),
                                    "weights of the Laplacian")) {}

  template <class T>
  MetaArrays<T> arrays(accel::View<T> all) const {
    return {all, grid.count(), job.spins};
  }
  template <class Function>
  auto kernel(const char* name, Function host) const {
    return accel::Kernel(context, meta_source, name, host);
  }
  Field zeros() const;
  /// The kernel gets the arms and these weights of a second difference, and then the other arguments.
  template <class Function>
  void launch_along(const std::vector<Arm>& arms, accel::View<const double> weights, const char* name, Function host,
                    const auto&... others) const;
  /// These three add to `sum` at this rank's points.
  void add_laplacian(const std::vector<Arm>& arms, ConstField field, FieldView<double> sum) const;
  void add_root_tau(const std::vector<Arm>& arms, double factor, ConstField root, FieldView<double> sum) const;
  void subtract_root_potential(ConstField n, ConstField root, ConstField v_tau, FieldView<double> sum) const;
  Field root_of(ConstField n) const;
  /// The derivative by a strain of the integral of `potential` times what `add(arms, sum)` adds.
  Tensor arms_strain_derivative(ConstField potential, const auto& add) const;
  /// The field of some values at this rank's points. The others are zero.
  Field field_of(accel::View<const double> values) const;
  /// These take the arguments that were last gathered.
  double find_c();
  void evaluate_built_in(accel::View<double> results);
  void evaluate_by_libxc(accel::View<double> results);

  accel::Context& context;
  Mesh mesh;
  Functional functional;
  XcGrid grid;
  accel::Buffer<double> second, states_second, correction;
  MetaHost::MetaJob job = {};
  std::optional<Libxc> libxc = {};
  accel::Buffer<double> arguments = {};
  accel::PinnedBuffer<double> staged = {};
};

MetaGga::MetaGga(accel::Context& context, const Mesh& mesh, int spins, const Functional& functional,
                 accel::Exchange& exchange, const Communicator& communicator, Log* log) {
  const bool built_in = is_built_in_meta(functional);
  const Communicator team = communicator.all(!context.is_gpu() || !built_in) ? communicator : Communicator();
  state_ = std::make_unique<State>(context, mesh, spins, functional, exchange, team);
  State& s = *state_;
  const long count = s.grid.count();
  s.job = {.count = count,
           .first = s.grid.mine().begin,
           .points = mesh.size(),
           .fading = functional.has_energy() ? meta_fading_density : 0,
           .flattening = functional.has_energy() ? meta_flattening_density : 0,
           .least_tau = functional.has_energy() ? meta_least_tau : 0,
           .spins = spins,
           .has_laplacian = functional.needs_laplacian() ? 1 : 0,
           // r2SCAN's own formula goes on smoothly.
           .bounded = built_in && functional.has_energy() ? 0 : 1,
           .has_energy = functional.has_energy() ? 1 : 0};
  s.arguments = accel::Buffer<double>(context, count * meta_arguments_per_point(spins), "arguments of the functional");
  if (built_in) return;
  s.libxc.emplace(functional, spins);
  if (context.capabilities().host_memory) return;
  s.staged = accel::PinnedBuffer<double>(context, 2 * (s.arguments.size() + count), "staging for libxc");
  if (log != nullptr)
    log->notice(functional.name() + " is evaluated on the host, by libxc. The states stay on the device.");
}

MetaGga::MetaGga(MetaGga&&) noexcept = default;
MetaGga::~MetaGga() = default;

bool MetaGga::has_tau_potential(const Functional& functional) {
  return std::ranges::any_of(functional.parts(), &Functional::Part::has_energy);
}

Field MetaGga::State::zeros() const {
  Field field(context, mesh, job.spins, "field of the meta-GGA");
  context.zero(field);
  return field;
}

Field MetaGga::State::field_of(accel::View<const double> values) const {
  Field field = zeros();
  kernel("points_to_field", &MetaHost::points_to_field)(accel::items(values.size()), job, values, field);
  return field;
}

template <class Function>
void MetaGga::State::launch_along(const std::vector<Arm>& arms, accel::View<const double> weights, const char* name,
                                  Function host, const auto&... others) const {
  std::vector<int> strides;
  std::vector<double> arm_weights;
  for (const auto& [direction, weight] : arms) {
    strides.push_back(table_step(mesh, direction));
    arm_weights.push_back(weight);
  }
  kernel(name, host)(accel::items(job.count, job.spins), job, grid.stencil().centres, grid.stencil().table, arms.size(),
                     accel::to_device(context, strides, "arms of the Laplacian"),
                     accel::to_device(context, arm_weights, "arms of the Laplacian"), weights.size() - 1, weights,
                     others...);
}

void MetaGga::State::add_laplacian(const std::vector<Arm>& arms, ConstField field, FieldView<double> sum) const {
  launch_along(arms, second, "add_second_differences", &MetaHost::add_second_differences, field, sum);
}

void MetaGga::State::add_root_tau(const std::vector<Arm>& arms, double factor, ConstField root,
                                  FieldView<double> sum) const {
  launch_along(arms, states_second, "add_root_tau", &MetaHost::add_root_tau, root, 0, ConstField(), ConstField(),
               factor, sum);
}

void MetaGga::State::subtract_root_potential(ConstField n, ConstField root, ConstField v_tau,
                                             FieldView<double> sum) const {
  launch_along(laplacian_arms(mesh.steps()), states_second, "add_root_tau", &MetaHost::add_root_tau, root, 1, n, v_tau,
               -1.0, sum);
}

Field MetaGga::State::root_of(ConstField n) const {
  Field root(context, mesh, job.spins, "field of the meta-GGA");
  kernel("root_of_density", &MetaHost::root_of_density)(accel::items(n.size()), n.size(), meta_root_floor / job.spins,
                                                        n, root);
  return root;
}

Tensor MetaGga::State::arms_strain_derivative(ConstField potential, const auto& add) const {
  Tensor derivative;
  for (const StrainedArm& arm : strained_arms(mesh.steps())) {
    Field along = zeros();
    add(std::vector<Arm>{{arm.direction, 1}}, along);
    derivative += grid.team().sum(integral(context, along, potential)) * arm.slope;
  }
  return derivative;
}

double MetaGga::State::find_c() {
  const MetaArrays<double> in = arrays(arguments.view());
  accel::Buffer<double> ratios(context, job.count, "relative gradient");
  accel::Kernel(context, tran_blaha_source, "relative_gradient", &MetaHost::relative_gradient)(
      accel::items(job.count), job.count, job.spins, tran_blaha_vacuum, in.rho, in.sigma, ratios);
  std::vector<double> mean = dot_products(context, {{ratios, {}}}, 1 / static_cast<double>(mesh.size()));
  grid.team().sum(mean);
  return tran_blaha_a + tran_blaha_b * std::sqrt(mean[0]);
}

void MetaGga::State::evaluate_built_in(accel::View<double> results) {
  const MetaArrays<double> in = arrays(arguments.view()), out = arrays(results);
  if (has_part(functional, XC_MGGA_X_TB09))
    accel::Kernel(context, tran_blaha_source, "evaluate_tran_blaha", &MetaHost::evaluate_tran_blaha)(
        accel::items(in.rho.size()), job.count, job.spins, find_c(), in.rho, in.sigma, in.laplacian, in.tau, out.rho);
  if (!has_tau_potential(functional)) return;
  accel::Kernel(context, r2scan_source, "evaluate_r2scan", &MetaHost::evaluate_r2scan, {}, 128)(
      accel::items(job.count), job.count, job.spins, has_part(functional, XC_MGGA_X_R2SCAN) ? 1 : 0,
      has_part(functional, XC_MGGA_C_R2SCAN) ? 1 : 0, in.rho, in.sigma, in.tau, out.rho, out.sigma, out.tau,
      out.exchange(), out.correlation());
}

void MetaGga::State::evaluate_by_libxc(accel::View<double> results) {
  // Its second parameter, which is zero, belongs to Rasanen, Pittalis and Proetto's form.
  if (has_part(functional, XC_MGGA_X_TB09)) libxc->set_parameters(XC_MGGA_X_TB09, {find_c(), 0});
  const bool on_host = context.capabilities().host_memory;
  const std::span<double> staged_arguments = staged.span().first(on_host ? 0 : arguments.size());
  const std::span<double> staged_results = staged.span().subspan(staged_arguments.size());
  if (!on_host) context.download(arguments, staged_arguments);
  const MetaArrays<double> in = arrays(on_host ? arguments.view() : accel::host_view(staged_arguments));
  const MetaArrays<double> out = arrays(on_host ? results : accel::host_view(staged_results));
  libxc->evaluate({job.count, in.rho.host_data(), in.sigma.host_data(), out.rho.host_data(), out.sigma.host_data(),
                   out.exchange().host_data(), out.correlation().host_data(), in.laplacian.host_data(),
                   in.tau.host_data(), out.laplacian.host_data(), out.tau.host_data()});
  if (!on_host) context.upload(staged_results, results);
}

accel::Buffer<double> MetaGga::potential(ConstField n, Field tau, FieldView<double> v, FieldView<double> v_tau) const {
  State& s = *state_;
  const MetaArrays<double> in = s.arrays(s.arguments.view());
  const accel::Launch launch = accel::items(s.job.count);
  s.grid.gather(n, {}, in.rho, in.sigma);
  const std::vector<Arm> arms = laplacian_arms(s.mesh.steps());
  const Field root = s.root_of(n);
  Field excess = std::move(tau);
  if (s.functional.has_energy()) {
    s.add_root_tau(arms, -1, root, excess);
  } else {
    s.launch_along(arms, s.correction, "add_second_differences", &MetaHost::add_second_differences, n, excess.view());
  }
  Field laplacian = s.functional.needs_laplacian() ? s.zeros() : Field();
  if (!laplacian.empty()) s.add_laplacian(arms, n, laplacian);
  s.kernel("gather_meta_arguments", &MetaHost::gather_meta_arguments)(
      launch, s.job, meta_least_density, excess, laplacian, in.rho, in.sigma, in.laplacian, in.tau);

  accel::Buffer<double> results(s.context, s.arguments.size() + 2 * s.job.count, "results of the functional");
  s.context.zero(results);
  s.libxc ? s.evaluate_by_libxc(results) : s.evaluate_built_in(results);

  const MetaArrays<double> out = s.arrays(results.view());
  if (!v_tau.empty()) {
    const bool has_exchange = s.functional.parts().front().kind == Functional::Part::Kind::exchange;
    s.kernel("chain_meta_derivatives", &MetaHost::chain_meta_derivatives)(
        launch, s.job, excess, laplacian, in.rho, in.sigma, out.rho, out.sigma, out.laplacian, out.tau,
        has_exchange ? out.exchange() : out.correlation(), v_tau);
    s.grid.complete(v_tau);
  }
  s.grid.assemble(out.rho, out.sigma, v);
  if (v_tau.empty()) return results;
  s.subtract_root_potential(n, root, v_tau, v);
  if (!laplacian.empty()) {
    Field v_laplacian = s.field_of(out.laplacian);
    s.grid.complete(v_laplacian);
    s.add_laplacian(arms, v_laplacian, v);
  }
  s.grid.complete(v);
  return results;
}

XcEnergy MetaGga::energy(accel::View<const double> values) const {
  const State& s = *state_;
  const MetaArrays<const double> out = s.arrays(values);
  std::vector<double> sums =
      dot_products(s.context, {{out.exchange(), {}}, {out.correlation(), {}}}, s.mesh.volume_element());
  s.grid.team().sum(sums);
  return {sums[0], sums[1]};
}

Tensor MetaGga::strain_derivative(ConstField n, ConstField v_tau, accel::View<const double> values) const {
  State& s = *state_;
  const MetaArrays<double> in = s.arrays(s.arguments.view());
  s.grid.gather(n, {}, in.rho, in.sigma);
  const Field root = s.root_of(n);
  const Tensor derivative =
      s.grid.strain_derivative(n, {}, s.arrays(values).sigma) +
      s.arms_strain_derivative(v_tau, [&](const auto& arms, Field& sum) { s.add_root_tau(arms, -1, root, sum); });
  if (!s.functional.needs_laplacian()) return derivative;
  return derivative + s.arms_strain_derivative(s.field_of(s.arrays(values).laplacian),
                                               [&](const auto& arms, Field& sum) { s.add_laplacian(arms, n, sum); });
}

void MetaGga::model_tau(ConstField n, FieldView<double> tau) const {
  const State& s = *state_;
  s.kernel("uniform_tau", &MetaHost::uniform_tau)(accel::items(n.size()), n.size(), s.job.spins, n, tau);
  s.add_root_tau(laplacian_arms(s.mesh.steps()), 1, s.root_of(n), tau);
  s.grid.complete(tau);
}

std::size_t MetaGga::memory_bytes(const Mesh& mesh, int spins, const Functional& functional, bool gpu, int ranks) {
  const long count = share(mesh.size(), gpu && is_built_in_meta(functional) ? 1 : ranks, 0).size();
  const long fields = (functional.needs_laplacian() ? 3L : 1L) * spins;
  // The table with the rim of the longest differences, which a CPU holds twice.
  long table = gpu ? 1 : 2;
  for (const int cells : mesh.extent()) table *= cells + 2 * meta_highest_order;
  return sizeof(double) * (count * (2 * meta_arguments_per_point(spins) + 2) + fields * mesh.size()) +
         XcGrid::gradient_bytes(mesh, spins, count) + sizeof(int) * table;
}

}  // namespace cuttle
