#pragma once

#include <vector>

#include "ions/pseudopotential.hpp"

namespace cuttle {

/// The logarithmic mesh of a free atom: r[i] = r[0] exp(i step).
struct AtomMesh {
  AtomMesh(double log_step, double radius);

  std::vector<double> sample(const RadialFunction& f) const;

  double step;
  std::vector<double> r;
};

/// An ion screened by a given density, in which the states of a semilocal potential are found.
class ScreenedAtom {
 public:
  struct Level {
    double energy = 0;
    RadialFunction orbital;  ///< the radial part over r^l, not normalised
  };

  /// Takes the valence, the two densities and the functional (LDA if there is none).
  explicit ScreenedAtom(const Pseudopotential& ion);

  /// The state with this many nodes. An unbound one is that of a sphere of 120 bohr.
  Level level(const RadialFunction& short_range, int l, int nodes) const;

 private:
  AtomMesh mesh_{0.0125, 120};
  std::vector<double> potential_;  ///< all but the short-range part
};

/// The self-consistent, spherical, neutral atom.
struct FreeAtom {
  RadialFunction density;
  std::vector<std::vector<double>> levels;  ///< for each l, the occupied eigenvalues from the lowest up
};

/// Solves the atom in a small Gaussian basis, to about 1e-3 Ha, with an LDA or GGA given by libxc's numbers.
FreeAtom solve_free_atom(const Pseudopotential& ion, const std::vector<int>& functional = {});

}  // namespace cuttle
