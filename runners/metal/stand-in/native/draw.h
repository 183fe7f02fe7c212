// One draw, as a render encoder records it.
#pragma once
#include "arguments.h"
#include "pass.h"

struct Viewport {
  double x, y, width, height, near, far;
};
struct Scissor {
  NSUInteger x, y, width, height;
};

enum PrimitiveType : NSUInteger { Points, Lines, LineStrip, Triangles, TriangleStrip };
enum CullMode : NSUInteger { CullNone, CullFront, CullBack };

struct RenderState {
  Pass pass;
  Ref<RenderPipeline> pipeline;
  Bindings objectBindings, meshBindings, vertexBindings, fragmentBindings;
  Bindings::BufferBinding factors;
  DepthStencil depthStencil;
  Viewport viewport{};
  Scissor scissor{};
  // Each of the last three is 0 or 1, as its enumeration is.
  NSUInteger cullMode = CullNone, counterClockwise = 0, wireframe = 0, clampsDepth = 0;
  float depthBias = 0, slopeScale = 0, biasClamp = 0;
  Value blendColor{};
  uint32_t frontReference = 0, backReference = 0;
};

struct Draw : RenderState {
  // `vertexTables` are those of the function that writes the position.
  Tables objectTables, vertexTables, fragmentTables;
};

struct DrawCall {
  NSUInteger type, first, count, instances, baseInstance;
  Ref<Buffer> indices;
  NSUInteger indexBytes = 0, indexOffset = 0;
  int64_t baseVertex = 0;
};

struct PatchCall {
  NSUInteger first, count, instances, baseInstance;
};

struct MeshCall {
  Size threadgroups, objectThreads, meshThreads;
};

// Each shades its vertices, assembles primitives and rasterizes them.
void runDraw(const Draw& draw, const DrawCall& call);
void runDraw(const Draw& draw, const PatchCall& call);
void runDraw(const Draw& draw, const MeshCall& call);
