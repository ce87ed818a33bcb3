#pragma once

#include <string_view>

namespace cuttle {

struct Version {
  std::string_view number, commit;
};
Version version();

}  // namespace cuttle
