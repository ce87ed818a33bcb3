#pragma once

namespace cuttle::accel {

/// While it lives, OpenBLAS starts no threads of its own in an OpenMP region. Its OpenMP build never does, but the
/// pthread build, which most systems have, would set its threads against OpenMP's. Inside a region it does nothing.
class SerialBlas {
 public:
  SerialBlas();
  SerialBlas(const SerialBlas&) = delete;
  SerialBlas& operator=(const SerialBlas&) = delete;
  ~SerialBlas();

 private:
  int threads_before_;
};

}  // namespace cuttle::accel
