// What object and mesh functions take.
#pragma once

namespace __msl {

// A mesh with no primitive type has a `set_primitive` that nothing can call.
struct NoPrimitive;
template <class P> using PrimitiveOf = conditional_t<__is_same(P, void), NoPrimitive, P>;

}  // namespace __msl

namespace metal {

enum class topology { point = 1, line, triangle };

struct mesh_grid_properties {
  void set_threadgroups_per_grid(uint3 threadgroups) const {
    __msl::services->setMeshGrid(__msl::toValue(threadgroups));
  }
};

template <class V, class P, unsigned NV, unsigned NP, topology T> struct mesh {
  static_assert(NV <= 256 && NP <= 512, "a mesh has at most 256 vertices and 512 primitives");
  using __Vertex = V;
  using __Primitive = __msl::PrimitiveOf<P>;
  static constexpr __msl::MeshShape __shape{NV, NP, unsigned(T)};
  // The entry point's caller knows the ports.
  void (*__copyVertex)(const __Vertex&, __msl::Value*);
  void (*__copyPrimitive)(const __Primitive&, __msl::Value*);

  void set_vertex(uint index, __Vertex value) const { __copyVertex(value, __msl::services->meshOutputs(index, false)); }
  void set_primitive(uint index, const __Primitive& value) const {
    __copyPrimitive(value, __msl::services->meshOutputs(index, true));
  }
  void set_primitive_count(uint count) const { __msl::services->setPrimitiveCount(count); }
  void set_index(uint position, uchar vertex) const { __msl::services->setMeshIndex(position, vertex); }
  void set_indices(uint position, uchar2 vertices) const {
    MSL_EACH(2) set_index(position + i, vertices[i]);
  }
  void set_indices(uint position, uchar4 vertices) const {
    MSL_EACH(4) set_index(position + i, vertices[i]);
  }
};

}  // namespace metal
