#include "grid/stencil.hpp"

#include <cuttle/accel/host_dialect.hpp>

#include "grid/halo.hpp"
#include "grid/laplacian.hpp"
#include "grid/tiles.hpp"

namespace cuttle {
namespace {

constexpr int gpu_tile = 16;

template <int COMPLEX, int PHASED, int ORDER, int ARMS>
struct StencilHost {
  static constexpr int MAX_TERMS = 6 * 32;
#include "grid/stencil_cpu.cl"
};

template <int ORDER, int ARMS>
auto host_stencil(bool is_complex, bool phased) {
  if (!is_complex) return &StencilHost<0, 0, ORDER, ARMS>::stencil_cpu;
  return phased ? &StencilHost<1, 1, ORDER, ARMS>::stencil_cpu : &StencilHost<1, 0, ORDER, ARMS>::stencil_cpu;
}

const accel::Source stencil_cpu_source{
    "stencil_cpu.cl",
#include "grid/stencil_cpu.cl.inc"
};

const accel::Source stencil_gpu_source{
    "stencil_gpu.cl",
#include "grid/pairs.cl.inc"
#include "grid/stencil_gpu.cl.inc"
};

using GpuStencil = void(const int*, int, const int*, int, int, const int*, int, long, long, int, int, int,
                        const double2*, double, double, double, double, const double*, long, double2, double2, double,
                        const double*, const double*, const double*, double*);

accel::Buffer<int> upload_tiles(accel::Context& context, const std::vector<Tile>& tiles) {
  std::vector<int> flat;
  for (const Tile& tile : tiles) flat.insert(flat.end(), tile.begin(), tile.end());
  return accel::to_device(context, flat, "tiles");
}

}  // namespace

Stencil::Stencil(const Runtime& runtime, const Domain& domain, std::optional<Form> form)
    : runtime_(runtime), domain_(domain), form_(form.value_or(runtime.context.is_gpu() ? Form::gpu : Form::cpu)) {
  accel::Context& context = runtime.context;
  const Mesh& mesh = domain.mesh();
  std::vector<int> directions;
  for (const Arm& arm : laplacian_arms(mesh.steps()))
    directions.insert(directions.end(), arm.direction.begin(), arm.direction.end());
  arms_ = static_cast<int>(directions.size() / 3);
  directions_ = accel::to_device(context, directions, "arms of the stencil");

  const std::vector<int> table = domain.table();
  Tiles tiles;
  if (form_ == Form::gpu) {
    // Columns of a periodic cell keep in step. Those of a round box differ in length, and balance better if cut.
    tiles = column_tiles(domain, table, gpu_tile, arms_ > 3 ? 4 : mesh.is_periodic() ? 128 : 36);
    table_ = accel::to_device(context, table, "table of the mesh");
  } else {
    // The ring is to fill half of a 1 MB cache.
    const int rim = 2 * mesh.order();
    const int rows = std::max(rim, 500'000 / (16 * mesh.table_extent()[0] * (rim + 1)) - rim);
    const double states_in_batch = States::batch_bytes(false, context.compute_units(), 1) / (16.0 * domain.points());
    tiles = row_tiles(domain, table, rows, static_cast<int>(context.compute_units() / std::max(1.0, states_in_batch)));
    ring_rows_ = std::min(rows, mesh.extent()[1]) + rim;
    const Runs runs = find_runs(domain, table);
    row_starts_ = accel::to_device(context, runs.row_starts, "rows of the mesh");
    runs_ = accel::to_device(context, runs.runs, "runs of the mesh");
  }
  interior_ = upload_tiles(context, tiles.interior);
  boundary_ = upload_tiles(context, tiles.boundary);
}

void Stencil::apply(const Star& star, accel::View<const double> potential, const Update& update, const Batch& in,
                    const Batch& out) const {
  const auto phase = runtime_.profiler.phase("stencil", (update.c != 0 ? 3 : 2) * in.bytes());
  const long spins = static_cast<long>(potential.size()) / domain_.mesh().size();
  const auto run = [&](accel::View<const int> tiles, accel::View<const double> ghosts) {
    if (tiles.empty()) return;
    const Job job{star, potential.sub(domain_.range().begin), spins, update, in, out, tiles, ghosts};
    form_ == Form::gpu ? run_on_gpu(job) : run_on_cpu(job);
  };
  if (runtime_.ranks.domains.size() == 1) return run(interior_, {});
  Halo halo(runtime_, domain_, in);
  run(interior_, {});
  run(boundary_, halo.finish());
}

void Stencil::run_on_gpu(const Job& job) const {
  const Mesh& mesh = domain_.mesh();
  const Batch& in = job.in;
  const int phased = job.star.phased & 7;
  // Three groups leave 80 registers to a work-item, which is enough for order 4 and one phased axis at most.
  const int resident = mesh.order() > 6 ? 1 : mesh.order() > 4 || (phased & (phased - 1)) != 0 ? 2 : 3;
  const accel::Kernel<GpuStencil> kernel(runtime_.context, stencil_gpu_source, "stencil_gpu", nullptr,
                                         {{"COMPLEX", in.is_complex},
                                          {"ORDER", mesh.order()},
                                          {"ARMS", arms_},
                                          {"TILE", gpu_tile},
                                          {"OTHER", job.update.c != 0},
                                          {"GHOSTS", !job.ghosts.empty()},
                                          {"PHASED", arms_ > 3 ? 7 : phased},
                                          {"MIN_GROUPS", resident}},
                                         gpu_tile * gpu_tile);
  const long tiles = static_cast<long>(job.tiles.size()) / 4;
  const long pairs = in.blocks.size() * (in.is_complex ? in.states.size() : (in.states.size() + 1) / 2);
  const Vec3 scales = job.star.scales;
  kernel(accel::groups(tiles * pairs), job.tiles, tiles, table_, mesh.table_extent()[0], mesh.table_extent()[1],
         directions_, in.points, in.stride, domain_.ghosts(), in.blocks.begin, in.states.size(), job.spins,
         job.star.weights, scales.x, scales.y, scales.z, job.star.centre, job.potential, mesh.size(), job.update.a,
         job.update.b, job.update.c, in.values, job.ghosts, job.update.other, job.out.values);
}

void Stencil::run_on_cpu(const Job& job) const {
  accel::Context& context = runtime_.context;
  const Mesh& mesh = domain_.mesh();
  const Batch& in = job.in;
  const bool phased = in.is_complex && job.star.phased != 0;
  const auto on_host = mesh.order() == 4 && arms_ == 3 ? host_stencil<4, 3>(in.is_complex, phased)
                                                       : host_stencil<0, 0>(in.is_complex, phased);
  const accel::Kernel kernel(
      context, stencil_cpu_source, "stencil_cpu", on_host,
      {{"COMPLEX", in.is_complex}, {"PHASED", phased}, {"ORDER", mesh.order()}, {"ARMS", arms_}, {"MAX_TERMS", 1}}, 1);
  const long tiles = static_cast<long>(job.tiles.size()) / 4;
  const long workers = std::min<long>(context.compute_units(), tiles * in.count());
  const long pitch = padded(in.width() * mesh.table_extent()[0]) + 8, plane_size = pitch * ring_rows_;
  accel::Buffer<double> rings(context, workers * (2 * mesh.order() + 1) * plane_size, "planes of the stencil");
  kernel(accel::groups(workers), workers, job.tiles, tiles, row_starts_, runs_, mesh.table_extent()[0],
         mesh.table_extent()[1], mesh.order(), arms_, directions_, in.points, in.stride, domain_.ghosts(),
         in.blocks.begin, in.blocks.size(), in.states.size(), job.spins, job.star.weights, job.star.centre,
         job.potential, mesh.size(), job.update.a, job.update.b, job.update.c, in.values, job.ghosts, job.update.other,
         job.out.values, pitch, plane_size, rings);
}

}  // namespace cuttle
