#include "main/version.hpp"

namespace cuttle {

Version version() {
  return {
#include "version.inc"
  };
}

}  // namespace cuttle
