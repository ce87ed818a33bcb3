#pragma once

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <csignal>

#include "cuttle/error.hpp"

namespace cuttle {

/// Runs a program's body, which declares its command line in `app` and parses it. A failure is printed.
int exit_status_of(CLI::App& app, const auto& body) {
  std::signal(SIGXFSZ, SIG_IGN);  // a limit on the size of files is then a failed write, like a full disk
  try {
    return body();
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  } catch (const Error& error) {
    fmt::print(stderr, "Error: {}\n", error.what());
    return error.exit_status();
  } catch (const std::exception& error) {
    fmt::print(stderr, "Error: {}\n", error.what());
    return 1;
  }
}

}  // namespace cuttle
