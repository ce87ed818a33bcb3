#include "io/checkpoint.hpp"

#include <fmt/core.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <exception>
#include <stdexcept>

#include "cuttle/error.hpp"
#include "io/checkpoint_layout.hpp"
#include "io/file.hpp"
#include "io/text.hpp"

namespace cuttle {
namespace {

constexpr const char* newest_name = "checkpoint.h5";
constexpr const char* previous_name = "previous.h5";
constexpr const char* draft_name = "checkpoint.h5.part";

/// What a thread handles at a time. It stays in the core's cache between the copy and the checksum.
constexpr long chunk_bytes = 1 << 18;
constexpr long trailer_bytes = 16;

std::string checksum_trailer(std::uint32_t crc) { return fmt::format("\ncrc32 {:08x}\n", crc); }

/// What these bytes add to the CRC-32 of a file in which `following` bytes come after them. A CRC is linear, so that
/// of the file is the exclusive or of such terms, however the file is split among ranks and threads.
std::uint32_t crc_term(std::span<const std::byte> bytes, long following) {
  return crc32_combine(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()), 0, following);
}

std::uint32_t crc_of_ranks(const Communicator& ranks, std::uint32_t own) {
  std::uint32_t crc = 0;
  for (const std::uint32_t term : ranks.all_gather_value(own)) crc ^= term;
  return crc;
}

/// Cuts `rows` rows of bytes into chunks and runs `task` on each, in threads. Gives the exclusive or of the results.
std::uint32_t for_chunks(long rows, long row_bytes, const std::function<std::uint32_t(long row, Range bytes)>& task) {
  const long per_row = (row_bytes + chunk_bytes - 1) / chunk_bytes;
  std::uint32_t crc = 0;
  std::exception_ptr error;
#pragma omp parallel for schedule(static) reduction(^ : crc) if (rows * row_bytes > chunk_bytes)
  for (long chunk = 0; chunk < rows * per_row; ++chunk) {
    const long begin = chunk % per_row * chunk_bytes;
    try {
      crc ^= task(chunk / per_row, {begin, std::min(begin + chunk_bytes, row_bytes)});
    } catch (...) {
#pragma omp critical
      error = std::current_exception();
    }
  }
  if (error) std::rethrow_exception(error);
  return crc;
}

/// The term of this part of a file in the CRC of its first `size` bytes.
std::uint32_t crc_of_part(const File& file, Range part, long size) {
  return for_chunks(1, part.size(), [&](long, Range chunk) {
    const auto memory = std::make_unique_for_overwrite<std::byte[]>(chunk.size());
    const std::span<std::byte> bytes(memory.get(), chunk.size());
    file.read(part.begin + chunk.begin, bytes);
    return crc_term(bytes, size - part.begin - chunk.end);
  });
}

bool checksum_holds(const File& file, const Communicator& ranks) {
  const long size = ranks.min(file.size()) - trailer_bytes;
  if (size <= 0) return false;
  std::string trailer(trailer_bytes, ' ');
  file.read(size, std::as_writable_bytes(std::span(trailer)));
  return ranks.all(trailer == checksum_trailer(crc_of_ranks(ranks, crc_of_part(file, ranks.share(size), size))));
}

void require_finite(std::span<const double> values, std::string_view where) {
  double poison = 0;  // stays 0 unless a value is infinite or NaN
#pragma omp simd reduction(+ : poison)
  for (std::size_t i = 0; i < values.size(); ++i) poison += 0 * values[i];
  if (std::isnan(poison)) refuse_result(where);
}

/// Writes into a part of a file from many threads. In a file system in memory, calls of write on one file take turns,
/// so there the part is mapped. Each chunk's pages are asked for first: a full disk is then an error, and no SIGBUS.
class SharedWriter {
 public:
  SharedWriter(const File& file, Range part) : file_(file), part_{page_start(part.begin), part.end} {
    struct statfs system {};
    if (::fstatfs(file.descriptor(), &system) != 0 || system.f_type != TMPFS_MAGIC) return;
    void* map = ::mmap(nullptr, part_.size(), PROT_READ | PROT_WRITE, MAP_SHARED, file.descriptor(), part_.begin);
    if (map != MAP_FAILED) map_ = static_cast<std::byte*>(map);
  }
  SharedWriter(const SharedWriter&) = delete;
  SharedWriter& operator=(const SharedWriter&) = delete;
  ~SharedWriter() {
    if (map_ == nullptr) return;
    // Dropping the pages from the page table is slow enough to be worth sharing among the threads.
    constexpr long slice = 1 << 21;
#pragma omp parallel for schedule(static) if (part_.size() > slice)
    for (long at = 0; at < part_.size(); at += slice) {
      ::madvise(map_ + at, std::min(slice, part_.size() - at), MADV_DONTNEED);
    }
    ::munmap(map_, part_.size());
  }

  void write(long offset, std::span<const std::byte> bytes) const {
    const long at = offset - part_.begin;
    if (map_ != nullptr &&
        ::madvise(map_ + page_start(at), at - page_start(at) + bytes.size(), MADV_POPULATE_WRITE) == 0) {
      std::memcpy(map_ + at, bytes.data(), bytes.size());
    } else {
      file_.write(offset, bytes);
    }
  }

 private:
  static long page_start(long offset) { return offset - offset % ::sysconf(_SC_PAGESIZE); }

