#pragma once

#include <array>
#include <span>
#include <vector>

#include "grid/domain.hpp"

// How the fused Hamiltonian kernel walks a domain. Coordinates count from the corner of the domain's planes.

namespace cuttle {

/// (x, y, first z, end z) for a GPU; (end y, first y, first z, end z) for a CPU.
using Tile = std::array<int, 4>;

struct TileSet {
  std::vector<Tile> tiles;
  /// For a CPU: the work, in points, before each plane of each tile, and then all of it.
  std::vector<int> work{0};
};

/// Those that read no ghost, and the others.
struct Tiles {
  TileSet interior, boundary;
};

/// Columns of `side` by `side` cells, trimmed to the domain's points, and at most `depth` planes deep.
Tiles column_tiles(const Domain& domain, std::span<const int> table, int side, int depth);

/// Bands of at most `rows` whole rows.
Tiles row_tiles(const Domain& domain, std::span<const int> table, int rows);

/// A table as runs of consecutive entries. A run has either points of the domain or ghosts.
struct Runs {
  /// For each row of the table, and one more, its first run.
  std::vector<int> row_starts;
  /// (x, length, first entry)
  std::vector<int> runs;
};
Runs find_runs(const Domain& domain, std::span<const int> table);

}  // namespace cuttle
