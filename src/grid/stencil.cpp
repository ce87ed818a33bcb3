#include "grid/stencil.hpp"

#include <unistd.h>

#include <cuttle/accel/host_dialect.hpp>

#include "grid/halo.hpp"
#include "grid/laplacian.hpp"

namespace cuttle {
double tune(const char* name, double value) { const char* t = std::getenv(name); return t ? std::atof(t) : value; }
namespace {

constexpr int gpu_tile = 16;

template <int COMPLEX, int ORDER, int ARMS>
struct StencilHost {
  static constexpr int MAX_TERMS = 6 * (ORDER > 0 ? ORDER : 12);
#include "grid/stencil_cpu.cl"
};

#ifdef __x86_64__
/// The dialect's double8 as one register of AVX-512.
struct WideVectors {
  using double8 = double __attribute__((vector_size(64)));
  using Unaligned = double __attribute__((vector_size(64), aligned(8), may_alias));
  FUNCTION double8 make8(double a, double b, double c, double d, double e, double f, double g, double h) {
    return double8{a, b, c, d, e, f, g, h};
  }
  FUNCTION double8 splat8(double x) { return make8(x, x, x, x, x, x, x, x); }
  FUNCTION double8 load8(const double* from) { return *reinterpret_cast<const Unaligned*>(from); }
  FUNCTION void store8(double8 value, double* to) { *reinterpret_cast<Unaligned*>(to) = value; }
};

#pragma push_macro("HOT_KERNEL")
#undef HOT_KERNEL
#define HOT_KERNEL __attribute__((target("avx512f,avx512dq,avx512vl,fma"))) static
template <int COMPLEX, int ARMS>
struct WideStencilHost : WideVectors {
  static constexpr int ORDER = 4, MAX_TERMS = 6 * ORDER;
#include "grid/stencil_cpu.cl"
};
#pragma pop_macro("HOT_KERNEL")
#endif

template <int COMPLEX>
auto host_stencil(int order, int arms) {
  if (order != 4) return &StencilHost<COMPLEX, 0, 0>::stencil_cpu;
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") && tune("T_WIDE", 1))
    return arms == 3 ? &WideStencilHost<COMPLEX, 3>::stencil_cpu : &WideStencilHost<COMPLEX, 0>::stencil_cpu;
#endif
  return arms == 3 ? &StencilHost<COMPLEX, 4, 3>::stencil_cpu : &StencilHost<COMPLEX, 4, 0>::stencil_cpu;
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
                        const double2*, double, double, double, double, const double*, const double*, long, double2, double2, double2,
                        const double*, const double*, const double*, double*);

}  // namespace

Stencil::DeviceTiles::DeviceTiles(accel::Context& context, const TileSet& set)
    : work(accel::to_device(context, set.work, "work in tiles")), count(std::ssize(set.tiles)), total_work(set.work.back()) {
  std::vector<int> flat;
  for (const Tile& tile : set.tiles) flat.insert(flat.end(), tile.begin(), tile.end());
  tiles = accel::to_device(context, flat, "tiles");
}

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
    tiles = column_tiles(domain, table, gpu_tile, !marches() ? 4 : mesh.is_periodic() ? 128 : tune("T_DEPTH", 48));
    table_ = accel::to_device(context, table, "table of the mesh");
  } else {
    // The ring is to fill half of a core's own cache.
    const int rim = 2 * mesh.order();
    const int bytes = static_cast<int>(tune("T_RING", 0.5) * std::clamp(sysconf(_SC_LEVEL2_CACHE_SIZE), 1L << 20, 1L << 21));
    const int rows = std::max(rim, bytes / (16 * mesh.table_extent()[0] * (rim + 1)) - rim);
    tiles = row_tiles(domain, table, rows);
    ring_rows_ = std::min(rows, mesh.extent()[1]) + rim;
    const Runs runs = find_runs(domain, table);
    row_starts_ = accel::to_device(context, runs.row_starts, "rows of the mesh");
    runs_ = accel::to_device(context, runs.runs, "runs of the mesh");
  }
  interior_ = {context, tiles.interior};
  boundary_ = {context, tiles.boundary};
}

