#pragma once

#include <gmock/gmock.h>
#include <stdlib.h>

#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <string>
#include <string_view>

#include "cuttle/error.hpp"

/// The statement throws an InputError whose message holds this text.
#define EXPECT_BAD_INPUT(statement, text) \
  EXPECT_THAT([&] { statement; }, testing::ThrowsMessage<cuttle::InputError>(testing::HasSubstr(text)))

namespace cuttle::test {

/// A temporary folder for the files that a test reads.
class InputFiles {
 public:
  InputFiles() {
    std::string name = (std::filesystem::temp_directory_path() / "cuttle-input-XXXXXX").string();
    if (!mkdtemp(name.data())) throw std::runtime_error("cannot make " + name);
    root_ = name;
  }
  InputFiles(const InputFiles&) = delete;
  InputFiles& operator=(const InputFiles&) = delete;
  ~InputFiles() { std::filesystem::remove_all(root_); }

  const std::filesystem::path& root() const { return root_; }

  std::filesystem::path write(const std::filesystem::path& name, std::string_view text) const {
    std::filesystem::create_directories((root_ / name).parent_path());
    std::ofstream(root_ / name, std::ios::binary) << text;
    return root_ / name;
  }

 private:
  std::filesystem::path root_;
};

}  // namespace cuttle::test
