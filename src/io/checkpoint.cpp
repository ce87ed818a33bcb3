#include "io/checkpoint.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <thread>

#include "cuttle/error.hpp"
#include "io/checkpoint_layout.hpp"
#include "io/checkpoint_states.hpp"
#include "io/file.hpp"

namespace cuttle {
namespace {

constexpr const char* newest_name = "checkpoint.h5";
constexpr const char* previous_name = "previous.h5";
constexpr const char* draft_name = "checkpoint.h5.part";

constexpr long trailer_bytes = 16;

std::string checksum_trailer(std::uint32_t crc) { return fmt::format("\ncrc32 {:08x}\n", crc); }

std::uint32_t crc_of_ranks(const Communicator& ranks, std::uint32_t own) {
  std::uint32_t crc = 0;
  for (const std::uint32_t term : ranks.all_gather_value(own)) crc ^= term;
  return crc;
}

bool checksum_holds(const File& file, const Communicator& ranks) {
  const long size = ranks.min(file.size()) - trailer_bytes;
  if (size <= 0) return false;
  std::string trailer(trailer_bytes, ' ');
  file.read(size, std::as_writable_bytes(std::span(trailer)));
  return ranks.all(trailer == checksum_trailer(crc_of_ranks(ranks, crc_of_part(file, ranks.share(size), size))));
}

StatesExtent start_draft(const std::filesystem::path& path, const CheckpointContents& contents) {
  for (const auto& [name, values] : contents.arrays) require_finite(values, "the checkpoint's " + name);
  remove_file(path);  // ranks that outlive a killed job must not share the new file
  File(path, File::Mode::create).close();
  const long offset = write_checkpoint_layout(path, contents);
  const File file(path, File::Mode::update);
  const StatesExtent extent{contents.shape, offset, file.size()};
  // Room is found faster in one go than page by page. If this fails, the writers find out for themselves.
  ::fallocate(file.descriptor(), FALLOC_FL_KEEP_SIZE, offset, extent.bytes().size());
  return extent;
}

/// Freeing a large file's space is slow. It happens when the last descriptor is closed, so another thread does that.
void remove_large_file(const std::filesystem::path& path) {
  const int descriptor = ::open(path.c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC);
  remove_file(path);
  if (descriptor >= 0) std::thread(::close, descriptor).detach();
}

/// Adds the checksum, and makes the draft the newest checkpoint. At every moment a whole one has one of the two names.
void publish_draft(const std::filesystem::path& folder, const StatesExtent& extent, std::uint32_t states_crc) {
  File file(folder / draft_name, File::Mode::update);
  const std::uint32_t crc = crc_of_part(file, {0, extent.bytes().begin}, extent.file_size) ^ states_crc ^
                            crc_of_part(file, {extent.bytes().end, extent.file_size}, extent.file_size);
  file.write(extent.file_size, checksum_trailer(crc));
  file.sync();
  file.close();
  if (file_exists(folder / newest_name)) rename_file(folder / newest_name, folder / previous_name);
  rename_file(folder / draft_name, folder / newest_name);
  File(folder, File::Mode::read).sync();
}

/// The text for a message: if it is long, only the part round `at`.
std::string identity_excerpt(const std::string& text, std::size_t at) {
  constexpr std::size_t reach = 40;
  if (text.size() <= 2 * reach) return text.empty() ? "empty" : text;
  const std::size_t begin = at > reach ? at - reach : 0;
  return (begin > 0 ? "..." : "") + text.substr(begin, 2 * reach) + (begin + 2 * reach < text.size() ? "..." : "");
}

}  // namespace

void write_checkpoint(const std::filesystem::path& folder, const Communicator& ranks,
                      const CheckpointContents& contents, const StatesBox& box, const StatesTransfer& fill,
                      std::span<double> staging) {
  const StatesShape& shape = contents.shape;
  if (ranks.sum(box.volume()) != shape.blocks * shape.states * shape.points) {
    throw std::logic_error("the ranks' boxes do not cover the states of the checkpoint exactly once");
  }
  const Draft draft(folder / draft_name);
  const StatesExtent extent =
      ranks.broadcast_value(ranks.is_root() ? start_draft(draft.path(), contents) : StatesExtent{});

  const std::uint32_t crc = crc_of_ranks(ranks, write_states_box(draft.path(), ranks, extent, box, fill, staging));
  if (ranks.is_root()) publish_draft(folder, extent, crc);
  ranks.barrier();
}

void remove_checkpoints(const std::filesystem::path& folder, const Communicator& ranks) {
  if (ranks.is_root()) {
    for (const char* name : {draft_name, previous_name, newest_name}) remove_large_file(folder / name);
  }
  ranks.barrier();
}

Checkpoint::Checkpoint(std::filesystem::path path, std::shared_ptr<const File> file)
    : path_(std::move(path)), file_(std::move(file)) {
  states_offset_ = read_checkpoint_layout(path_, contents_);
}

std::optional<Checkpoint> Checkpoint::open(const std::filesystem::path& folder, const Communicator& ranks, Log& log) {
  std::string damage;
  for (const char* name : {newest_name, previous_name}) {
    const std::filesystem::path path = folder / name;
    if (!ranks.broadcast_value(ranks.is_root() && file_exists(path))) continue;
    const auto file = std::make_shared<const File>(path, File::Mode::read);
    if (!checksum_holds(*file, ranks)) {
      damage += fmt::format("{} is damaged: its checksum does not match. ", path.string());
      continue;
    }
    if (path.filename() == previous_name) {
      if (damage.empty()) damage = fmt::format("{} is missing. ", (folder / newest_name).string());
      log.warning(fmt::format("{}The checkpoint before it, {}, is used.", damage, path.string()));
    }
    return Checkpoint(path, file);
  }
  if (damage.empty()) return std::nullopt;
  throw ResourceError(damage + "Restore it from a copy, or compute it again with FromScratch = yes.");
}

const std::vector<double>& Checkpoint::array(const std::string& name) const {
  if (!has_array(name)) {
    throw InputError(fmt::format("{} has no {}: it is from another kind of run. Set FromScratch = yes to start again.",
                                 path_.string(), name));
  }
  return contents_.arrays.at(name);
}

std::optional<std::string> Checkpoint::difference(const Identity& wanted) const {
  for (const auto& [name, text] : wanted) {
    const auto entry = std::ranges::find(contents_.identity, name, &Identity::value_type::first);
    const bool is_given = entry != contents_.identity.end();
    if (is_given && entry->second == text) continue;
    const std::size_t at = is_given ? std::ranges::mismatch(text, entry->second).in1 - text.begin() : 0;
    return fmt::format("{} is {} in {} but {} in this run", name,
                       is_given ? identity_excerpt(entry->second, at) : "not given", path_.string(),
                       identity_excerpt(text, at));
  }
  return std::nullopt;
}

void Checkpoint::read_states(const StatesBox& box, const StatesTransfer& take, std::span<double> staging) const {
  read_states_box(*file_, {shape(), states_offset_}, box, take, staging);
}

}  // namespace cuttle
