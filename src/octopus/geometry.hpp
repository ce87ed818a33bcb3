#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "grid/cell.hpp"
#include "io/output_folder.hpp"

namespace cuttle {

/// The atoms, as the output files need them.
struct Geometry {
  struct Site {
    std::string label;      ///< the species' name
    int atomic_number = 0;  ///< 0 if it is no element
    Vec3 position;
    std::array<bool, 3> held{};  ///< by a relaxation, along each axis
  };
  std::vector<Site> sites;
  Cell cell;
  /// The unit of XYZ files, from UnitsXYZFiles.
  double xyz_unit = units::angstrom;
};

/// An XYZ file. A cell and a total energy go on the comment line, and forces and held axes in more columns, as in
/// extended XYZ.
std::string xyz_text(const Geometry& geometry, std::optional<double> energy = {}, std::span<const Vec3> forces = {});
/// The cell as a reader of that file gets it, with its edges rounded.
Cell cell_as_written(const Geometry& geometry);
/// The structure part of an XSF file, in angstrom, with forces if any are given.
std::string xsf_text(const Geometry& geometry, std::span<const Vec3> forces = {});

/// Drops from geom/ what comes after this iteration, and min.xyz. A new relaxation gives 0.
void start_relaxation(OutputFolder& folder, int iterations_done);
/// Writes geom/go.NNNN.xyz, last.xyz and a row of geom/optimization.log. Iterations count from 1.
void write_relaxation_step(OutputFolder& folder, int iteration, const Geometry& geometry, double energy,
                           double largest_force, double largest_move);
/// Writes min.xyz.
void write_minimum(OutputFolder& folder, const Geometry& geometry, double energy);

}  // namespace cuttle
