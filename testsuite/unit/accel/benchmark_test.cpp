#include "accel/benchmark.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <vector>

#include "accel/exchange.hpp"
#include "support/context.hpp"

namespace cuttle::test {
namespace {

using namespace accel;
using testing::AllOf, testing::ElementsAre, testing::HasSubstr, testing::IsEmpty;

TEST(BenchmarkTable, AWrongResultLosesItsFigureAndTheOtherRowsGoOn) {
  Context host;
  Log log;
  Benchmark benchmark(host, log);
  const std::vector<double> expected{3, 4};
  benchmark.section("Sums", [&] {
    for (const double last : {4.001, std::nan(""), 4.0}) {
      const auto measure = [&](Context& context) {
        require_right(context, std::vector{3.0, last}, expected, 1e-6);
        return 2.0;
      };
      benchmark.compare("row", "1/s", measure).set_limit(8, "the most");
    }
  });
  EXPECT_THAT(
      benchmark.failures(),
      ElementsAre(AllOf(HasSubstr("Sums, row"), HasSubstr("wrong result"), HasSubstr("2.0e-04")), HasSubstr("nan")));
  const auto& rows = benchmark.sections().at(0).rows;
  EXPECT_FALSE(rows.at(0).host || rows.at(1).host);
  EXPECT_EQ(benchmark.share_of_limit(rows.at(2)), 0.25);
}

TEST(BenchmarkKernels, EveryLaunchIsCounted) {
  Log log;
  Benchmark benchmark(context(), log);
  measure_launches(benchmark);
  EXPECT_THAT(benchmark.failures(), IsEmpty());
  const BenchmarkRow& row = benchmark.sections().at(0).rows.at(0);
  EXPECT_TRUE(row.host);
  EXPECT_EQ(row.device.has_value(), context().backend() != Backend::host);
}

TEST(MpiBenchmark, MessagesGoRoundTheRing) {
  const Communicator world = Communicator::world();
  Log log;
  Benchmark benchmark(context(), log);
  Exchange exchange(context(), world, DeviceMpi::detect, log);
  measure_exchange(benchmark, exchange, world);
  EXPECT_THAT(benchmark.failures(), IsEmpty());
  ASSERT_EQ(benchmark.sections().size(), world.size() > 1 ? 1U : 0U);
  if (world.size() == 1) return;
  EXPECT_EQ(benchmark.sections()[0].rows.size(), benchmark.has_device() && exchange.is_direct() ? 6U : 3U);
}

}  // namespace
}  // namespace cuttle::test
