#pragma once

#include <stdexcept>
#include <string>

namespace cuttle {

/// Base of all errors that a user can cause or mend. The message names the cause and the remedy.
class Error : public std::runtime_error {
 public:
  Error(int exit_status, const std::string& message) : std::runtime_error(message), exit_status_(exit_status) {}
  int exit_status() const noexcept { return exit_status_; }

 private:
  int exit_status_;
};

/// The input, or a file that it names, is wrong.
class InputError : public Error {
 public:
  explicit InputError(const std::string& message) : Error(2, message) {}
};

/// The accelerator, the memory or the disk cannot serve the run.
class ResourceError : public Error {
 public:
  explicit ResourceError(const std::string& message) : Error(3, message) {}
};

/// The calculation does not converge or is unstable.
class NumericalError : public Error {
 public:
  explicit NumericalError(const std::string& message) : Error(4, message) {}
};

}  // namespace cuttle