void Stencil::apply(const Star& star, accel::View<const double> potential, const Update& update, const Batch& in,
                    const Batch& out) const {
  const auto phase = runtime_.profiler.phase("stencil", (update.c != 0 ? 3 : 2) * in.bytes());
  const long spins = static_cast<long>(potential.size()) / domain_.mesh().size();
  const Complex a = in.is_complex ? update.a : update.a.real(), b = in.is_complex ? update.b : update.b.real();
  const auto run = [&](const DeviceTiles& tiles, accel::View<const double> ghosts) {
    if (tiles.count == 0) return;
    const Job job{star, potential.sub(domain_.range().begin), spins, update, in, out, tiles, a / b, b, update.c / b, ghosts};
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
  const int rows = marches() && mesh.order() <= 4 ? tune("T_ROWS", 2) : 1;
  // Only CUDA copies asynchronously, and OpenCL promises no more than 32 KB of local memory.
  const int stages = runtime_.context.backend() == accel::Backend::cuda && mesh.order() <= 4 ? 3 : 2;
  const accel::Kernel<GpuStencil> kernel(runtime_.context, stencil_gpu_source, "stencil_gpu", nullptr,
                                         {{"COMPLEX", in.is_complex},
                                          {"ORDER", mesh.order()},
                                          {"ARMS", arms_},
                                          {"TILE_X", gpu_tile},
                                          {"TILE_Y", gpu_tile},
                                          {"ROWS", rows},
                                          {"MARCH", marches()},
                                          {"STAGES", stages},
                                          {"OTHER", job.update.c != 0},
                                          {"SHIFTED", !job.update.shifts.empty()},
                                          {"GHOSTS", !job.ghosts.empty()},
                                          {"PHASED", marches() ? job.star.phased & 7 : 7},
                                          {"MIN_GROUPS", mesh.order() <= 4 ? 3 : 2}},
                                         gpu_tile * gpu_tile / rows);
  const long pairs = in.blocks.size() * (in.is_complex ? in.states.size() : (in.states.size() + 1) / 2);
  const Vec3 scales = job.star.scales;
  kernel(accel::groups(job.tiles.count * pairs), job.tiles.tiles, job.tiles.count, table_, mesh.table_extent()[0],
         mesh.table_extent()[1], directions_, in.points, in.stride, domain_.ghosts(), in.blocks.begin, in.states.size(),
         job.spins, job.star.weights, scales.x, scales.y, scales.z, job.star.centre, job.update.shifts, job.potential,
         mesh.size(), job.a, job.b, job.c, in.values, job.ghosts, job.update.other, job.out.values);
}

void Stencil::run_on_cpu(const Job& job) const {
  accel::Context& context = runtime_.context;
  const Mesh& mesh = domain_.mesh();
  const Batch& in = job.in;
  const int order = mesh.order();
  const accel::Kernel kernel(
      context, stencil_cpu_source, "stencil_cpu",
      in.is_complex ? host_stencil<1>(order, arms_) : host_stencil<0>(order, arms_),
      {{"COMPLEX", in.is_complex}, {"ORDER", order}, {"ARMS", arms_}, {"MAX_TERMS", order * arms_}}, 1);
  const long workers = context.compute_units();
  const long pitch = padded(in.width() * mesh.table_extent()[0]) + 8, plane_size = pitch * ring_rows_;
  accel::Buffer<double> rings(context, workers * (2 * order + 1) * plane_size, "planes of the stencil");
  kernel(accel::groups(workers), workers, job.tiles.tiles, job.tiles.count, job.tiles.work, job.tiles.total_work,
         row_starts_, runs_, mesh.table_extent()[0], mesh.table_extent()[1], order, arms_, job.star.phased, directions_,
         in.points, in.stride, domain_.ghosts(), in.blocks.begin, in.blocks.size(), in.states.size(), job.spins,
         job.star.weights, job.star.centre, !job.update.shifts.empty(), job.update.shifts, job.potential, mesh.size(),
         job.a, job.b, job.c, in.values, job.ghosts, job.update.other, job.out.values, pitch, plane_size, rings);
}

}  // namespace cuttle
