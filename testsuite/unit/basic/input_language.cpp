#include <fmt/core.h>
#include <rapidcheck.h>

#include <array>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "basic/input.hpp"
#include "basic/input_document.hpp"
#include "support/input_files.hpp"

namespace cuttle {
namespace {

Complex value_of_expression(const std::string& text) { return Input::from_text("").formula(text, {})({}); }

std::string repeated_text(const std::string& piece, std::size_t times) {
  std::string text;
  for (std::size_t i = 0; i < times; ++i) text += piece;
  return text;
}

/// A random expression with only the brackets that it needs, and its value.
struct RandomExpression {
  std::string text;
  double value;
  int binding;  ///< 0 sum, 1 product, 2 sign, 3 power, 4 operand

  std::string within(int needed) const { return binding < needed ? "(" + text + ")" : text; }

  static RandomExpression make(int depth) {
    const int kind = depth == 0 ? 0 : *rc::gen::resize(100, rc::gen::inRange(0, 7));
    if (kind == 0) {
      const double x = *rc::gen::resize(100, rc::gen::inRange(1, 40)) / 8.0;
      return {fmt::format("{}", x), x, 4};
    }
    const RandomExpression a = make(depth - 1), b = make(depth - 1);
    if (kind == 1) return {a.within(0) + " + " + b.within(1), a.value + b.value, 0};
    if (kind == 2) return {a.within(0) + "-" + b.within(1), a.value - b.value, 0};
    if (kind == 3) return {a.within(1) + "*" + b.within(2), a.value * b.value, 1};
    if (kind == 4 && b.value != 0) return {a.within(1) + " / " + b.within(2), a.value / b.value, 1};
    if (kind == 5) return {a.within(4) + "^2", a.value * a.value, 3};
    return {"-" + a.within(2), -a.value, 2};
  }
};

}  // namespace

TEST(InputLanguage, OperatorsFunctionsAndConstants) {
  // clang-format off
  const std::vector<std::pair<std::string, Complex>> cases{
      {"-2^2", -4}, {"2^-1", 0.5}, {"2^3^2", 512}, {"(-2)^3", -8}, {"8/4/2", 1}, {"1/2", 0.5}, {"+1.5d1", 15},
      {"{1, 2}*i", {-2, 1}}, {"sqrt(-4)", {0, 2}}, {"(-4)^0.5", {0, 2}}, {"exp(i*PI)", -1}, {"conjg({1, 2})", {1, -2}},
      {"abs({3, 4})", 5}, {"abs2({3, 4})", 25}, {"arg(-1)", pi}, {"imagpart(3*i) + realpart(2)", 5}, {"inv(4)", 0.25},
      {"1 + 1 < 3", 1}, {"2 <= 1", 0}, {"2 >= 2", 1}, {"i == 0", 0}, {"(1 > 2) || (2 > 1)", 1}, {"!0 && 0", 0},
      {"1 + 0 && 0", 1}, {"step(0) + step(-1e-9)", 1}, {"logb(8, 2)", 3}, {"ln(e) + log(e) + log10(100)", 4},
      {"atan2(1, -1)", 0.75 * pi}, {"min(1, 2) + max(3, 4)", 5}, {"erf(1)", 0.8427007929497149}, {"bit(4)", 16},
      {"round(2.5) + floor(-0.5) + ceiling(0.1)", 3}, {"yes + True + .true. + no + false", 3},
      {"sec(1)*cos(1) + csc(1)*sin(1) + cot(1)*tan(1)", 3}, {"sech(1)*cosh(1) + csch(1)*sinh(1) + coth(1)*tanh(1)", 3},
      {"asin(sin(1)) + acos(cos(1)) + atan(tan(1)) + asec(sec(1)) + acsc(csc(1)) + acot(cot(1))", 6},
      {"asinh(sinh(1)) + acosh(cosh(1)) + atanh(tanh(1)) + asech(sech(1)) + acsch(csch(1)) + acoth(coth(1))", 6},
      {"Angstrom", 1.8897261328856432}, {"eV", 0.03674932539796232}, {"fs", 41.3413737896}, {"nm/pm + ps/fs", 2000}};
  // clang-format on
  for (const auto& [text, expected] : cases) {
    EXPECT_LT(std::abs(value_of_expression(text) - expected), 1e-12) << text;
    EXPECT_LT(std::abs(Input::from_text("%B\n(" + text + ")\n%").block("b")->complex(0, 0) - expected), 1e-12) << text;
  }
}

TEST(InputLanguage, RandomExpressionsHaveTheirValue) {
  EXPECT_TRUE(rc::check([] {
    const RandomExpression expression = RandomExpression::make(4);
    RC_ASSERT(Input::from_text("a = " + expression.text).real("A") == expression.value);
    RC_ASSERT(value_of_expression(expression.text) == expression.value);
  }));
}

TEST(InputLanguage, RandomTextIsReadOrRefusedWithItsLine) {
  const std::vector<std::string> pieces{"a",   "Spacing", "Output", "density", " = ", "\n", "\n%\n", "%",
                                        "|",   "(",       ")",      "\"",      "'",   "#",  "\\",    "1",
                                        "e-3", "+",       "^",      "{",       ",",   "}"};
  EXPECT_TRUE(rc::check([&] {
    std::string text;
    for (const std::string& piece : *rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(pieces))) {
      text += piece;
    }
    try {
      Log log;
      Input::from_text("a = " + text).audit(log);
    } catch (const InputError& error) {
      RC_ASSERT(testing::Value(error.what(), testing::ContainsRegex("^input:[0-9]+: ")));
    }
  }));
}

