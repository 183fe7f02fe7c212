// What the generated caller of an entry point is made of. Types come from the C++ compiler, not from our MSL reader.
#pragma once

// The linker bounds a section whose name is an identifier. Weak, for a shader that has no such variable.
#define __msl_shared __attribute__((section("threadgroup_memory"))) static
extern "C" __attribute__((weak, visibility("hidden"))) char __start_threadgroup_memory[], __stop_threadgroup_memory[];

namespace __msl {

template <int N, class Function> struct Parameter;
template <class R, class First, class... Rest> struct Parameter<0, R(First, Rest...)> {
  using Type = First;
};
template <int N, class R, class First, class... Rest>
struct Parameter<N, R(First, Rest...)> : Parameter<N - 1, R(Rest...)> {};

template <class Function> struct Returned;
template <class R, class... Parameters> struct Returned<R(Parameters...)> {
  using Type = R;
};

template <class T> constexpr Shape shapeOf{Traits<T>::name, kindOf<ScalarOf<T>>, widthOf<T>};
template <class T, class P> constexpr Shape shapeOf<metal::interpolant<T, P>> = shapeOf<T>;

template <class T> void receive(T& input, const Call& call, unsigned port) { input = fromValue<T>(call.inputs[port]); }
template <class T, class P> void receive(metal::interpolant<T, P>& input, const Call&, unsigned port) {
  input.__input = port;
}

// A pointer or reference parameter.
template <class P> struct Memory;
template <class T> struct Memory<T*> {
  using Target = Bare<T>;
  static constexpr unsigned long size = sizeof(conditional_t<__is_same(Bare<T>, void), char, T>);
  static constexpr bool writes = !__is_same(T, const T);
  static T* at(void* address) { return static_cast<T*>(address); }
};
template <class T> struct Memory<T&> : Memory<T*> {
  static T& at(void* address) { return *static_cast<T*>(address); }
};
template <class P> constexpr Demand memoryDemand(Table table) {
  return {table, 1, true, Memory<P>::writes, Memory<P>::size};
}

constexpr Demand repeated(Demand demand, unsigned count) {
  demand.count = count;
  return demand;
}

// A texture, a sampler or an array of either.
template <class T> struct Handle {
  static constexpr Demand demand = T::__demand;
  static void fetch(T& texture, const Tables& tables, unsigned index) {
    texture.__texture = tables.textures[index % MAX_TEXTURES];
  }
};
template <> struct Handle<metal::sampler> {
  static constexpr Demand demand{Table::sampler, 1};
  static void fetch(metal::sampler& sampler, const Tables& tables, unsigned index) {
    sampler.__state = tables.samplers[index % MAX_SAMPLERS];
  }
};
template <class T, size_t N> struct Handle<metal::array<T, N>> {
  static constexpr Demand demand = repeated(Handle<T>::demand, N);
  static void fetch(metal::array<T, N>& array, const Tables& tables, unsigned index) {
    MSL_EACH(int(N)) Handle<T>::fetch(array[i], tables, index + i);
  }
};

// A pointer in an argument buffer.
template <class T> struct Handle<T*> {
  static constexpr Demand demand = memoryDemand<T*>(Table::buffer);
};

}  // namespace __msl
