#include "accel/policy.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cuttle/error.hpp>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "accel/detection.hpp"
#include "accel/startup.hpp"
#include "basic/communicator.hpp"
#include "basic/input.hpp"
#include "support/context.hpp"
#include "unit/accel/scratch_folder.hpp"

namespace cuttle::accel {
namespace {

using Outcome = Choice::Outcome;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* nvidia_platform = "NVIDIA CUDA (NVIDIA Corporation)";

Inventory with_devices(Inventory inventory, Backend backend, int platform, const char* platform_name, bool gpu,
                       int count, const char* problem = "") {
  for (int index = 0; index < count; ++index) {
    DeviceInfo& device = inventory.devices.emplace_back();
    device.backend = backend;
    device.platform = platform;
    device.index = index;
    device.platform_name = platform_name;
    device.name = gpu ? "a GPU" : "a CPU";
    device.id = std::to_string(index);
    device.gpu = gpu;
    device.cpu = !gpu;
    device.problem = problem;
  }
  return inventory;
}

Inventory pocl_only() {
  return with_devices({}, Backend::opencl, 0, "Portable Computing Language (The pocl project)", false, 2);
}
Inventory gpu_node(int gpus, const char* cuda_problem = "") {
  return with_devices(with_devices(pocl_only(), Backend::opencl, 1, nvidia_platform, true, gpus), Backend::cuda, 0,
                      "CUDA", true, gpus, cuda_problem);
}

Choice choice_for(const std::string& input, const Inventory& inventory, int node_rank = 0) {
  Options options = read_options(Input::from_text(input));
  options.node_rank = node_rank;
  return choose_device(options, inventory);
}

/// Such as "opencl 1 0": back end, platform and device.
std::string chosen(const std::string& input, const Inventory& inventory) {
  const Choice choice = choice_for(input, inventory);
  if (!choice.device) return choice.outcome == Outcome::refusal ? "refused" : "host";
  return to_string(choice.device->backend) + (' ' + std::to_string(choice.device->platform)) + ' ' +
         std::to_string(choice.device->index);
}

/// One letter a rank names its node.
std::vector<Placement> placed(const std::string& input, const Inventory& each_node, const std::string& nodes) {
  std::vector<Placement> ranks;
  std::map<char, int> seen;
  for (const char node : nodes) {
    const DeviceInfo device = choice_for(input, each_node, seen[node]++).device.value_or(DeviceInfo{});
    ranks.push_back({static_cast<int>(ranks.size()), {node}, device.backend, device.index, device.name, device.id});
  }
  return ranks;
}

std::string placed_devices(const std::string& input, const Inventory& each_node, const std::string& nodes) {
  std::string digits;
  for (const Placement& rank : placed(input, each_node, nodes)) digits += std::to_string(rank.device);
  return digits;
}

TEST(DevicePolicy, RanksOfANodeTakeItsDevicesInTurn) {
  EXPECT_EQ(placed_devices("", gpu_node(2), "aabb"), "0101");
  EXPECT_EQ(placed_devices("", gpu_node(2), "abab"), "0011");
  EXPECT_EQ(placed_devices("", gpu_node(2), "aaabcc"), "010001");
  EXPECT_EQ(placed_devices("AccelDevice = 2", gpu_node(3), "aaaa"), "2012");
  EXPECT_EQ(placed_devices("AccelDevice = cpu", pocl_only(), "aaaa"), "0101");
  EXPECT_EQ(placed_devices("AccelDevice = 1", pocl_only(), "aaaa"), "1010");
}

TEST(DevicePolicy, SharingIsJudgedByIdentityNotByIndex) {
  EXPECT_THAT(sharing_ranks(placed("", gpu_node(2), "abab")), testing::IsEmpty());
  EXPECT_THAT(sharing_ranks(placed("", gpu_node(2), "aaabcc")), ElementsAre(ElementsAre(0, 2)));
  EXPECT_THAT(sharing_ranks(placed("DisableAccel = yes", gpu_node(2), "aaa")), testing::IsEmpty());
  // The launcher shows each rank one GPU, so all have device 0.
  std::vector<Placement> ranks = placed("", gpu_node(1), "aaa");
  EXPECT_EQ(placed_devices("", gpu_node(1), "aaa"), "000");
  ranks[1].id = "another";
  EXPECT_THAT(sharing_ranks(ranks), ElementsAre(ElementsAre(0, 2)));
}

TEST(DevicePolicy, VariablesPickBackEndPlatformAndType) {
  const Inventory node = with_devices(gpu_node(2), Backend::opencl, 2, "AMD Accelerated Parallel Processing", true, 1);
  const std::map<std::string, std::string> cases = {
      {"", "cuda 0 0"},
      {"AccelDevice = -4", "cuda 0 0"},
      {"AccelPlatform = amd", "cuda 0 0"},
      {"AccelDevice = -2", "opencl 0 0"},
      {"AccelDevice = accelerator", "refused"},
      {"AccelBackend = cuda\nAccelDevice = cpu", "refused"},
      {"AccelBackend = opencl", "opencl 1 0"},
      {"AccelBackend = opencl\nAccelDevice = 1", "opencl 1 1"},
      {"AccelBackend = opencl\nAccelPlatform = -3", "opencl 1 0"},
      {"AccelBackend = opencl\nAccelPlatform = ati", "opencl 2 0"},
      {"AccelBackend = opencl\nAccelPlatform = 2", "opencl 2 0"},
      {"AccelBackend = opencl\nAccelPlatform = 3", "refused"},
      {"AccelBackend = opencl\nAccelPlatform = intel", "refused"},
      {"AccelBackend = opencl\nAccelPlatform = pocl", "refused"},
      {"AccelBackend = opencl\nAccelPlatform = pocl\nAccelDevice = 1", "opencl 0 1"},
      {"AccelBackend = cuda\nDisableAccel = yes", "host"}};
  for (const auto& [input, expected] : cases) EXPECT_EQ(chosen(input, node), expected) << input;
}

TEST(DevicePolicy, ARunNeverLeavesTheAcceleratorUnnoticed) {
  EXPECT_EQ(choice_for("", pocl_only()).outcome, Outcome::notice);
  EXPECT_EQ(chosen("", pocl_only()), "host");
  EXPECT_EQ(choice_for("DisableAccel = yes", pocl_only()).outcome, Outcome::as_asked);
  EXPECT_EQ(chosen("AllowCPUonly = no", pocl_only()), "refused");
  for (const std::string request :
       {"AccelBackend = auto", "AccelBackend = cuda", "AccelPlatform = 0", "AccelDevice = gpu", "DisableAccel = no"}) {
    EXPECT_EQ(chosen(request, pocl_only()), "refused") << request;
    EXPECT_EQ(choice_for(request + "\nAllowCPUonly = yes", pocl_only()).outcome, Outcome::warning) << request;
  }

  Inventory no_driver = pocl_only();
  no_driver.unreachable_gpus = {"the reason"};
  for (const Inventory& broken :
       {no_driver, with_devices(pocl_only(), Backend::opencl, 1, "Intel", true, 1, "the reason")}) {
    EXPECT_EQ(chosen("", broken), "refused");
    EXPECT_EQ(chosen("AccelDevice = 0", broken), "refused");
    EXPECT_THAT(choice_for("", broken).message, HasSubstr("the reason"));
    EXPECT_THAT(describe_devices(broken), HasSubstr("unusable: the reason"));
    EXPECT_EQ(choice_for("AllowCPUonly = yes", broken).outcome, Outcome::warning);
    EXPECT_EQ(choice_for("AccelDevice = cpu", broken).outcome, Outcome::as_asked);
  }
  EXPECT_EQ(chosen("", gpu_node(1, "old driver")), "opencl 1 0");
  EXPECT_THAT(choice_for("", gpu_node(1, "old driver")).message, HasSubstr("old driver"));
}

TEST(DevicePolicy, BuffersAreFilledAsTheInputSays) {
  const auto fill = [](const char* input) { return read_options(Input::from_text(input)).fill; };
  EXPECT_EQ(fill(""), Fill::none);
  EXPECT_EQ(fill("InitializeGPUBuffers = no"), Fill::none);
  EXPECT_EQ(fill("InitializeGPUBuffers = yes"), Fill::zero);
  EXPECT_EQ(fill("InitializeGPUBuffers = nan"), Fill::nan);
}

TEST(DevicePolicy, OldNamesPointToTheNewOnes) {
  for (const auto& names : {std::pair{"DisableOpenCL", "DisableAccel"},
                            {"OpenCLPlatform", "AccelPlatform"},
                            {"OpenCLDevice", "AccelDevice"}}) {
    EXPECT_THAT([&] { read_options(Input::from_text(std::string(names.first) + " = 1")); },
                testing::ThrowsMessage<InputError>(HasSubstr(names.second)));
  }
}

TEST(Detection, FindsGpusThatLackTheirDriver) {
  const test::ScratchFolder bus;
  const auto add = [&](const char* address, const char* vendor, const char* kind, const std::string& driver) {
    create_directory(bus.path / address);
    std::ofstream(bus.path / address / "vendor") << vendor << '\n';
    std::ofstream(bus.path / address / "class") << kind << '\n';
    if (!driver.empty()) std::filesystem::create_symlink("../drivers/" + driver, bus.path / address / "driver");
  };
  add("0000:01:00.0", "0x10de", "0x030200", "");
  add("0000:02:00.0", "0x10de", "0x030000", "nouveau");
  add("0000:02:00.1", "0x10de", "0x040300", "");  // its audio
  add("0000:03:00.0", "0x10de", "0x030200", "nvidia");
  add("0000:04:00.0", "0x1a03", "0x030000", "");  // a server's console
  EXPECT_THAT(driverless_gpus(bus.path), ElementsAre(HasSubstr("0000:01:00.0"), HasSubstr("0000:02:00.0")));
}

TEST(MpiStartup, EachRankLearnsWhereAllRun) {
  const Communicator world = Communicator::world();
  const Options options = test::context_options();
  const int devices = static_cast<int>(matching_devices(options).size());
  Log log;
  const OpenContext opened = open_context(options, world, log);
  ASSERT_EQ(opened.ranks.size(), world.size());
  for (const Placement& rank : opened.ranks) {
    EXPECT_EQ(rank.backend, test::context().backend());
    EXPECT_EQ(rank.device, devices == 0 ? -1 : rank.rank % devices);
  }
  const bool shared = devices > 0 && world.size() > devices;
  EXPECT_EQ(testing::Value(log.remarks(), testing::Contains(HasSubstr("share one device"))), shared);
}

TEST(MpiStartup, AFirstDeviceShiftsEveryRank) {
  Options options = test::context_options();
  const int devices = static_cast<int>(matching_devices(options).size());
  if (devices < 2) GTEST_SKIP() << "needs two devices";
  options.first_device = read_options(Input::from_text("AccelDevice = 1")).first_device;
  Log log;
  for (const Placement& rank : open_context(options, Communicator::world(), log).ranks) {
    EXPECT_EQ(rank.device, (1 + rank.rank) % devices);
  }
}

TEST(MpiStartup, OneRankWithoutItsDeviceDecidesForAll) {
  const Communicator world = Communicator::world();
  Options options = test::context_options();
  if (world.rank() == world.size() - 1) {
    options = {};
    options.backend = Backend::opencl;
    options.platform_index = 99;
  }
  Log log;
  EXPECT_THAT([&] { open_context(options, world, log); }, testing::ThrowsMessage<ResourceError>(testing::AllOf(
                                                              HasSubstr("platform 99"), HasSubstr("The devices of"))));
  options.allow_host = true;
  EXPECT_EQ(open_context(options, world, log).context->backend(), Backend::host);
  EXPECT_THAT(log.remarks(), ElementsAre(testing::StartsWith("Warning")));
}

}  // namespace
}  // namespace cuttle::accel
