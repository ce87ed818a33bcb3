#pragma once

#include <string>
#include <vector>

#include "basic/log.hpp"

namespace cuttle {

class Input;

/// A sum of LDAs and GGAs of libxc: at most one for exchange and one for correlation, or one for both.
class Functional {
 public:
  struct Part {
    enum class Kind { exchange, correlation, exchange_correlation };

    int id;  ///< libxc's number
    Kind kind;
    bool is_gga;
    bool has_energy;
    std::string name;   ///< "gga_x_pbe"
    std::string title;  ///< "Perdew, Burke & Ernzerhof"
    std::vector<std::string> references;
  };

  /// No exchange and no correlation.
  Functional() = default;
  /// From libxc's numbers. Throws an InputError that names a functional which cuttle cannot use.
  explicit Functional(const std::vector<int>& ids);
  /// XCFunctional if it is set; else `pseudopotential_ids`; if those are empty, lda_x + lda_c_pz_mod. Warns if the
  /// choice differs from the pseudopotentials', or has no energy.
  static Functional from_input(const Input& input, const std::vector<int>& pseudopotential_ids, Log& log);

  /// Exchange first.
  const std::vector<Part>& parts() const { return parts_; }
  std::vector<int> ids() const;
  bool is_gga() const;
  /// Whether all parts have an energy. One that is only a potential adds none.
  bool has_energy() const;
  /// As in the input: "lda_x + lda_c_pz", or "none".
  std::string name() const;
  /// The lines that follow "Exchange-correlation:" in static/info.
  std::vector<std::string> description() const;

 private:
  std::vector<Part> parts_;
};

}  // namespace cuttle