  const File& file_;
  Range part_;
  std::byte* map_ = nullptr;
};

/// Some states of one block, over the points of a box: rows that are adjacent in memory and `pitch` apart in the file.
struct StatesPiece {
  long block;
  Range states;
  std::span<double> values;
  long offset, row_bytes, pitch;

  Range in_file() const { return {offset, offset + (states.size() - 1) * pitch + row_bytes}; }
  long offset_of(long row, Range chunk) const { return offset + row * pitch + chunk.begin; }
  std::span<double> values_of(long row, Range chunk) const {
    return values.subspan((row * row_bytes + chunk.begin) / sizeof(double), chunk.size() / sizeof(double));
  }
};

long value_bytes(const StatesShape& shape) { return (shape.is_complex ? 2 : 1) * sizeof(double); }

long box_volume(const StatesBox& box) {
  if (box.blocks.empty() || box.states.empty() || box.points.empty()) return 0;
  return box.blocks.size() * box.states.size() * box.points.size();
}

void for_pieces(const StatesShape& shape, long states_offset, const StatesBox& box, std::span<double> staging,
                const std::function<void(const StatesPiece&)>& task) {
  if (box_volume(box) == 0) return;
  const auto within = [](Range range, long size) { return range.begin >= 0 && range.end <= size; };
  if (!within(box.blocks, shape.blocks) || !within(box.states, shape.states) || !within(box.points, shape.points)) {
    throw std::logic_error("the box reaches beyond the states of the checkpoint");
  }
  const long row_bytes = box.points.size() * value_bytes(shape), pitch = shape.points * value_bytes(shape);
  const std::size_t row = row_bytes / sizeof(double);
  std::vector<double> own(staging.size() < row ? row : 0);
  if (!own.empty()) staging = own;
  const long rows = static_cast<long>(staging.size() / row);
  for (long block = box.blocks.begin; block < box.blocks.end; ++block) {
    for (long first = box.states.begin; first < box.states.end; first += rows) {
      const Range states{first, std::min(first + rows, box.states.end)};
      const long offset = (block * shape.states + first) * pitch + box.points.begin * value_bytes(shape);
      task({block, states, staging.first(states.size() * row), states_offset + offset, row_bytes, pitch});
    }
  }
}

/// Gives the piece's term in the CRC of a file of `size` bytes.
std::uint32_t write_piece(const File& file, long size, const StatesPiece& piece) {
  const SharedWriter writer(file, piece.in_file());
  return for_chunks(piece.states.size(), piece.row_bytes, [&](long row, Range chunk) {
    const std::span<const double> values = piece.values_of(row, chunk);
    const long offset = piece.offset_of(row, chunk);
    require_finite(values, "the states of a checkpoint");
    writer.write(offset, std::as_bytes(values));
    return crc_term(std::as_bytes(values), size - offset - chunk.size());
  });
}

/// What all ranks need to know of the file that the first has laid out.
struct DraftExtent {
  Range states;
  long size = 0;
};

DraftExtent start_draft(const std::filesystem::path& path, const CheckpointContents& contents) {
  for (const auto& [name, values] : contents.arrays) require_finite(values, "the checkpoint's " + name);
  remove_file(path);  // ranks that outlive a killed job must not share the new file
  File(path, File::Mode::create).close();
  const StatesShape& shape = contents.shape;
  const long offset = write_checkpoint_layout(path, contents);
  return {{offset, offset + shape.blocks * shape.states * shape.points * value_bytes(shape)},
          File(path, File::Mode::read).size()};
}

/// Adds the checksum, and makes the draft the newest checkpoint. At every moment a whole one has one of the two names.
void publish_draft(const std::filesystem::path& folder, const DraftExtent& extent, std::uint32_t states_crc) {
  File file(folder / draft_name, File::Mode::update);
  const std::uint32_t crc = crc_of_part(file, {0, extent.states.begin}, extent.size) ^ states_crc ^
                            crc_of_part(file, {extent.states.end, extent.size}, extent.size);
  file.write(extent.size, checksum_trailer(crc));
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
  if (ranks.sum(box_volume(box)) != shape.blocks * shape.states * shape.points) {
    throw std::logic_error("the ranks' boxes do not cover the states of the checkpoint exactly once");
  }
  const Draft draft(folder / draft_name);
  const DraftExtent extent =
      ranks.broadcast_value(ranks.is_root() ? start_draft(draft.path(), contents) : DraftExtent{});

  std::uint32_t crc = 0;
  if (box_volume(box) > 0) {
    File file(draft.path(), File::Mode::update);
    for_pieces(shape, extent.states.begin, box, staging, [&](const StatesPiece& piece) {
      fill(piece.block, piece.states, piece.values);
      crc ^= write_piece(file, extent.size, piece);
    });
    file.sync();
    file.close();
  }
  crc = crc_of_ranks(ranks, crc);
  if (ranks.is_root()) publish_draft(folder, extent, crc);
  ranks.barrier();
}

void remove_checkpoints(const std::filesystem::path& folder, const Communicator& ranks) {
  if (ranks.is_root()) {
    for (const char* name : {draft_name, previous_name, newest_name}) remove_file(folder / name);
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
  for_pieces(shape(), states_offset_, box, staging, [&](const StatesPiece& piece) {
    for_chunks(piece.states.size(), piece.row_bytes, [&](long row, Range chunk) {
      file_->read(piece.offset_of(row, chunk), std::as_writable_bytes(piece.values_of(row, chunk)));
      return 0U;
    });
    take(piece.block, piece.states, piece.values);
  });
}

}  // namespace cuttle
