#pragma once

#include <functional>
#include <optional>
#include <string>

namespace cuttle {

class Input;

/// A real function of time. A formula that is not finite at the time asked for throws an InputError.
using TimeFunction = std::function<double(double)>;

/// The row of TDFunctions with this name, if there is one.
std::optional<TimeFunction> read_time_function(const Input& input, const std::string& name);

}  // namespace cuttle
