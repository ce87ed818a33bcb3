#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "basic/vec3.hpp"
#include "ions/orbitals.hpp"

namespace cuttle {

/// The long-range part of an ion is the potential of a Gaussian charge of this width (sigma):
/// -Z erf(r / (sqrt(2) sigma)) / r.
inline constexpr double ion_charge_width = 0.625;

/// One term of the non-local potential: the sum over m of |f(r) r^l Y_lm> energy <f(r) r^l Y_lm|.
struct RadialProjector {
  int l = 0;
  double energy = 0;
  RadialFunction f;
};

enum class PotentialFilter { none, ts, bsb, soft };

/// How a pseudopotential is made ready for a grid.
struct PseudoSampling {
  PotentialFilter filter = PotentialFilter::none;
  double spacing = 0;       ///< the largest of the grid; only a filter needs it
  double threshold = 1e-3;  ///< SpeciesProjectorSphereThreshold
  double spin_orbit = 0;    ///< the factor of the spin-orbit terms: 0 leaves them out
  /// libxc's numbers of the run's functional if it is a plain LDA or GGA, else none. Only the soft filter needs them.
  std::vector<int> semilocal_functional = {};
};

/// The valence density of the free atom: the file's if it has a sound one, and else that of the solved atom.
RadialFunction starting_density(const Pseudopotential& ion);

/// A species that is no pseudopotential. The functions take the vector from its centre. One of them is given.
struct ModelIon {
  std::function<double(Vec3)> potential = {};
  /// The shape of a positive charge, of any size: it is scaled to the valence.
  std::function<double(Vec3)> charge_density = {};
  /// The Coulomb energy of the charge behind `potential` with itself, if that is counted.
  double self_energy = 0;
  /// For the fingerprint: what a few values of the function might not show.
  std::string parameters = {};
};

/// -Z / sqrt(a^2 + r^2)
ModelIon soft_coulomb_ion(double charge, double softening);
/// A uniformly charged sphere.
ModelIon jellium_sphere(double charge, double radius);
/// A uniformly charged layer across z. A plane of the grid holds the charge within half a spacing of it, so that the
/// thickness need be no multiple of the spacing.
ModelIon jellium_slab(double thickness, double spacing);

/// A kind of atom: a pseudopotential ready for the grid, or a model. "User-defined" below means any model.
/// It is immutable, and safe to use from several threads.
class Species {
 public:
  Species(std::string name, double mass, const Pseudopotential& pseudopotential, const PseudoSampling& sampling);
  Species(std::string name, double mass, double valence, ModelIon model);

  const std::string& name() const { return name_; }
  /// 0 for a user-defined species.
  int atomic_number() const { return atomic_number_; }
  /// The electrons that an atom brings, and its charge. A user-defined species too counts as a point charge of this
  /// size in the ion-ion energy and in the dipole.
  double valence() const { return valence_; }
  /// In atomic units (electron masses).
  double mass() const { return mass_; }
  bool is_pseudopotential() const { return !model_.potential && !model_.charge_density; }
  bool has_formula() const { return static_cast<bool>(model_.potential); }
  bool has_charge_density() const { return static_cast<bool>(model_.charge_density); }

  /// The local potential less its long-range part. Empty for a user-defined species, as are all radial functions.
  const RadialFunction& short_range() const { return short_range_; }
  /// In order of l. None reaches beyond projector_radius(). Only the spin-orbit terms may need one of zero energy.
  const std::vector<RadialProjector>& projectors() const { return projectors_; }
  /// The symmetric matrix K between the projectors in the further terms |p_i> K_ij L.S <p_j|. Empty if there are none.
  const std::vector<double>& spin_orbit() const { return spin_orbit_; }
  /// The sphere in which the projectors are sampled; 0 if there are none.
  double projector_radius() const { return projector_radius_; }
  /// The density to add in exchange and correlation; empty() if there is no core correction. A filter can leave it
  /// slightly negative in its tail.
  const RadialFunction& core_density() const { return core_density_; }
  /// A model of its kinetic energy density, since files give none: von Weizsaecker's plus that of the uniform gas.
  RadialFunction core_tau() const;
  /// The valence density of the free atom, to start the SCF from. It integrates to valence().
  const RadialFunction& atomic_density() const { return atomic_density_; }
  /// See free_atom_orbitals. Few runs need them, so each call finds them anew. A user-defined species has none.
  std::vector<AtomicOrbital> orbitals() const;
  /// A constant of the exchange energy, for each atom. See SoftPotential.
  double energy_offset() const { return energy_offset_; }

  /// The whole potential of a species that has_formula(), with no long-range Gaussian part. Zero for any other.
  double potential(Vec3 from_centre) const { return has_formula() ? model_.potential(from_centre) : 0; }
  /// As in ModelIon.
  double charge_density(Vec3 from_centre) const { return model_.charge_density(from_centre); }
  double self_energy() const { return model_.self_energy; }

  /// The libxc numbers of the functional that the pseudopotential was made with; empty if unknown.
  const std::vector<int>& functional() const { return functional_; }
  /// A short text that changes when the potential does, and is the same on every machine.
  const std::string& fingerprint() const { return fingerprint_; }

 private:
  void sample(const Pseudopotential& pseudopotential, const PseudoSampling& sampling);

  std::string name_;
  int atomic_number_ = 0;
  double valence_ = 0;
  double mass_ = 0;
  RadialFunction short_range_;
  std::vector<RadialProjector> projectors_;
  std::vector<double> spin_orbit_;
  double projector_radius_ = 0;
  RadialFunction core_density_;
  /// What the core density was filtered with.
  PotentialFilter filter_ = PotentialFilter::none;
  double filter_spacing_ = 0;
  RadialFunction atomic_density_;
  std::shared_ptr<const Pseudopotential> source_;
  double energy_offset_ = 0;
  ModelIon model_;
  std::vector<int> functional_;
  std::string fingerprint_;
};

}  // namespace cuttle
