#include "basic/text_file.hpp"

#include <string>

#include "support/input_files.hpp"

namespace cuttle {

TEST(TextFile, LineEndingsAndByteOrderMarkAreCleaned) {
  const test::InputFiles files;
  EXPECT_EQ(read_text_file(files.write("a", "\xEF\xBB\xBFone\r\ntwo\rthree\n\r\nfour")), "one\ntwo\nthree\n\nfour");
  EXPECT_EQ(read_text_file(files.write("empty", "")), "");
}

TEST(TextFile, RefusalsNameTheCause) {
  const test::InputFiles files;
  EXPECT_BAD_INPUT(read_text_file(files.root() / "gone"), "gone': No such file");
  EXPECT_BAD_INPUT(read_text_file(files.root()), "Is a directory");
  EXPECT_BAD_INPUT(read_text_file(files.write("wide", std::string("\xFF\xFEx\0", 4))), "UTF-16");
  EXPECT_EQ(read_text_file(files.write("five", "12345"), 5), "12345");
  EXPECT_BAD_INPUT(read_text_file(files.root() / "five", 4), "larger than the limit");
}

TEST(TextFile, SplitsLinesAndWords) {
  EXPECT_THAT(split_lines("a\n\nb\n"), testing::ElementsAre("a", "", "b"));
  EXPECT_THAT(split_words(" a\tbc  d "), testing::ElementsAre("a", "bc", "d"));
  EXPECT_EQ(trim(" \t"), "");
}

TEST(TextFile, ReadsNumbersAsFortranWritesThem) {
  for (const char* word : {"1.0d-3", "+1.D-03", ".1E-2", "0.001", "1.0-003"}) EXPECT_EQ(to_real(word), 1e-3) << word;
  EXPECT_EQ(to_real("-0.5e-400"), 0.0);
  for (const char* word : {"", "nan", "inf", "1e400", "1,5", "1.0x", "1.0-3", "+-1", "1d", "0x10"}) {
    EXPECT_FALSE(to_real(word)) << word;
  }
  EXPECT_EQ(to_integer("+012"), 12);
  for (const char* word : {"", "1.0", "99999999999999999999"}) EXPECT_FALSE(to_integer(word)) << word;
}

}  // namespace cuttle