TEST(InputLanguage, LastAssignmentWinsAndBlocksSeeFinalValues) {
  const Input input = Input::from_text("a = 1\nb = a\n%T\n a | late\n%\nA = a + 1\nlate = 7");
  EXPECT_EQ(input.real("a"), 2);
  EXPECT_EQ(input.real("b"), 1);
  EXPECT_EQ(input.block("t")->real(0, 0), 2);
  EXPECT_EQ(input.block("t")->real(0, 1), 7);
}

TEST(InputLanguage, FilesAsUsersSaveThem) {
  const Input input = Input::from_text(
      "\xEF\xBB\xBF# Å, it's\r\n\tname\t=\t'a # b'  # \"\r\nsum = 1 + \\\r\n 2\r\n\r\n% Table # x\r\n"
      "\t\"x|y\" |\t(0 || 1) | 3 |\r\n # none\r\n\r\n 4\r\n % ");
  EXPECT_EQ(input.text("NAME"), "a # b");
  EXPECT_EQ(input.integer("sum"), 3);
  const Block table = *input.block("table");
  ASSERT_EQ(table.rows(), 2);
  EXPECT_EQ(table.columns(0), 3);
  EXPECT_EQ(table.text(0, 0), "x|y");
  EXPECT_TRUE(table.logical(0, 1));
  EXPECT_BAD_INPUT(table.real(1, 1), "input:10: %Table, column 2: a value is missing");
  EXPECT_BAD_INPUT(table.real(2, 0), "needs at least 3 rows");
}

TEST(InputLanguage, MistakesGiveFileLineAndCause) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"%B\n1", "input:2: %B: unclosed block"},
      {"%B\n1\n%C\n2\n%", "input:2: %B: unclosed block"},
      {"%", "input:2: this % closes no block"},
      {"%B\n1 || 2\n%", "input:3: %B, column 2: a value is missing"},
      {"%B\n1 2\n%", "input:3: %B, column 1: unexpected '2'"},
      {"a = \"x", "input:2: a: unclosed string"},
      {"a = (1 + 2", "input:2: a: unclosed bracket"},
      {"a = 1)", "unexpected ')'"},
      {"a = 2*b\nb = 1", "input:2: a: undefined name 'b'"},
      {"a = 1/0", "input:2: a: the value is not finite"},
      {"a = 1e999", "not a finite number"},
      {"a = 0,5", "a decimal point"},
      {"a = 2**3", "written with ^"},
      {"a = 2*'x'", "expected a number, not the string 'x'"},
      {"a = f(1)", "unknown function 'f'"},
      {"a = max(1)", "max takes two arguments"},
      {"a = 1 > 0 && 2 > 1", "use brackets"},
      {"a =", "a value is missing"},
      {"Spacing 0.3", "input:2: expected 'Name = value'"}};
  for (const auto& mistake : cases) EXPECT_BAD_INPUT(Input::from_text("\n" + mistake.first), mistake.second);
}

TEST(InputLanguage, IncludesAndPaths) {
  const test::InputFiles files;
  files.write("parts/one.inp", "a = 1\ninclude two.inp # beside it\nnear = 'two.inp'\ntop = 'inp'");
  files.write("parts/two.inp", "b = a + 1\n");
  files.write("my file", "d = 4");
  const Input input = Input::from_file(files.write("inp", "include parts/one.inp\nINCLUDE \"my file\"\na = b*d"));
  EXPECT_EQ(input.real("a"), 8);
  EXPECT_EQ(input.path("near"), files.root() / "parts/two.inp");
  EXPECT_EQ(input.path("top"), files.root() / "inp");
  EXPECT_BAD_INPUT(input.fail("b", "why"), "parts/two.inp:1: b: why");
  EXPECT_BAD_INPUT(Input::from_file(files.write("lost", "\ninclude nothing")), "lost:2: cannot read");
  files.write("back", "include ./loop");
  EXPECT_BAD_INPUT(Input::from_file(files.write("loop", "include back")), "back:1: include cycle");
}

