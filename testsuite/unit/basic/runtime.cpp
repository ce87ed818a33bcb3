#include <fcntl.h>
#include <gmock/gmock.h>
#include <omp.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "basic/host_resources.hpp"
#include "basic/input.hpp"
#include "basic/profiler.hpp"
#include "basic/progress.hpp"
#include "basic/stop_request.hpp"
#include "basic/threads.hpp"

namespace cuttle {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::Optional;

std::vector<int> core_range(int first, int count) {
  std::vector<int> cores(count);
  std::iota(cores.begin(), cores.end(), first);
  return cores;
}

TEST(Threads, ShareTheCoresOfTheMask) {
  const ThreadPlan unbound = plan_threads({{3, core_range(0, 18)}, {0, 0, 0}, 0, 18});
  EXPECT_THAT(unbound.threads, ElementsAre(6, 6, 6));
  EXPECT_THAT(unbound.warnings, IsEmpty());
  const ThreadPlan sockets = plan_threads({{core_range(0, 8), core_range(8, 8), core_range(0, 8)}, {0, 0, 0}, 0, 16});
  EXPECT_THAT(sockets.threads, ElementsAre(4, 8, 4));
  EXPECT_THAT(sockets.warnings, IsEmpty());
}

TEST(Threads, StayWithinTheQuota) {
  const ThreadPlan plan = plan_threads({{2, core_range(0, 64)}, {0, 0}, 8.5, 64});
  EXPECT_THAT(plan.threads, ElementsAre(4, 4));
  EXPECT_THAT(plan.warnings, IsEmpty());
}

TEST(Threads, ARequestWinsAndTooManyAreWarnedOf) {
  const ThreadPlan fewer = plan_threads({{core_range(0, 16)}, {2}, 0, 16});
  EXPECT_THAT(fewer.threads, ElementsAre(2));
  EXPECT_THAT(fewer.warnings, IsEmpty());
  const ThreadPlan pinned = plan_threads({{core_range(0, 1)}, {16}, 0, 16});
  EXPECT_THAT(pinned.threads, ElementsAre(16));
  EXPECT_THAT(pinned.warnings, ElementsAre(AllOf(HasSubstr("16 threads"), HasSubstr("--bind-to none"))));
  EXPECT_THAT(plan_threads({{2, core_range(0, 8)}, {8, 8}, 0, 8}).warnings, ElementsAre(HasSubstr("set it to 4")));
  const ThreadPlan crowd = plan_threads({{3, core_range(0, 2)}, {0, 0, 0}, 0, 2});
  EXPECT_THAT(crowd.threads, Each(1));
  EXPECT_THAT(crowd.warnings, ElementsAre(HasSubstr("ppr:2:node")));
}

TEST(Threads, ANodeLeftIdleByMpirunIsWarnedOf) {
  EXPECT_THAT(plan_threads({{core_range(0, 1), core_range(1, 1)}, {0, 0}, 0, 16}).warnings,
              ElementsAre(AllOf(HasSubstr("14 of"), HasSubstr("--bind-to none"))));
  EXPECT_THAT(plan_threads({{core_range(0, 1)}, {0}, 0, 0}).warnings, IsEmpty());
}

TEST(MpiThreads, OpenMpGetsTheCount) {
  const int before = omp_get_max_threads();
  omp_set_num_threads(9999);
  Log log;
  const int threads = set_up_threads(Communicator::world(), log);
  EXPECT_EQ(omp_get_max_threads(), threads);
  omp_set_num_threads(before);
}

class RuntimeFolder : public testing::Test {
 protected:
  RuntimeFolder() { std::filesystem::create_directories(root); }
  ~RuntimeFolder() override { std::filesystem::remove_all(root); }
  void write(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text;
  }

  const std::filesystem::path root =
      std::filesystem::temp_directory_path() / ("cuttle-runtime-" + std::to_string(getpid()));
};
using HostResources = RuntimeFolder;
using MpiStopRequest = RuntimeFolder;

TEST_F(HostResources, TakeTheTightestLimitOfNestedControlGroups) {
  write("proc/meminfo", "MemTotal: 9000 kB\nMemAvailable:    8000 kB\n");
  EXPECT_EQ(available_host_bytes(root), 8000U * 1024);
  EXPECT_EQ(cpu_quota(root), 0);
  write("proc/self/cgroup", "0::/job/step\n");
  write("sys/fs/cgroup/job/step/memory.max", "max\n");
  write("sys/fs/cgroup/job/step/cpu.max", "max 100000\n");
  write("sys/fs/cgroup/job/memory.max", "5000\n");
  write("sys/fs/cgroup/job/memory.current", "3000\n");
  write("sys/fs/cgroup/job/memory.stat", "anon 2000\nactive_file 300\ninactive_file 700\n");
  write("sys/fs/cgroup/job/cpu.max", "250000 100000\n");
  write("sys/fs/cgroup/cpu.max", "800000 100000\n");
  EXPECT_EQ(available_host_bytes(root), 3000U);
  EXPECT_EQ(cpu_quota(root), 2.5);
}

TEST_F(HostResources, ReadVersionOneInAContainer) {
  write("proc/self/cgroup", "5:memory:/docker/abc\n4:cpu,cpuacct:/docker/abc\n3:cpuset:/other\n");
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "4096\n");
  write("sys/fs/cgroup/memory/memory.usage_in_bytes", "1024\n");
  write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "400000\n");
  write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(available_host_bytes(root), 3072U);
  EXPECT_EQ(cpu_quota(root), 4);
}

