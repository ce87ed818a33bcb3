#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

namespace cuttle::accel {

class Context;
class Device;

namespace detail {

/// A place in the memory of a back end.
struct Address {
  void* base = nullptr;           ///< A host pointer, a CUDA pointer or a cl_mem.
  std::size_t offset = 0;         ///< In bytes.
  const Device* owner = nullptr;  ///< Null for host memory.
};

[[noreturn]] void fail_range(std::size_t offset, std::size_t count, std::size_t size);
[[noreturn]] void fail_usage(const char* cause);

/// A block from one of a context's pools.
class Allocation {
 public:
  Allocation() = default;
  Allocation(Context& context, bool pinned, std::size_t count, std::size_t element_bytes, std::string_view name);
  Allocation(Allocation&& other) noexcept { swap(other); }
  Allocation& operator=(Allocation&& other) noexcept {
    Allocation(std::move(other)).swap(*this);
    return *this;
  }
  ~Allocation();

  Address address() const { return address_; }
  std::size_t count() const { return count_; }

 private:
  void swap(Allocation& other) noexcept;

  std::shared_ptr<Device> device_;
  Address address_;
  std::size_t count_ = 0, capacity_ = 0;
  bool pinned_ = false;
};

}  // namespace detail

/// Consecutive elements in a context's memory. It owns nothing and is cheap to copy. A default View is empty, and
/// reaches a kernel as a null pointer.
template <class T>
class View {
 public:
  using element_type = T;

  View() = default;
  View(detail::Address address, std::size_t size) : address_(address), size_(size) {}
  template <class U>
  View(const View<U>& other) requires(std::is_same_v<const U, T> && !std::is_const_v<U>)
      : address_(other.address()), size_(other.size()) {}

  std::size_t size() const { return size_; }
  std::size_t size_bytes() const { return size_ * sizeof(T); }
  bool empty() const { return size_ == 0; }
  View view() const { return *this; }

  /// Throws std::out_of_range if the part reaches outside this view.
  View sub(std::size_t offset, std::size_t count) const {
    if (offset > size_ || count > size_ - offset) detail::fail_range(offset, count, size_);
    return {{address_.base, address_.offset + offset * sizeof(T), address_.owner}, count};
  }
  View sub(std::size_t offset) const { return sub(offset, offset < size_ ? size_ - offset : 0); }

  /// The same bytes as another type, such as complex numbers as doubles. Constness is kept. The view must start
  /// and end on a whole number of U from the start of its buffer.
  template <class U>
  auto as() const {
    if (size_bytes() % sizeof(U) != 0 || address_.offset % sizeof(U) != 0) {
      detail::fail_usage("View::as: the view does not start and end on a whole element of the new type");
    }
    return View<std::conditional_t<std::is_const_v<T>, const U, U>>(address_, size_bytes() / sizeof(U));
  }

  /// Only on the host back end; throws std::invalid_argument on the others.
  T* host_data() const {
    if (address_.owner != nullptr) detail::fail_usage("View::host_data: the view is in a device's memory");
    return reinterpret_cast<T*>(static_cast<char*>(address_.base) + address_.offset);
  }

  detail::Address address() const { return address_; }

 private:
  detail::Address address_;
  std::size_t size_ = 0;
};

/// Ordinary memory as a View, for a context on the host back end.
template <class T, std::size_t N>
View<T> host_view(std::span<T, N> memory) {
  return {{const_cast<std::remove_const_t<T>*>(memory.data()), 0, nullptr}, memory.size()};
}

/// An array in a context's memory, with undefined contents at first. It comes from a pool, so temporaries are cheap,
/// and it may be destroyed while queued work still uses it.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  using element_type = T;

  Buffer() = default;
  /// If memory runs out, the ResourceError gives `name`, the bytes wanted and the bytes free.
  Buffer(Context& context, std::size_t size, std::string_view name = "buffer")
      : allocation_(context, false, size, sizeof(T), name) {}

  std::size_t size() const { return allocation_.count(); }
  std::size_t size_bytes() const { return size() * sizeof(T); }
  bool empty() const { return size() == 0; }

  View<T> view() { return {allocation_.address(), size()}; }
  View<const T> view() const { return {allocation_.address(), size()}; }
  operator View<T>() { return view(); }
  operator View<const T>() const { return view(); }

  View<T> sub(std::size_t offset, std::size_t count) { return view().sub(offset, count); }
  View<const T> sub(std::size_t offset, std::size_t count) const { return view().sub(offset, count); }
  View<T> sub(std::size_t offset) { return view().sub(offset); }
  View<const T> sub(std::size_t offset) const { return view().sub(offset); }
  template <class U>
  View<U> as() {
    return view().template as<U>();
  }
  template <class U>
  View<const U> as() const {
    return view().template as<U>();
  }
  T* host_data() { return view().host_data(); }
  const T* host_data() const { return view().host_data(); }

 private:
  detail::Allocation allocation_;
};

/// Page-locked host memory, for asynchronous and full-speed copies. Making one may wait for the device: keep it.
template <class T>
class PinnedBuffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  PinnedBuffer() = default;
  PinnedBuffer(Context& context, std::size_t size, std::string_view name = "pinned buffer")
      : allocation_(context, true, size, sizeof(T), name) {}

  std::size_t size() const { return allocation_.count(); }
  T* data() { return static_cast<T*>(allocation_.address().base); }
  const T* data() const { return static_cast<const T*>(allocation_.address().base); }
  std::span<T> span() { return {data(), size()}; }
  std::span<const T> span() const { return {data(), size()}; }

 private:
  detail::Allocation allocation_;
};

}  // namespace cuttle::accel
