#pragma once

#include <cuttle/error.hpp>
#include <cuttle/solver/setup.hpp>
#include <functional>
#include <memory>
#include <string_view>

namespace cuttle::solver {

/// Values on the grid. Point (i, j, k) lies at origin + i steps[0] + j steps[1] + k steps[2].
struct GridValues {
  std::array<int, 3> extent = {};
  Vector origin = {};
  Lattice steps = {};
  int spins = 1;
  /// As [spin][k][j][i], with zeros outside the box.
  std::vector<double> values = {};
};

struct Levels {
  /// As [k-point * spins + spin][state]. The occupations are without the k-points' weights.
  std::vector<std::vector<double>> eigenvalues = {}, occupations = {};
  /// In units of the reciprocal vectors.
  std::vector<Vector> kpoints = {};
  std::vector<double> weights = {};
  double fermi_energy = 0;
};

/// A propagation at one time. What is not asked for is not computed, and all ranks must ask for the same.
class Moment {
 public:
  virtual ~Moment() = default;

  virtual long step() const = 0;
  virtual double time() const = 0;
  /// With the ions' kinetic energy.
  virtual double energy() = 0;
  /// Of ions and electrons together. It has no meaning along periodic axes.
  virtual Vector dipole() = 0;
  /// The integral of the electrons' current density.
  virtual Vector current() = 0;
  virtual std::vector<Vector> positions() const = 0;
  virtual GridValues density() = 0;
};

/// A system with its states, which stay on the device between calls.
///
/// It writes no file but the cache of compiled kernels, installs no signal handler, and shares nothing with other
/// calculations. All calls are collective over its ranks, and give each the same. Errors are those of cuttle/error.hpp.
class Calculation {
 public:
  Calculation(const Atoms& atoms, const Settings& settings, const Environment& environment = {});
  /// From the text of an input file. Its CalculationMode and its variables of output have no effect.
  explicit Calculation(std::string_view input, const Environment& environment = {});
  Calculation(Calculation&&) noexcept;
  Calculation& operator=(Calculation&&) noexcept;
  ~Calculation();

  /// Finds the ground state, unless it is known, and returns the iterations that this call took. Throws NumericalError
  /// if it does not converge; the next call goes on from there.
  long solve();

  // Each of these solves first.
  /// Unlike the program's, it has the ions' energy in a static electric field.
  double energy();
  /// With smearing, the energy whose slope the forces are.
  double free_energy();
  std::vector<Vector> forces();
  /// The slope of the free energy by a strain as move_cell makes it, over the volume: positive if the cell wants to
  /// shrink, as in ASE. Throws InputError for a molecule, and with a potential formula or a static field.
  std::array<Vector, 3> stress();
  /// As Moment::dipole.
  Vector dipole();
  /// The spin moment, in Bohr magnetons. A collinear one lies along z.
  Vector magnetic_moment();
  /// The same within a sphere round each atom, whose radius is half the least distance between atoms.
  std::vector<Vector> atomic_moments();
  GridValues density();
  /// The same, but interpolated if the cell is so skewed that its grid does not run along the given lattice vectors.
  GridValues density_along_lattice();
  Levels levels();

  bool has_spinors() const;
  Atoms atoms() const;
  /// The next solution starts from the present states and density.
  void move_atoms(const std::vector<Vector>& positions);
  /// The same with another lattice, on the same number of points.
  void move_cell(const Lattice& lattice, const std::vector<Vector>& positions);

  /// Propagates a copy of the ground state, as the input's variables say or these blocks and assignments, such as
  /// "TDMaxSteps = 100". Calls `observe` at the start and after every step, until the end or until it returns false or
  /// throws on any rank.
  void propagate(const std::function<bool(Moment&)>& observe, const std::vector<std::string>& assignments = {});

  /// The notices and warnings so far.
  std::vector<std::string> remarks() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cuttle::solver