TEST_F(HostResources, ThePeakIsTheKernelsHighWaterMark) {
  write("proc/self/status", "VmPeak:\t 9000 kB\nVmHWM:\t    1234 kB\nVmRSS:\t 1000 kB\n");
  EXPECT_EQ(peak_resident_bytes(root), 1234U * 1024);
  EXPECT_GT(peak_resident_bytes(), 1U << 20);
}

TEST_F(MpiStopRequest, ASignalToOneRankStopsAll) {
  const Communicator world = Communicator::world();
  for (const auto& [number, name] : {std::pair(SIGTERM, "SIGTERM"), std::pair(SIGUSR1, "SIGUSR1")}) {
    StopRequest stop(root / "stop");
    EXPECT_FALSE(stop.poll(world));
    if (world.rank() == world.size() - 1) std::raise(number);
    EXPECT_THAT(stop.poll(world), Optional(HasSubstr(name)));
  }
}

TEST_F(MpiStopRequest, APollTakesTheSignalsBack) {
  const Communicator world = Communicator::world();
  StopRequest stop(root / "stop");
  std::signal(SIGUSR1, SIG_IGN);
  EXPECT_FALSE(stop.poll(world));
  std::raise(SIGUSR1);
  EXPECT_THAT(stop.poll(world), Optional(HasSubstr("SIGUSR1")));
}

TEST_F(MpiStopRequest, TheFileStopsAllAndIsRemoved) {
  const Communicator world = Communicator::world();
  StopRequest stop(root / "stop");
  EXPECT_FALSE(stop.poll(world));
  if (world.is_root()) write("stop", "");
  EXPECT_THAT(stop.poll(world), Optional(HasSubstr("file")));
  EXPECT_FALSE(std::filesystem::exists(root / "stop"));
  EXPECT_TRUE(stop.poll(world));
}

TEST_F(MpiStopRequest, TheWalltimeKeepsAMarginOfAQuarterAtMost) {
  const Communicator world = Communicator::world();
  StopRequest stop(root / "stop");
  stop.read_walltime(Input::from_text("Walltime = 60\nRestartWriteTime = 1000"));
  EXPECT_FALSE(stop.poll(world));
  stop.read_walltime(Input::from_text("Walltime = 1e-12"));
  EXPECT_THAT(stop.poll(world), Optional(HasSubstr("Walltime")));
}

TEST(Progress, WritesNothingToAFile) {
  std::FILE* file = std::tmpfile();
  Log log(file);
  {
    Progress progress(log, "Steps", 10);
    progress.update(5);
    EXPECT_FALSE(progress.visible());
  }
  EXPECT_EQ(std::ftell(file), 0);
  std::fclose(file);
}

TEST(Progress, StaysBelowTheLogOnATerminal) {
  const int screen = posix_openpt(O_RDWR | O_NOCTTY);
  if (screen < 0 || unlockpt(screen) != 0) GTEST_SKIP() << "no pseudo-terminal";
  setenv("TERM", "xterm", 1);
  std::FILE* terminal = fdopen(open(ptsname(screen), O_WRONLY | O_NOCTTY), "w");
  ASSERT_NE(terminal, nullptr);
  Log log(terminal);
  {
    Progress progress(log, "Steps", 10);
    std::this_thread::sleep_for(std::chrono::milliseconds(101));
    progress.update(5);
    EXPECT_THAT(log.status(), AllOf(HasSubstr("#"), HasSubstr(" 50%"), HasSubstr(" s left")));
    log.info("a line");
  }
  log.info("$");
  std::string shown;
  for (char c = 0; c != '$' && read(screen, &c, 1) == 1;) shown += c;
  EXPECT_THAT(shown, AllOf(HasSubstr("\r\033[Ka line\r\nSteps ["), testing::EndsWith("left\r\033[K$")));
  std::fclose(terminal);
  close(screen);
}

TEST(Progress, FormatsDurations) {
  EXPECT_EQ(format_duration(42.2), "42 s");
  EXPECT_EQ(format_duration(185), "3 min 05 s");
  EXPECT_EQ(format_duration(7620), "2 h 07 min");
}

TEST(Profiler, CountsExclusiveTimeAndWork) {
  Profiler profiler;
  {
    const auto outer = profiler.phase("outer");
    for (int i = 0; i < 2; ++i) {
      const auto inner = profiler.phase("inner", 100, 7);
      inner.add(1);
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
  }
  const std::vector<Profiler::Row> rows = profiler.rows();
  ASSERT_EQ(rows.size(), 3U);
  EXPECT_EQ(rows[2].name, "other");
  const Profiler::Row& inner = rows[rows[0].name == "inner" ? 0 : 1];
  EXPECT_EQ(inner.calls, 2);
  EXPECT_EQ(inner.bytes, 202);
  EXPECT_EQ(inner.flops, 14);
  EXPECT_GE(inner.seconds, 0.004);
  EXPECT_LE(rows[0].seconds + rows[1].seconds + rows[2].seconds, profiler.total_seconds());
  EXPECT_THAT(profiler.table(), AllOf(HasSubstr("inner"), Not(HasSubstr("GB/s"))));
}

TEST(Profiler, WaitsAtTheEdgesOfPhasesButNotDuringAnError) {
  Profiler profiler;
  int waits = 0;
  profiler.set_wait([&] { ++waits; });
  { const auto phase = profiler.phase("work"); }
  EXPECT_EQ(waits, 2);
  const auto fail = [&] {
    const auto phase = profiler.phase("work");
    throw std::runtime_error("failed");
  };
  EXPECT_THROW(fail(), std::runtime_error);
  EXPECT_EQ(waits, 3);
  EXPECT_THAT(profiler.table(), HasSubstr("GB/s"));
}

}  // namespace
}  // namespace cuttle
