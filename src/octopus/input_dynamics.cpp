// How the ions move: the kind of dynamics, and the thermostat.

#include <fmt/core.h>

#include <algorithm>

#include "basic/units.hpp"
#include "octopus/input_system.hpp"
#include "octopus/input_td.hpp"

namespace cuttle {

ThermostatSettings read_thermostat(const Input& input, bool ions_move) {
  using Kind = ThermostatSettings::Kind;
  const auto kind = static_cast<Kind>(input.integer("Thermostat"));
  if (kind == Kind::none) return {};
  if (!ions_move) input.fail("Thermostat", "the ions do not move. Give RandomVelocityTemp, or set MoveIons = yes.");
  const std::string name = input.text("TemperatureFunction");
  const std::optional<TimeFunction> kelvins = read_time_function(input, name);
  if (!kelvins)
    input.fail(
        "Thermostat",
        fmt::format("it needs a temperature in kelvins. Give TDFunctions a row such as \"{}\" | tdf_cw | 300", name));
  // A chain that aims at zero would brake ever harder.
  const bool takes_zero = kind == Kind::velocity_scaling;
  const auto temperature = [name, takes_zero, function = *kelvins](double time) {
    const double value = function(time);
    if (value < 0 || (value == 0 && !takes_zero))
      throw InputError(fmt::format("TDFunctions: \"{}\" is {:g} K at time {:g}, and the Thermostat needs it {}.", name,
                                   value, time, takes_zero ? "at zero or above" : "above zero"));
    return value * units::kelvin;
  };
  if (temperature(0) == temperature(1)) require_plain_kelvins(input, "Thermostat", (*kelvins)(0));
  return {kind, temperature, input.real("ThermostatMass")};
}

void complete_born_oppenheimer(const Input& input, const System& system, TdSettings& settings) {
  if (!settings.move_ions) input.fail("MoveIons", "with TDDynamics = bo nothing else moves. Remove one of the two.");
  const char* drive = !settings.fields.empty()         ? "TDExternalFields"
                      : settings.kick.active()         ? "TDDeltaStrength"
                      : settings.gauge.active          ? "GaugeVectorField"
                      : settings.absorber.active()     ? "AbsorbingBoundaries"
                      : system.magnetic_field.active() ? "StaticMagneticField"
                                                       : nullptr;
  if (drive != nullptr)
    input.fail("TDDynamics", fmt::format("bo keeps the electrons in their ground state, so it cannot be combined with "
                                         "{}. Use ehrenfest.",
                                         drive));
  if (settings.time_step) return;
  // About thirty steps in the fastest vibration that the lightest atom may have.
  constexpr double step_of_hydrogen = 0.25 * units::femtosecond, longest_step = units::femtosecond;
  const double lightest = std::ranges::min(system.masses());
  const double step = std::min(step_of_hydrogen * std::sqrt(lightest / units::amu), longest_step);
  // A round number reads better in the tables.
  settings.time_step = step > 1 ? std::floor(step) : step;
}

}  // namespace cuttle
