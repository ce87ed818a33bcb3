#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string_view>

namespace cuttle {

/// An open file that several threads may read and write at once. Every failure is a ResourceError with the path.
class File {
 public:
  /// `create` makes an empty file, and the folders above it. A folder can be opened to `read`, and then synced.
  enum class Mode { read, update, create };

  File(std::filesystem::path path, Mode mode);
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  int descriptor() const { return descriptor_; }
  long size() const;
  void read(long offset, std::span<std::byte> bytes) const;
  void write(long offset, std::span<const std::byte> bytes) const;
  void write(long offset, std::string_view text) const { write(offset, std::as_bytes(std::span(text))); }
  void truncate(long size) const;
  /// Waits until what was written is on the disk.
  void sync() const;
  /// A network file system may report a full disk only here.
  void close();

 private:
  std::filesystem::path path_;
  int descriptor_ = -1;
};

/// A file under a temporary name, removed at the end of the scope unless it has been renamed.
class Draft {
 public:
  explicit Draft(std::filesystem::path path) : path_(std::move(path)) {}
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

/// Throws a ResourceError such as "cannot write static/info: No space left on device".
[[noreturn]] void fail_on_file(std::string_view action, const std::filesystem::path& path, int error_number);

/// False only if there is surely no such file.
bool file_exists(const std::filesystem::path& path);
void rename_file(const std::filesystem::path& from, const std::filesystem::path& to);
/// Whether there was such a file.
bool remove_file(const std::filesystem::path& path);

}  // namespace cuttle
