#include "io/checkpoint_layout.hpp"

#include <fmt/core.h>
#include <hdf5.h>

#include <array>
#include <cerrno>
#include <string>
#include <utility>
#include <vector>

#include "cuttle/error.hpp"
#include "io/file.hpp"

namespace cuttle {
namespace {

constexpr int checkpoint_version = 1;

struct Hdf5Failure {
  int error_number = errno;
};

template <class T>
T hdf5_checked(T status) {
  if (status < 0) throw Hdf5Failure{};
  return status;
}

/// Owns an HDF5 identifier of any kind.
class Hdf5Id {
 public:
  Hdf5Id(hid_t id) : id_(hdf5_checked(id)) {}
  Hdf5Id(Hdf5Id&& other) noexcept : id_(other.release()) {}
  ~Hdf5Id() {
    if (id_ >= 0) H5Idec_ref(id_);
  }
  operator hid_t() const { return id_; }
  hid_t release() { return std::exchange(id_, -1); }

 private:
  hid_t id_;
};

/// The first HDF5 call of any operation.
Hdf5Id hdf5_access() {
  H5dont_atexit();  // its handler crashes on a file that failed to close
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  Hdf5Id access = H5Pcreate(H5P_FILE_ACCESS);
  hdf5_checked(H5Pset_file_locking(access, false, true));  // many parallel file systems have no locks
  hdf5_checked(H5Pset_alignment(access, 1 << 16, 1 << 12));
  errno = 0;
  return access;
}

Hdf5Id hdf5_string_type(std::size_t length) {
  Hdf5Id type = H5Tcopy(H5T_C_S1);
  hdf5_checked(H5Tset_size(type, length + 1));
  hdf5_checked(H5Tset_cset(type, H5T_CSET_UTF8));
  return type;
}

/// A complex number is laid out as h5py expects it.
Hdf5Id hdf5_value_type(bool is_complex) {
  if (!is_complex) return H5Tcopy(H5T_NATIVE_DOUBLE);
  Hdf5Id type = H5Tcreate(H5T_COMPOUND, 2 * sizeof(double));
  hdf5_checked(H5Tinsert(type, "r", 0, H5T_NATIVE_DOUBLE));
  hdf5_checked(H5Tinsert(type, "i", sizeof(double), H5T_NATIVE_DOUBLE));
  return type;
}

void write_dataset(hid_t group, const std::string& name, hid_t type, hid_t space, const void* data) {
  Hdf5Id dataset = H5Dcreate2(group, name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
  if (data != nullptr) hdf5_checked(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, data));
  hdf5_checked(H5Dclose(dataset.release()));  // small datasets reach the file only now
}

void write_small_contents(hid_t file, const CheckpointContents& contents) {
  const Hdf5Id scalar = H5Screate(H5S_SCALAR);
  const Hdf5Id version = H5Acreate2(file, "format_version", H5T_STD_I32LE, scalar, H5P_DEFAULT, H5P_DEFAULT);
  hdf5_checked(H5Awrite(version, H5T_NATIVE_INT, &checkpoint_version));

  const Hdf5Id identity = H5Gcreate2(file, "identity", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
  for (const auto& [name, text] : contents.identity) {
    write_dataset(identity, name, hdf5_string_type(text.size()), scalar, text.c_str());
  }
  const Hdf5Id arrays = H5Gcreate2(file, "arrays", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
  for (const auto& [name, values] : contents.arrays) {
    const hsize_t size = values.size();
    write_dataset(arrays, name, H5T_NATIVE_DOUBLE, Hdf5Id(H5Screate_simple(1, &size, nullptr)), values.data());
  }
}

long reserve_states(hid_t file, const StatesShape& shape) {
  const std::array<hsize_t, 3> extent{static_cast<hsize_t>(shape.blocks), static_cast<hsize_t>(shape.states),
                                      static_cast<hsize_t>(shape.points)};
  if (extent[0] * extent[1] * extent[2] == 0) return 0;
  const Hdf5Id creation = H5Pcreate(H5P_DATASET_CREATE);
  hdf5_checked(H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY));
  hdf5_checked(H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER));
  const Hdf5Id states =
      H5Dcreate2(file, "states", hdf5_value_type(shape.is_complex), Hdf5Id(H5Screate_simple(3, extent.data(), nullptr)),
                 H5P_DEFAULT, creation, H5P_DEFAULT);
  return hdf5_checked(static_cast<long>(H5Dget_offset(states)));
}

std::vector<std::string> hdf5_members(hid_t group) {
  std::vector<std::string> names;
  const auto collect = [](hid_t, const char* name, const H5L_info_t*, void* list) {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return herr_t{0};
  };
  hdf5_checked(H5Literate(group, H5_INDEX_NAME, H5_ITER_INC, nullptr, collect, &names));
  return names;
}

void read_small_contents(hid_t file, CheckpointContents& contents) {
  const Hdf5Id identity = H5Gopen2(file, "identity", H5P_DEFAULT);
  for (const std::string& name : hdf5_members(identity)) {
    const Hdf5Id dataset = H5Dopen2(identity, name.c_str(), H5P_DEFAULT);
    std::vector<char> text(H5Dget_storage_size(dataset) + 1);
    hdf5_checked(H5Dread(dataset, hdf5_string_type(text.size() - 1), H5S_ALL, H5S_ALL, H5P_DEFAULT, text.data()));
    contents.identity.emplace_back(name, text.data());
  }
  const Hdf5Id arrays = H5Gopen2(file, "arrays", H5P_DEFAULT);
  for (const std::string& name : hdf5_members(arrays)) {
    const Hdf5Id dataset = H5Dopen2(arrays, name.c_str(), H5P_DEFAULT);
    std::vector<double>& values = contents.arrays[name];
    values.resize(hdf5_checked(H5Sget_simple_extent_npoints(Hdf5Id(H5Dget_space(dataset)))));
    if (values.empty()) continue;
    hdf5_checked(H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
  }
}

long locate_states(hid_t file, StatesShape& shape) {
  if (hdf5_checked(H5Lexists(file, "states", H5P_DEFAULT)) == 0) return 0;
  const Hdf5Id states = H5Dopen2(file, "states", H5P_DEFAULT);
  const Hdf5Id type = H5Dget_type(states);
  const bool is_complex = H5Tget_class(type) == H5T_COMPOUND;
  std::array<hsize_t, H5S_MAX_RANK> extent{};
  const int rank = H5Sget_simple_extent_dims(Hdf5Id(H5Dget_space(states)), extent.data(), nullptr);
  if (rank != 3 || H5Tequal(type, hdf5_value_type(is_complex)) <= 0) throw Hdf5Failure{};
  shape = {static_cast<long>(extent[0]), static_cast<long>(extent[1]), static_cast<long>(extent[2]), is_complex};
  return hdf5_checked(static_cast<long>(H5Dget_offset(states)));
}

}  // namespace

long write_checkpoint_layout(const std::filesystem::path& path, const CheckpointContents& contents) {
  try {
    const Hdf5Id access = hdf5_access();
    Hdf5Id file = H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access);
    write_small_contents(file, contents);
    const long offset = reserve_states(file, contents.shape);
    hdf5_checked(H5Fclose(file.release()));
    return offset;
  } catch (const Hdf5Failure& failure) {
    fail_on_file("write", path, failure.error_number != 0 ? failure.error_number : EIO);
  }
}

long read_checkpoint_layout(const std::filesystem::path& path, CheckpointContents& contents) {
  try {
    const Hdf5Id access = hdf5_access();
    const Hdf5Id file = H5Fopen(path.c_str(), H5F_ACC_RDONLY, access);
    int version = 0;
    hdf5_checked(H5Aread(Hdf5Id(H5Aopen(file, "format_version", H5P_DEFAULT)), H5T_NATIVE_INT, &version));
    if (version != checkpoint_version) {
      throw InputError(fmt::format("{} has format {}, but this cuttle reads format {}. Use a newer cuttle.",
                                   path.string(), version, checkpoint_version));
    }
    read_small_contents(file, contents);
    return locate_states(file, contents.shape);
  } catch (const Hdf5Failure&) {
    throw ResourceError(fmt::format("cannot read {}: it is not laid out as a checkpoint of cuttle.", path.string()));
  }
}

}  // namespace cuttle
