// What only fragment and post-tessellation functions use.
#pragma once

namespace __msl {

template <class V> V derivative(const V& value, int axis, const void* site) {
  return fromValue<V>(services->derivative(toValue(value), axis, site));
}

}  // namespace __msl

namespace metal {

template <class V> __msl::Real<V> dfdx(V value) {
  return __msl::derivative<__msl::Real<V>>(value, 0, __builtin_return_address(0));
}
template <class V> __msl::Real<V> dfdy(V value) {
  return __msl::derivative<__msl::Real<V>>(value, 1, __builtin_return_address(0));
}
template <class V> __msl::Real<V> fwidth(V value) {
  const auto across = __msl::derivative<__msl::Real<V>>(value, 0, __builtin_return_address(0));
  return abs(across) + abs(__msl::derivative<__msl::Real<V>>(value, 1, __builtin_return_address(0)));
}

inline void discard_fragment() { __msl::services->discard(); }
inline bool simd_is_helper_thread() { return __msl::services->isHelper(); }
inline uint get_num_samples() { return __msl::services->sampleCount(); }
inline float2 get_sample_position(uint sample) {
  return __msl::fromValue<float2>(__msl::services->samplePosition(sample));
}

namespace interpolation {
struct perspective {};
struct no_perspective {};
}  // namespace interpolation

template <class T, class Perspective> struct interpolant {
  uint __input;

  T interpolate_at_center() const { return at(__msl::Sampling::center, {}); }
  T interpolate_at_centroid() const { return at(__msl::Sampling::centroid, {}); }
  T interpolate_at_sample(uint sample) const { return at(__msl::Sampling::sample, __msl::toValue(sample)); }
  T interpolate_at_offset(float2 offset) const { return at(__msl::Sampling::offset, __msl::toValue(offset)); }

 private:
  T at(__msl::Sampling sampling, const __msl::Value& place) const {
    return __msl::fromValue<T>(__msl::services->interpolate(__input, sampling, place));
  }
};

// A function that takes one compiles, and is never run.
template <class T> struct patch_control_point {
  const T* __points;
  size_t __count;

  size_t size() const { return __count; }
  const T& operator[](size_t index) const { return __points[index]; }
};

}  // namespace metal
