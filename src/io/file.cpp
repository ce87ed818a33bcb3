#include "io/file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "cuttle/error.hpp"

namespace cuttle {

void fail_on_file(std::string_view action, const std::filesystem::path& path, int error_number) {
  const bool no_room = error_number == ENOSPC || error_number == EDQUOT || error_number == EFBIG;
  const bool no_right = error_number == EACCES || error_number == EPERM || error_number == EROFS;
  throw ResourceError(fmt::format("cannot {} {}: {}{}", action, path.string(),
                                  std::generic_category().message(error_number),
                                  no_room    ? ". Free some space, or run in another folder."
                                  : no_right ? ". Check the permissions, or run in another folder."
                                             : ""));
}

File::File(std::filesystem::path path, Mode mode) : path_(std::move(path)) {
  if (mode == Mode::create && path_.has_parent_path()) {
    std::error_code error;
    std::filesystem::create_directories(path_.parent_path(), error);
    if (error) fail_on_file("make the folder", path_.parent_path(), error.value());
  }
  const int flags = mode == Mode::read ? O_RDONLY : mode == Mode::update ? O_RDWR : O_RDWR | O_CREAT | O_TRUNC;
  descriptor_ = ::open(path_.c_str(), flags | O_CLOEXEC, 0666);
  if (descriptor_ < 0) fail_on_file(mode == Mode::read ? "read" : "write", path_, errno);
}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

long File::size() const {
  struct stat status {};
  if (::fstat(descriptor_, &status) != 0) fail_on_file("read", path_, errno);
  return status.st_size;
}

void File::read(long offset, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const long count = ::pread(descriptor_, bytes.data(), bytes.size(), offset);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) fail_on_file("read", path_, count < 0 ? errno : ENODATA);
    offset += count;
    bytes = bytes.subspan(count);
  }
}

void File::write(long offset, std::span<const std::byte> bytes) const {
  while (!bytes.empty()) {
    const long count = ::pwrite(descriptor_, bytes.data(), bytes.size(), offset);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail_on_file("write", path_, errno);
    offset += count;
    bytes = bytes.subspan(count);
  }
}

void File::truncate(long size) const {
  if (::ftruncate(descriptor_, size) != 0) fail_on_file("write", path_, errno);
}

void File::sync() const {
  // EINVAL: the file system has nothing to sync for this kind of file.
  if (::fsync(descriptor_) != 0 && errno != EINVAL) fail_on_file("write", path_, errno);
}

void File::close() {
  if (::close(std::exchange(descriptor_, -1)) != 0 && errno != EINTR) fail_on_file("write", path_, errno);
}

Draft::~Draft() { ::unlink(path_.c_str()); }

bool file_exists(const std::filesystem::path& path) {
  std::error_code error;
  return std::filesystem::status(path, error).type() != std::filesystem::file_type::not_found;
}

void rename_file(const std::filesystem::path& from, const std::filesystem::path& to) {
  std::error_code error;
  std::filesystem::rename(from, to, error);
  if (error) fail_on_file("write", to, error.value());
}

bool remove_file(const std::filesystem::path& path) {
  std::error_code error;
  const bool removed = file_exists(path) && std::filesystem::remove(path, error);
  if (error) fail_on_file("remove", path, error.value());
  return removed;
}

}  // namespace cuttle