TEST(InputLanguage, OverridesWinAndCarryThrough) {
  const Input input = Input::from_text("a = 1\nSpacing = a/10\nb = given\nc = 2\n%Lsize\n1|2|3\n%",
                                       {"a=3", "given=5", "Radius=2*b", "c=2*c", "Lsize=4", "XYZCoordinates=x/y.xyz"});
  EXPECT_EQ(input.real("Spacing"), 0.3);
  EXPECT_EQ(input.real("Radius"), 10);
  EXPECT_EQ(input.real("c"), 4);
  EXPECT_EQ(input.real("Lsize"), 4);
  EXPECT_EQ(input.path("XYZCoordinates"), "x/y.xyz");
  EXPECT_BAD_INPUT(Input::from_text("", {"a"}), "--set a: expected Name=value");
  EXPECT_BAD_INPUT(Input::from_text("", {"a=(1"}), "--set a=(1: a: unclosed bracket");
}

TEST(InputLanguage, FormulasTakeArgumentsAndOutliveTheInput) {
  const Formula f = Input::from_text("x = 100\nk = 3").formula("k*X^2 + y", {"x", "y"});
  EXPECT_EQ(f(std::array{2.0, 1.0}), 13.0);
  EXPECT_EQ(value_of_expression(repeated_text("1+(", 50) + "1" + repeated_text(")", 50)), 51.0);
  const Input input = Input::from_text("\nshape = 'x + q'");
  EXPECT_BAD_INPUT(input.formula(input.text("shape"), {"x"}), "input:2: shape: in the formula 'x + q': undefined name");
}

TEST(InputLanguage, AProgramsOwnVariables) {
  const Input input = Input::from_text("Steps = 12\nScheme = Euler\nQuiet = yes\nHalf = 2.5");
  EXPECT_EQ(input.integer("steps", 1), 12);
  EXPECT_EQ(input.real("Diffusion", 0.5), 0.5);
  EXPECT_EQ(input.option("Scheme", "rk4"), "euler");
  EXPECT_TRUE(input.logical("Quiet", false));
  EXPECT_BAD_INPUT(input.real("Diffusion"), "Diffusion is needed");
  EXPECT_BAD_INPUT(input.integer("Half"), "expected an integer");
}

TEST(InputLanguage, LimitsAreRefused) {
  EXPECT_BAD_INPUT(Input::from_text("a = " + std::string(100'000, '(')), "nested deeper");
  EXPECT_BAD_INPUT(Input::from_text("a = " + std::string(100'000, '-')), "nested deeper");
  EXPECT_BAD_INPUT(Input::from_text("a = 1" + repeated_text("+1", 60'000)), "limit of 100000 operations");
  EXPECT_BAD_INPUT(Input::from_text("a = b\n" + repeated_text("a = a + a\n", 60)), "limit of 64");
  EXPECT_BAD_INPUT(Input::from_text(std::string(200, 'a') + " = 1"), "limit of 128");
  EXPECT_BAD_INPUT(Input::from_text(repeated_text("a=1\n", language::max_assignments + 1)), "more assignments");
  EXPECT_BAD_INPUT(Input::from_text("%B\n" + std::string(language::max_cells + 1, '|')), "more cells");
  EXPECT_BAD_INPUT(Input::from_text(std::string(language::max_input_bytes + 1, ' ')), "limit of 32 MiB");
  const test::InputFiles files;
  for (int i = 0; i < 20; ++i) files.write(std::to_string(i), fmt::format("include {0}\ninclude {0}", i + 1));
  files.write("20", "");
  EXPECT_BAD_INPUT(Input::from_file(files.root() / "0"), "more includes than the limit");
}

TEST(InputLanguage, ReadsAHundredThousandRows) {
  std::string text = "%Coordinates\n";
  for (int i = 0; i < 100'000; ++i) text += fmt::format("'H' | {} | d | 0.5\n", i);
  const Block block = *Input::from_text(text + "%\nd = 2").block("Coordinates");
  ASSERT_EQ(block.rows(), 100'000);
  EXPECT_EQ(block.vec3(99'999, 1), (Vec3{99'999, 2, 0.5}));
}

}  // namespace cuttle
