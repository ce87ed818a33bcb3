#include "unit/ions/pseudo_samples.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "basic/vec3.hpp"

namespace cuttle::test::sample {
namespace {

using Curve = std::function<double(double)>;

constexpr int projector_l[] = {0, 0, 1};
constexpr double coupling[3][3] = {{3, -1, 0}, {-1, 3, 0}, {0, 0, -1.5}};

double projector(int i, double r) { return 2 * (i == 0 ? 1 : i == 1 ? r * r : r) * std::exp(-2 * r * r); }

constexpr int log_points = 560;
double log_mesh(int i) { return 1e-3 * std::exp(0.02 * i); }

std::string log_table(const Curve& f, int count = log_points) {
  std::string text;
  for (int i = 0; i < count; ++i)
    text += fmt::format(" {:.12E}{}", f(log_mesh(i)), i % 4 == 3 || i + 1 == count ? "\n" : "");
  return text;
}

std::string tagged(const std::string& name, const std::string& attributes, const std::string& body) {
  return fmt::format("<{0}{1}>\n{2}</{0}>\n", name, attributes, body);
}

std::string upf_opening() {
  return tagged("PP_MESH", "", tagged("PP_R", "", log_table([](double r) { return r; }))) +
         tagged("PP_NLCC", "", log_table(core)) +
         tagged("PP_LOCAL", "", log_table([](double r) { return 2 * local(r); }));
}

std::string upf_charge() {
  return tagged("PP_RHOATOM", "", log_table([](double r) { return 4 * pi * r * r * density(r); }));
}

std::string upf_beta(int i, int count = log_points) {
  return log_table([i](double r) { return r * projector(i, r); }, count);
}

std::string upf2_around(const std::string& type, int projectors, const std::string& body) {
  return tagged("UPF", " version=\"2.0.1\"",
                "<PP_INFO>\n&input a < b /\n</PP_INFO>\n" +
                    fmt::format("<PP_HEADER element=\"Si\" pseudo_type=\"{}\" is_ultrasoft=\"F\" is_paw=\"F\"\n"
                                "has_so=\"F\" core_correction=\".true.\" functional=\"PBE\" z_valence=\" 4.0\"\n"
                                "l_local=\"0\" mesh_size=\"{}\" number_of_proj=\"{}\"/>\n",
                                type, log_points, projectors) +
                    upf_opening() + body + upf_charge());
}

std::string psp8_table(const std::vector<Curve>& columns) {
  std::string text;
  for (int i = 0; i < 400; ++i) {
    text += fmt::format("{} {:.4E}", i + 1, 0.02 * i);
    for (const Curve& f : columns) text += fmt::format(" {:.12E}", f(0.02 * i));
    text += '\n';
  }
  std::ranges::replace(text, 'E', 'D');
  return text;
}

}  // namespace

double local(double r) { return -valence * std::erf(1.5 * (r + 1e-12)) / (r + 1e-12) + 5 * std::exp(-1.5 * r * r); }
double core(double r) { return 0.3 * std::exp(-2 * r * r); }
double density(double r) { return valence * std::pow(0.3 / pi, 1.5) * std::exp(-0.3 * r * r); }
double semilocal(int l, double r) { return local(r) - 2 * l * std::exp(-1.5 * r * r); }
double orbital(int l, double r) { return std::pow(r, l) * std::exp(-0.5 * r * r); }

double kernel(int l, double r, double s) {
  double sum = 0;
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) sum += projector_l[i] == l ? projector(i, r) * coupling[i][j] * projector(j, s) : 0;
  }
  return sum;
}

