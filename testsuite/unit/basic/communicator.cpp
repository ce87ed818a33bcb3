#include "basic/communicator.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <string>
#include <vector>

namespace cuttle {
namespace {

TEST(Share, CoversTheRangeInBalancedParts) {
  for (const long n : {0L, 2L, 7L, 64L, (1L << 40) + 3}) {
    long end = 0;
    for (int part = 0; part < 5; ++part) {
      const Range range = share(n, 5, part);
      EXPECT_EQ(range.begin, end);
      EXPECT_TRUE(range.size() == n / 5 || range.size() == n / 5 + 1);
      end = range.end;
    }
    EXPECT_EQ(end, n);
  }
}

TEST(MpiCommunicator, SumsHaveTheSameBitsOnAllRanks) {
  const Communicator world = Communicator::world();
  const auto term = [](int rank, long i) { return std::sin(0.1 * i + rank) * std::pow(30.0, rank); };
  for (const long n : {0L, 1L, 100L, 5003L, (1L << 20) + 2}) {
    std::vector<double> values(n);
    for (long i = 0; i < n; ++i) values[i] = term(world.rank(), i);
    world.sum(values);
    for (long i = n - 1; i >= 0; i -= 1 + n / 1000) {
      double expected = 0;
      for (int r = 0; r < world.size(); ++r) expected += term(r, i);
      EXPECT_NEAR(values[i], expected, 1e-14 * std::pow(30.0, world.size()));
    }
    std::vector<double> roots = values;
    world.broadcast(roots);
    EXPECT_TRUE(values == roots);
  }
}

TEST(MpiCommunicator, ReducesScalars) {
  const Communicator world = Communicator::world();
  const int rank = world.rank(), size = world.size();
  EXPECT_EQ(world.sum(1L << 40), size * (1L << 40));
  EXPECT_EQ(world.max(rank - 7), size - 8);
  EXPECT_EQ(world.min(5L - rank), 6 - size);
  EXPECT_EQ(world.max(0.5 * rank), 0.5 * (size - 1));
  EXPECT_EQ(world.min(2.5 + rank), 2.5);
  EXPECT_TRUE(world.any(rank == size - 1));
  EXPECT_FALSE(world.all(rank != size - 1));
  std::vector<std::complex<double>> z{{1, 2}};
  world.sum(z);
  EXPECT_EQ(z[0], std::complex<double>(size, 2 * size));
}

TEST(MpiCommunicator, GathersAndBroadcastsPartsOfAnyLength) {
  const Communicator world = Communicator::world();
  const auto texts = world.all_gather(std::string(world.rank(), static_cast<char>('a' + world.rank())));
  ASSERT_EQ(std::ssize(texts), world.size());
  for (int r = 0; r < world.size(); ++r) EXPECT_EQ(texts[r], std::string(r, static_cast<char>('a' + r)));
  std::string text = "from " + std::string(world.rank(), '!');
  world.broadcast(text, world.size() - 1);
  EXPECT_EQ(text, "from " + std::string(world.size() - 1, '!'));
}

TEST(MpiCommunicator, SplitsByColourInTheOrderOfTheKeys) {
  const Communicator world = Communicator::world();
  std::vector<int> expected;
  for (int r = world.size() - 1; r >= 0; --r)
    if (r % 2 == world.rank() % 2) expected.push_back(r);
  EXPECT_EQ(world.split(world.rank() % 2, -world.rank()).all_gather_value(world.rank()), expected);
  EXPECT_EQ(world.node().size(), world.size());
}

}  // namespace
}  // namespace cuttle
