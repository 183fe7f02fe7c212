// What a compiled shader and the stand-in's library know of each other. Shaders see no system header, so nor does this.
#pragma once

namespace __msl {

union Word {
  float f;
  int i;
  unsigned u;
};

// A scalar or vector on its way in or out of a shader, each component widened to 32 bits.
struct Value {
  Word words[4];
};

enum class Kind { Float, Int, Uint };

struct Shape {
  const char* scalar;
  Kind kind;
  int width;
};

// Past the first three, these are the names of MSL's attributes.
enum class Role {
  attribute,
  varying,
  color,
  vertex_id,
  instance_id,
  base_vertex,
  base_instance,
  position,
  point_size,
  clip_distance,
  front_facing,
  point_coord,
  primitive_id,
  sample_id,
  sample_mask,
  depth,
  stencil,
  thread_position_in_grid,
  thread_position_in_threadgroup,
  thread_index_in_threadgroup,
  threadgroup_position_in_grid,
  threads_per_grid,
  threads_per_threadgroup,
  dispatch_threads_per_threadgroup,
  threadgroups_per_grid,
  grid_origin,
  grid_size,
  patch_id,
  position_in_patch,
  primitive_culled,
};

enum class Interpolation { perspective, linear, flat };
enum class Sampling { center, centroid, sample, offset };

// One input or output of an entry point.
struct Port {
  Role role;
  // What it links by: `user(locn0)`, or else the member's name.
  const char* name;
  Shape shape;
  // The n of attribute(n) or color(n), and the i of index(i).
  unsigned index, source;
  Interpolation interpolation;
  Sampling sampling;
  // False where a function constant has taken it away.
  bool present;
  // An output in a mesh's primitive type.
  bool perPrimitive;
};

// MTLTextureType.
enum TextureType {
  Type1D,
  Type1DArray,
  Type2D,
  Type2DArray,
  Type2DMultisample,
  TypeCube,
  TypeCubeArray,
  Type3D,
  Type2DMultisampleArray,
  TypeTextureBuffer
};

// `constant` is plain data in an argument buffer.
enum class Table { buffer, texture, sampler, threadgroup, constant };

struct Demand {
  Table table;
  // More than one for an array of textures or samplers.
  unsigned count;
  bool reads, writes;
  // Of one element of a buffer.
  unsigned long size;
  TextureType type;
  Kind kind;
  bool depth;
};

template <class T> struct List {
  const T* items;
  unsigned count;
  const T* begin() const { return items; }
  const T* end() const { return items + count; }
  const T& operator[](unsigned index) const { return items[index]; }
};

// Of an argument buffer.
struct Member {
  const char* name;
  unsigned id;
  Demand demand;
  // Where its first element lies in the buffer, and the size of each.
  const void* (*locate)(void* buffer);
  unsigned long stride;
  bool active;
};

struct Argument {
  const char* name;
  unsigned index;
  Demand demand;
  // False where the function does not use it, and nothing need be bound.
  bool active;
  // Empty unless it is an argument buffer.
  List<Member> members;
};

// Each member holds the value of the matching MTLSamplerDescriptor property.
struct Sampler {
  unsigned long minFilter = 0, magFilter = 0, mipFilter = 0, sAddress = 0, tAddress = 0, rAddress = 0, border = 0,
                compare = 0;
  float lodMin = 0, lodMax = 3.40282347e38f;
  bool normalized = true;
};

struct TextureExtent {
  unsigned long type = Type2D, width = 1, height = 1, depth = 1, arrayLength = 1, levels = 1, samples = 1;
};

struct Lookup {
  enum Mode { Sample, Gather, ClampedLod, UnclampedLod } mode = Sample;
  enum Lod { Implicit, Level, Gradient } lod = Implicit;
  float coordinate[3] = {}, dx[3] = {}, dy[3] = {};
  // The level, or the bias of an implicit one.
  float level = 0, minLod = 0, reference = 0;
  bool compares = false;
  unsigned layer = 0, component = 0;
  int offset[3] = {};
  // Where in the shader it is called from.
  const void* site = nullptr;
};

struct TexelAddress {
  // `z` counts depth, or slices: six to a cube.
  unsigned x, y, z, level, sample;
};

constexpr unsigned MAX_BUFFERS = 31, MAX_TEXTURES = 128, MAX_SAMPLERS = 16;

struct Tables {
  void* buffers[MAX_BUFFERS];
  void* threadgroups[MAX_BUFFERS];
  const TextureExtent* textures[MAX_TEXTURES];
  Sampler samplers[MAX_SAMPLERS];
};

// One invocation. Inputs and outputs are in the order of the entry point's ports.
struct Call {
  const Tables* tables;
  const Value* inputs;
  Value* outputs;
  void* payload;
};

// MTLFunctionType.
enum class FunctionType : unsigned long { vertex = 1, fragment, kernel, mesh = 7, object };

// MTLPatchType.
enum class PatchType : unsigned long { none, triangle, quad };

// What `[[patch]]` says. The count is -1 where it gives none.
struct Patch {
  PatchType type;
  long controlPoints;
};

// What a `mesh<...>` type says.
struct MeshShape {
  unsigned maxVertices, maxPrimitives, corners;
};

struct Payload {
  unsigned long size;
  // The function uses it.
  bool active;
};

struct Entry {
  const char* name;
  FunctionType type;
  List<Port> inputs, outputs;
  List<Argument> arguments;
  // It may take derivatives, so its fragments run in quads.
  bool derivatives;
  bool earlyTests;
  void (*run)(const Call&);
  Patch patch;
  MeshShape mesh;
  Payload payload;
};

// What the library does for a running shader.
struct Services {
  Value (*lookUp)(const TextureExtent*, const Sampler&, const Lookup&);
  Value (*read)(const TextureExtent*, TexelAddress);
  void (*write)(const TextureExtent*, TexelAddress, const Value&);
  // Along x for axis 0, along y for 1.
  Value (*derivative)(const Value&, int axis, const void* site);
  // `at` holds the sample's index or the offset.
  Value (*interpolate)(unsigned input, Sampling, const Value& at);
  unsigned (*sampleCount)();
  Value (*samplePosition)(unsigned sample);
  bool (*isHelper)();
  void (*discard)();
  void (*barrier)();
  // Where the ports of that vertex or primitive of the mesh go.
  Value* (*meshOutputs)(unsigned index, bool perPrimitive);
  void (*setMeshIndex)(unsigned position, unsigned vertex);
  void (*setPrimitiveCount)(unsigned count);
  void (*setMeshGrid)(const Value& threadgroups);
};

// What a compiled shader exports, as `interstage_module`.
struct Module {
  List<const Entry*> entries;
  const Services** services;
  // Its `threadgroup` variables.
  char *sharedBegin, *sharedEnd;
};

}  // namespace __msl