std::string upf1() {
  const std::string header = fmt::format(
      "0 Version Number\nSi Element\nNC Norm - Conserving\nT Nonlinear Core Correction\n"
      "SLA PW PBX PBC PBE Exchange-Correlation functional\n4.0 Z valence\n0.0 Total energy\n0.0 0.0 Suggested cutoff\n"
      "1 Max angular momentum\n{} Number of points\n0 3 Number of Wavefunctions, Number of Projectors\n",
      log_points);
  std::string nonlocal;
  for (int i = 0; i < 3; ++i) {
    nonlocal +=
        tagged("PP_BETA", "", fmt::format("{} {} Beta L\n420\n{}3S\n", i + 1, projector_l[i], upf_beta(i, 420)));
  }
  nonlocal += tagged("PP_DIJ", "", "4 Number of nonzero Dij\n1 1 6.0\n1 2 -2.0\n2 2 6.0\n3 3 -3.0\n");
  return tagged("PP_INFO", "", "made up\n") + tagged("PP_HEADER", "", header) + upf_opening() +
         tagged("PP_NONLOCAL", "", nonlocal) + upf_charge();
}

std::string upf2() {
  std::string nonlocal;
  for (int i = 0; i < 3; ++i) {
    nonlocal +=
        tagged(fmt::format("PP_BETA.{}", i + 1), fmt::format(" angular_momentum=\"{}\"", projector_l[i]), upf_beta(i));
  }
  return upf2_around("NC", 3, tagged("PP_NONLOCAL", "", nonlocal + tagged("PP_DIJ", "", "6 -2 0 -2 6 0 0 0 -3\n")));
}

std::string upf2_semilocal() {
  std::string potentials, orbitals;
  for (int l = 0; l <= 2; ++l) {
    const std::string potential = log_table([l](double r) { return 2 * semilocal(l, r); });
    if (l > 0) potentials += tagged(fmt::format("PP_VNL.{}", l), fmt::format(" L=\"{}\"", l), potential);
    orbitals += tagged(fmt::format("PP_CHI.{}", l + 1), fmt::format(" l=\"{}\"", l),
                       log_table([l](double r) { return r * orbital(l, r); }));
  }
  return upf2_around("SL", 0, tagged("PP_SEMILOCAL", "", potentials) + tagged("PP_PSWFC", "", orbitals));
}

std::string psp8() {
  // The format is diagonal: the s coupling has the eigenvalues 2 and 4.
  const auto mixed = [](double sign) -> Curve {
    return [sign](double r) { return r * (projector(0, r) + sign * projector(1, r)) / std::sqrt(2.0); };
  };
  return "Si made up\n14.0 4.0 250101 zatom,zion,pspd\n8 11 1 4 400 0 pspcod,pspxc,lmax,lloc,mmax,r2well\n"
         "7.98 1.0 0.0 rchrg fchrg qchrg\n2 1 0 0 0 nproj\n1 1 extension_switch\n0 2.0D+00 4.0D+00\n" +
         psp8_table({mixed(1), mixed(-1)}) + "1 -1.5D+00\n" +
         psp8_table({[](double r) { return r * projector(2, r); }}) + "4\n" + psp8_table({local}) +
         psp8_table({[](double r) { return 4 * pi * core(r); }}) +
         psp8_table({[](double r) { return 4 * pi * density(r); }});
}

std::string psf(const RadialFunction& valence_density) {
  std::string text = fmt::format(
      " Si ca nrl pcec\n ATM3 no_date made up\n 3s 2.00 r= 1.89/3p 2.00 r= 1.89/\n"
      " 2 0 {} 0.001 0.02 4.0\n Radial grid follows\n",
      log_points);
  text += log_table([](double r) { return r; });
  for (int l = 0; l <= 1; ++l) {
    text += fmt::format(" Down Pseudopotential follows (l on next line)\n {}\n", l);
    text += log_table([l](double r) { return 2 * r * semilocal(l, r); });
  }
  return text + " Core charge follows\n" + log_table([](double r) { return 4 * pi * r * r * core(r); }) +
         " Valence charge follows\n" + log_table([&](double r) { return 4 * pi * r * r * valence_density.value(r); });
}

std::string psf() { return psf(RadialFunction::sample(density, 10)); }

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

}  // namespace cuttle::test::sample
