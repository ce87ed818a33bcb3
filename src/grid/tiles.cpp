#include "grid/tiles.hpp"

#include <algorithm>

namespace cuttle {
namespace {

/// Runs of planes that alike do or do not read ghosts.
struct Layer {
  int begin, end;
  bool reads_ghosts;
};

std::vector<Layer> find_layers(const Domain& domain, std::span<const int> table) {
  const Int3 n = domain.mesh().table_extent();
  const long area = static_cast<long>(n[0]) * n[1];
  std::vector<char> has_ghosts(table.size() / area);
  for (std::size_t z = 0; domain.ghosts() > 0 && z < has_ghosts.size(); ++z)
    has_ghosts[z] = static_cast<char>(std::ranges::max(table.subspan(z * area, area)) >= domain.points());

  std::vector<Layer> layers;
  for (int z = 0; z < domain.planes().size(); ++z) {
    const bool reads = std::ranges::max(std::span(has_ghosts).subspan(z, 2 * domain.mesh().order() + 1)) != 0;
    if (layers.empty() || layers.back().reads_ghosts != reads) layers.push_back({z, z, reads});
    layers.back().end = z + 1;
  }
  return layers;
}

/// The domain's points in each plane of each column, as [column][plane], with x fastest among the columns.
std::vector<std::vector<int>> count_points(const Domain& domain, int side_x, int side_y) {
  const Mesh& mesh = domain.mesh();
  const int across = (mesh.extent()[0] + side_x - 1) / side_x, down = (mesh.extent()[1] + side_y - 1) / side_y;
  std::vector<std::vector<int>> counts(across * down, std::vector<int>(domain.planes().size()));
  for (long point = domain.range().begin; point < domain.range().end; ++point) {
    const Int3 cell = mesh.cell(point);
    ++counts[cell[0] / side_x + across * (cell[1] / side_y)][cell[2] - domain.planes().begin];
  }
  return counts;
}

Layer trimmed(Layer layer, const std::vector<int>& counts) {
  while (layer.begin < layer.end && counts[layer.begin] == 0) ++layer.begin;
  while (layer.begin < layer.end && counts[layer.end - 1] == 0) --layer.end;
  return layer;
}

}  // namespace

Tiles column_tiles(const Domain& domain, std::span<const int> table, int side, int depth) {
  const auto counts = count_points(domain, side, side);
  const int across = (domain.mesh().extent()[0] + side - 1) / side;
  Tiles tiles;
  for (const Layer& whole : find_layers(domain, table))
    for (int column = 0; column < std::ssize(counts); ++column) {
      const Layer layer = trimmed(whole, counts[column]);
      const int length = layer.end - layer.begin, pieces = (length + depth - 1) / depth;
      for (int piece = 0; piece < pieces; ++piece)
        (layer.reads_ghosts ? tiles.boundary : tiles.interior)
            .tiles.push_back({column % across * side, column / across * side, layer.begin + length * piece / pieces,
                        layer.begin + length * (piece + 1) / pieces});
    }
  // Tiles that run together then find each other's rims in the cache.
  std::ranges::stable_sort(tiles.interior.tiles, {}, [&](const Tile& tile) { return tile[2] / side; });
  return tiles;
}

Tiles row_tiles(const Domain& domain, std::span<const int> table, int rows) {
  const Int3 n = domain.mesh().extent();
  const int bands = (n[1] + rows - 1) / rows, height = (n[1] + bands - 1) / bands;
  const auto counts = count_points(domain, n[0], height);
  Tiles tiles;
  for (const Layer& whole : find_layers(domain, table))
    for (int band = 0; band < std::ssize(counts); ++band) {
      const Layer layer = trimmed(whole, counts[band]);
      if (layer.begin == layer.end) continue;
      TileSet& set = layer.reads_ghosts ? tiles.boundary : tiles.interior;
      set.tiles.push_back({std::min(n[1], (band + 1) * height), band * height, layer.begin, layer.end});
      // A cell outside the box costs a zero in the ring, which is about an eighth of a point.
      for (int z = layer.begin; z < layer.end; ++z)
        set.work.push_back(set.work.back() + counts[band][z] + (n[0] * height + 7) / 8);
    }
  return tiles;
}

Runs find_runs(const Domain& domain, std::span<const int> table) {
  const int width = domain.mesh().table_extent()[0];
  Runs found;
  for (std::size_t row = 0; row < table.size(); row += width) {
    found.row_starts.push_back(static_cast<int>(found.runs.size() / 3));
    for (int x = 0; x < width; ++x) {
      const int entry = table[row + x];
      if (entry < 0) continue;
      if (x > 0 && entry > 0 && table[row + x - 1] == entry - 1 && entry != domain.points()) {
        ++found.runs[found.runs.size() - 2];
      } else {
        found.runs.insert(found.runs.end(), {x, 1, entry});
      }
    }
  }
  found.row_starts.push_back(static_cast<int>(found.runs.size() / 3));
  return found;
}

}  // namespace cuttle
