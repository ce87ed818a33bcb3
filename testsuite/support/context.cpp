#include "support/context.hpp"

#include <cstdio>
#include <memory>
#include <stdexcept>
#include <string>

#include "accel/detection.hpp"
#include "support/backend.hpp"

namespace cuttle::test {

namespace {

std::unique_ptr<accel::Context> context_under_test;

accel::Options options_for(const std::string& name) {
  accel::Options options;
  options.fill = accel::Fill::nan;
  if (name == "host") {
    options.disable = true;
  } else if (name == "cuda") {
    options.backend = accel::Backend::cuda;
  } else if (name == "opencl" || name == "opencl-gpu") {
    options.backend = accel::Backend::opencl;
    options.device_type = name == "opencl" ? accel::DeviceType::cpu : accel::DeviceType::gpu;
  } else {
    throw std::invalid_argument("--backend takes host, opencl, opencl-gpu or cuda, not " + name);
  }
  return options;
}

}  // namespace

accel::Context& context() { return *context_under_test; }
accel::Options context_options() { return context().options(); }

bool open_backend(const std::string& name, int rank) {
  accel::Options options = options_for(name);
  options.node_rank = rank;
  const accel::Choice choice = accel::choose_device(options, accel::detect(options));
  if (choice.outcome == accel::Choice::Outcome::refusal) {
    std::printf("Skipped: %s\n", choice.message.c_str());
    return false;
  }
  context_under_test = std::make_unique<accel::Context>(choice.device.value_or(accel::DeviceInfo{}), options);
  if (rank == 0) std::printf("Back end: %s on %s\n", to_string(context().backend()), context().name().c_str());
  return true;
}

void close_backend() { context_under_test.reset(); }

}  // namespace cuttle::test
