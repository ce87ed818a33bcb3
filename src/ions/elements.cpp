#include "ions/elements.hpp"

#include <iterator>
#include <string>

#include "basic/text_file.hpp"
#include "basic/units.hpp"

namespace cuttle {
namespace {

struct AtomicWeight {
  std::string_view symbol;
  double amu;
};

// NIST's standard atomic weights, in order of atomic number. Where NIST gives an interval this is its lower end, as in
// Octopus. An element with no stable isotope has a mass number.
constexpr AtomicWeight atomic_weights[] = {
    {"H", 1.00784},      {"He", 4.002602},  {"Li", 6.938},      {"Be", 9.0121831},   {"B", 10.806},
    {"C", 12.0096},      {"N", 14.00643},   {"O", 15.99903},    {"F", 18.998403163}, {"Ne", 20.1797},
    {"Na", 22.98976928}, {"Mg", 24.304},    {"Al", 26.9815385}, {"Si", 28.084},      {"P", 30.973761998},
    {"S", 32.059},       {"Cl", 35.446},    {"Ar", 39.948},     {"K", 39.0983},      {"Ca", 40.078},
    {"Sc", 44.955908},   {"Ti", 47.867},    {"V", 50.9415},     {"Cr", 51.9961},     {"Mn", 54.938044},
    {"Fe", 55.845},      {"Co", 58.933194}, {"Ni", 58.6934},    {"Cu", 63.546},      {"Zn", 65.38},
    {"Ga", 69.723},      {"Ge", 72.630},    {"As", 74.921595},  {"Se", 78.971},      {"Br", 79.901},
    {"Kr", 83.798},      {"Rb", 85.4678},   {"Sr", 87.62},      {"Y", 88.90584},     {"Zr", 91.224},
    {"Nb", 92.90637},    {"Mo", 95.95},     {"Tc", 98},         {"Ru", 101.07},      {"Rh", 102.90550},
    {"Pd", 106.42},      {"Ag", 107.8682},  {"Cd", 112.414},    {"In", 114.818},     {"Sn", 118.710},
    {"Sb", 121.760},     {"Te", 127.60},    {"I", 126.90447},   {"Xe", 131.293},     {"Cs", 132.90545196},
    {"Ba", 137.327},     {"La", 138.90547}, {"Ce", 140.116},    {"Pr", 140.90766},   {"Nd", 144.242},
    {"Pm", 145},         {"Sm", 150.36},    {"Eu", 151.964},    {"Gd", 157.25},      {"Tb", 158.92535},
    {"Dy", 162.500},     {"Ho", 164.93033}, {"Er", 167.259},    {"Tm", 168.93422},   {"Yb", 173.054},
    {"Lu", 174.9668},    {"Hf", 178.49},    {"Ta", 180.94788},  {"W", 183.84},       {"Re", 186.207},
    {"Os", 190.23},      {"Ir", 192.217},   {"Pt", 195.084},    {"Au", 196.966569},  {"Hg", 200.592},
    {"Tl", 204.382},     {"Pb", 207.2},     {"Bi", 208.98040},  {"Po", 209},         {"At", 210},
    {"Rn", 222},         {"Fr", 223},       {"Ra", 226},        {"Ac", 227},         {"Th", 232.0377},
    {"Pa", 231.03588},   {"U", 238.02891},  {"Np", 237},        {"Pu", 244},         {"Am", 243},
    {"Cm", 247},         {"Bk", 247},       {"Cf", 251},        {"Es", 252},         {"Fm", 257},
    {"Md", 258},         {"No", 259},       {"Lr", 255},        {"Rf", 267},         {"Db", 268},
    {"Sg", 269},         {"Bh", 270},       {"Hs", 270},        {"Mt", 278},         {"Ds", 281},
    {"Rg", 282},         {"Cn", 285},       {"Nh", 286},        {"Fl", 289},         {"Mc", 290},
    {"Lv", 293},         {"Ts", 294},       {"Og", 294}};

}  // namespace

std::optional<Element> find_element(int atomic_number) {
  if (atomic_number < 1 || atomic_number > std::ssize(atomic_weights)) return std::nullopt;
  const AtomicWeight& entry = atomic_weights[atomic_number - 1];
  return Element{entry.symbol, atomic_number, entry.amu * units::amu};
}

std::optional<Element> find_element(std::string_view symbol) {
  const std::string lower = to_lower(symbol);
  if (lower == "d") return Element{"D", 1, 2.01410177812 * units::amu};
  if (lower == "t") return Element{"T", 1, 3.0160492779 * units::amu};
  for (int z = 1; z <= std::ssize(atomic_weights); ++z) {
    if (to_lower(atomic_weights[z - 1].symbol) == lower) return find_element(z);
  }
  return std::nullopt;
}

}  // namespace cuttle
