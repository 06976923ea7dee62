// How a user's function travels to the executors, which run the same binary at other addresses.
#pragma once

#include <array>
#include <bit>
#include <functional>
#include <memory>

#include "executor/blocks/shared_value.h"
#include "executor/kernel.h"

namespace minispark {
namespace internal {

template <class F, class... Args>
class Bound {
 public:
  Bound(F function, std::string arguments)
      : function_(function),
        arguments_(std::make_shared<Shared<std::tuple<Args...>>>(std::move(arguments))) {}

  template <class... Rest>
  auto operator()(Rest&&... rest) -> std::invoke_result_t<F&, const Args&..., Rest...> {
    return std::apply(
        [&](const Args&... bound) -> decltype(auto) {
          return std::invoke(function_, bound..., std::forward<Rest>(rest)...);
        },
        arguments_->value());
  }

  const F& function() const { return function_; }
  const auto& arguments() const { return arguments_; }

 private:
  F function_;
  std::shared_ptr<const Shared<std::tuple<Args...>>> arguments_;
};

// A user's function in the shape that a kernel wants: `Adapter::Call(function, arguments...)`.
template <class Adapter, class F>
struct Adapted {
  template <class... Args>
  auto operator()(Args&&... args)
      -> decltype(Adapter::Call(std::declval<F&>(), std::forward<Args>(args)...)) {
    return Adapter::Call(function, std::forward<Args>(args)...);
  }

  F function;
};

template <class F>
concept FunctionPointer = std::is_function_v<std::remove_pointer_t<F>>;

// A constant expression may not make a pointer, a reference or a union out of bytes.
template <class F>
concept PlainBytes = std::is_trivially_copyable_v<F> && requires {
  typename std::bool_constant<(std::bit_cast<F>(std::array<unsigned char, sizeof(F)>{}), true)>;
};

// As the module's name and an offset.
void WriteCodeAddress(ByteWriter& out, const void* address);
void* ReadCodeAddress(ByteReader& in);

// Throws if an aligned word of the bytes is an address in this process. GCC lets pointers inside
// arrays through `PlainBytes`.
void RefuseAddresses(std::string_view bytes);

template <class F>
void WriteFunction(ByteWriter& out, F function) {
  if constexpr (kIsInstance<F, Bound>) {
    WriteFunction(out, function.function());
    out.PutText(Serialize(function.arguments()->value()));
  } else if constexpr (kIsInstance<F, Adapted>) {
    WriteFunction(out, function.function);
  } else if constexpr (FunctionPointer<F>) {
    WriteCodeAddress(out, reinterpret_cast<const void*>(function));
  } else if constexpr (std::is_member_object_pointer_v<F>) {
    out.Put(function);
  } else {
    static_assert(PlainBytes<F>,
                  "This function runs in other processes, so it may capture only plain values, by "
                  "copy: no reference, pointer, this, std::string, std::string_view, container, "
                  "pair or optional. Pass such a value with minispark::Bind(function, value), or "
                  "share it with sc.Broadcast(value).");
#if __has_builtin(__builtin_clear_padding)
    if constexpr (PlainBytes<F> && alignof(F) >= alignof(void*)) {
      __builtin_clear_padding(&function);
      RefuseAddresses({reinterpret_cast<const char*>(&function), sizeof function});
    }
#endif
    if constexpr (!std::is_empty_v<F>) out.Put(function);
  }
}

template <class F>
F ReadFunction(ByteReader& in) {
  if constexpr (kIsInstance<F, Bound>) {
    auto function = ReadFunction<std::decay_t<decltype(std::declval<F>().function())>>(in);
    return F(function, std::string(in.GetText()));
  } else if constexpr (kIsInstance<F, Adapted>) {
    return F{ReadFunction<decltype(F::function)>(in)};
  } else if constexpr (FunctionPointer<F>) {
    return reinterpret_cast<F>(ReadCodeAddress(in));
  } else if constexpr (std::is_trivially_copyable_v<F>) {
    using Bytes = std::array<char, sizeof(F)>;
    return std::bit_cast<F>(std::is_empty_v<F> ? Bytes{} : in.Get<Bytes>());
  } else {
    // `WriteFunction` has already explained why F will not do.
    __builtin_unreachable();
  }
}

// A function as a kernel holds it.
template <class F>
class Shipped {
 public:
  explicit Shipped(KernelArgs& args) : function_(ReadFunction<F>(args.payload)) {}

  // Each partition gets a fresh copy, so a mutable lambda's state is its own.
  F For(TaskContext& task) const {
    PinArguments(task, function_);
    return function_;
  }

 private:
  template <class G>
  static void PinArguments(TaskContext& task, const G& function) {
    if constexpr (kIsInstance<G, Bound>) {
      task.Pin(function.arguments());
      PinArguments(task, function.function());
    } else if constexpr (kIsInstance<G, Adapted>) {
      PinArguments(task, function.function);
    }
  }

  F function_;
};

template <class T>
using BoundType = std::conditional_t<std::is_convertible_v<const T&, const char*>, std::string, T>;

}  // namespace internal

// A function that calls `function(arguments..., its own arguments...)`. The arguments are
// serialized, so unlike captures they may be strings, containers and the like.
template <class F, class... Args>
auto Bind(F function, const Args&... arguments) {
  return internal::Bound<F, internal::BoundType<Args>...>(
      function, internal::Serialize(static_cast<const internal::BoundType<Args>&>(arguments)...));
}

}  // namespace minispark
