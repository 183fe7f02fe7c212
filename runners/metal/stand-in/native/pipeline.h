// Render pipelines and depth-stencil states, and their descriptors.
#pragma once
#include "attributes.h"

constexpr unsigned MAX_COLORS = 8;

struct ColorState {
  NSUInteger format = 0, writeMask = 15;
  bool blending = false;
  NSUInteger rgbOperation = 0, rgbSource = 1, rgbDestination = 0, alphaOperation = 0, alphaSource = 1,
             alphaDestination = 0;
};

struct ColorDescriptor : Object, ColorState {};
using ColorArray = DescriptorArray<ColorDescriptor, MAX_COLORS>;

// MTLTessellationPartitionMode.
enum Partition : NSUInteger { Pow2, Integer, FractionalOdd, FractionalEven };

struct Tessellation {
  // The last two are 0 or 1, as their enumerations are.
  NSUInteger partition = Pow2, maxFactor = 16, factorsPerPatch = 0, counterClockwise = 0;
};

struct PipelineState : Tessellation {
  // `vertex` is the function that writes the position: a vertex, post-tessellation or mesh function.
  Ref<Function> object, vertex, fragment;
  NSUInteger depthFormat = 0, stencilFormat = 0, samples = 1;
  bool rasterizes = true;
};

struct PipelineDescriptor : Object, PipelineState {
  Ref<ColorArray> colors = Ref<ColorArray>::fresh();
};

struct RenderPipelineDescriptor : PipelineDescriptor {
  Ref<VertexDescriptor> vertexDescriptor;
};

struct MeshPipelineDescriptor : PipelineDescriptor {};

struct RenderPipeline : Object, PipelineState {
  StageInput input;
  ColorState colors[MAX_COLORS];
  // For each varying among the fragment inputs, the vertex output that feeds it.
  std::vector<int> links;
};

constexpr NSUInteger ALWAYS = 7;

struct StencilState {
  NSUInteger compare = ALWAYS, stencilFailure = 0, depthFailure = 0, pass = 0;
  uint32_t readMask = ~0u, writeMask = ~0u;
};

struct DepthStencil {
  NSUInteger compare = ALWAYS;
  bool writes = false, usesStencil = false;
  StencilState front, back;
};

struct StencilDescriptor : Object, StencilState {};
struct DepthStencilDescriptor : Object, DepthStencil {};
struct DepthStencilState : Object, DepthStencil {};

// The port of that role, or -1.
int findPort(List<Port> ports, Role role, unsigned index = 0, unsigned source = 0);

RenderPipeline* newRenderPipeline(const RenderPipelineDescriptor& descriptor, Error** error);
RenderPipeline* newMeshPipeline(const MeshPipelineDescriptor& descriptor, Error** error);
