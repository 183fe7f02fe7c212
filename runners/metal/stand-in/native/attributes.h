// How a vertex function or a kernel gets its `[[stage_in]]` from buffers. Metal has a family of descriptors for each.
#pragma once
#include "arguments.h"

constexpr unsigned MAX_ATTRIBUTES = 31;

struct Attribute {
  NSUInteger format = 0, offset = 0, bufferIndex = 0;
};

// MTLVertexStepFunction and MTLStepFunction.
enum StepFunction : NSUInteger { StepConstant, PerVertex, PerInstance, GridX = 5, GridY, GridXIndexed };

struct BufferLayout {
  NSUInteger stride = 0, step = PerVertex, rate = 1;
};

struct StageInput {
  Attribute attributes[MAX_ATTRIBUTES];
  BufferLayout layouts[MAX_BUFFERS];

  // What validation asks of the descriptor alone.
  void check(FunctionType type) const;
  // Throws unless each attribute of the function is described, in a format that suits it.
  void link(const Entry& entry) const;
  void checkBound(const Entry& entry, const Bindings& bindings) const;
  // `instance` counts from `baseInstance`.
  Value fetch(const Bindings& bindings, const Port& port, uint32_t vertex, NSUInteger baseInstance,
              NSUInteger instance) const;
};

template <FunctionType> struct InputDescriptor : Object {
  struct AttributeDescriptor : Object, Attribute {};
  struct LayoutDescriptor : Object, BufferLayout {};
  using AttributeArray = DescriptorArray<AttributeDescriptor, MAX_ATTRIBUTES>;
  using LayoutArray = DescriptorArray<LayoutDescriptor, MAX_BUFFERS>;

  Ref<AttributeArray> attributes = Ref<AttributeArray>::fresh();
  Ref<LayoutArray> layouts = Ref<LayoutArray>::fresh();
  // A kernel's alone.
  NSUInteger indexType = 0, indexBufferIndex = 0;

  void copyTo(StageInput& input) const { attributes->copyTo(input.attributes), layouts->copyTo(input.layouts); }
};

using VertexDescriptor = InputDescriptor<FunctionType::vertex>;
using StageInputDescriptor = InputDescriptor<FunctionType::kernel>;

// As MSL spells it.
std::string typeOf(const Port& port);

// The index at that position of a buffer of 16-bit or 32-bit indices.
uint32_t indexAt(const Buffer& buffer, NSUInteger offset, NSUInteger indexBytes, NSUInteger position);
