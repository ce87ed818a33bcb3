#pragma once

// One made-up pseudopotential in closed form, and its text in each file format.

#include <string>

#include "ions/radial.hpp"

namespace cuttle::test::sample {

inline constexpr double valence = 4;

double local(double r);
/// The non-local part for angular momentum l between radii r and s: the sum of p_i(r) D_ij p_j(s).
double kernel(int l, double r, double s);
double core(double r);
double density(double r);
/// The semilocal form: what l feels, and the radial part of its reference state. Channel 0 is local().
double semilocal(int l, double r);
double orbital(int l, double r);

std::string upf1();
std::string upf2();
std::string upf2_semilocal();
std::string psp8();
/// The semilocal form, screened by this valence density.
std::string psf(const RadialFunction& valence_density);
std::string psf();

/// The text with the first `from` replaced. Throws if there is none.
std::string replaced(std::string text, const std::string& from, const std::string& to);

}  // namespace cuttle::test::sample
