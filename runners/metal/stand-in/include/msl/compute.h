// Barriers and atomics. Threads take turns and change only at a barrier, so a plain access is already atomic.
#pragma once

struct MTLQuadTessellationFactorsHalf {
  half edgeTessellationFactor[4];
  half insideTessellationFactor[2];
};

struct MTLTriangleTessellationFactorsHalf {
  half edgeTessellationFactor[3];
  half insideTessellationFactor;
};

namespace metal {

enum class mem_flags {
  mem_none = 0,
  mem_device = 1,
  mem_threadgroup = 2,
  mem_texture = 4,
  mem_threadgroup_imageblock = 8,
  mem_object_data = 16
};
constexpr mem_flags operator|(mem_flags a, mem_flags b) { return mem_flags(int(a) | int(b)); }

inline void threadgroup_barrier(mem_flags) { __msl::services->barrier(); }

enum memory_order { memory_order_relaxed, memory_order_seq_cst = 5 };
enum thread_scope { thread_scope_thread, thread_scope_threadgroup, thread_scope_device, thread_scope_simdgroup };

inline void atomic_thread_fence(mem_flags, memory_order, thread_scope = thread_scope_device) {}

template <class T> struct atomic {
  using value_type = T;
  T __value;
};
typedef atomic<int> atomic_int;
typedef atomic<uint> atomic_uint;
typedef atomic<bool> atomic_bool;
typedef atomic<ulong> atomic_ulong;
typedef atomic<float> atomic_float;

template <class T> T atomic_load_explicit(const volatile atomic<T>* object, memory_order) { return object->__value; }

#define MSL_ATOMIC(Result, name, expression)                                                                          \
  template <class T>                                                                                                  \
  Result atomic_##name##_explicit(volatile atomic<T>* object, typename atomic<T>::value_type operand, memory_order) { \
    const T old = object->__value;                                                                                    \
    object->__value = expression;                                                                                     \
    return Result(old);                                                                                               \
  }
MSL_ATOMIC(void, store, operand)
MSL_ATOMIC(T, exchange, operand)
MSL_ATOMIC(T, fetch_add, old + operand)
MSL_ATOMIC(T, fetch_sub, old - operand)
MSL_ATOMIC(T, fetch_and, old& operand)
MSL_ATOMIC(T, fetch_or, old | operand)
MSL_ATOMIC(T, fetch_xor, old ^ operand)
MSL_ATOMIC(T, fetch_min, min(old, operand))
MSL_ATOMIC(T, fetch_max, max(old, operand))
MSL_ATOMIC(void, min, min(old, operand))
MSL_ATOMIC(void, max, max(old, operand))
#undef MSL_ATOMIC

template <class T>
bool atomic_compare_exchange_weak_explicit(volatile atomic<T>* object, T* expected,
                                           typename atomic<T>::value_type desired, memory_order, memory_order) {
  const bool equal = object->__value == *expected;
  if (equal)
    object->__value = desired;
  else
    *expected = object->__value;
  return equal;
}

}  // namespace metal
