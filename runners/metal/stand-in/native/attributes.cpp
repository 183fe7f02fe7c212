#include "attributes.h"

namespace {

bool isFetched(const Port& port) { return port.role == Role::attribute && port.present; }

// `names` are those of the descriptor, of an attribute and their array, and of a layout and their array.
template <class Descriptor> Define<Descriptor> defineInput(const char* const (&names)[5]) {
  Define<typename Descriptor::AttributeDescriptor>(names[1])
      .template setter<&Attribute::format>("setFormat:")
      .template setter<&Attribute::offset>("setOffset:")
      .template setter<&Attribute::bufferIndex>("setBufferIndex:");
  Descriptor::AttributeArray::define(names[2]);
  Define<typename Descriptor::LayoutDescriptor>(names[3])
      .template setter<&BufferLayout::stride>("setStride:")
      .template setter<&BufferLayout::step>("setStepFunction:")
      .template setter<&BufferLayout::rate>("setStepRate:");
  Descriptor::LayoutArray::define(names[4]);
  return Define<Descriptor>(names[0])
      .creatable()
      .template getter<&Descriptor::attributes>("attributes")
      .template getter<&Descriptor::layouts>("layouts");
}

const auto vertexDescriptorClass = defineInput<VertexDescriptor>(
    {"MTLVertexDescriptor", "MTLVertexAttributeDescriptor", "MTLVertexAttributeDescriptorArray",
     "MTLVertexBufferLayoutDescriptor", "MTLVertexBufferLayoutDescriptorArray"});

const auto stageInputDescriptorClass =
    defineInput<StageInputDescriptor>({"MTLStageInputOutputDescriptor", "MTLAttributeDescriptor",
                                       "MTLAttributeDescriptorArray", "MTLBufferLayoutDescriptor",
                                       "MTLBufferLayoutDescriptorArray"})
        .setter<&StageInputDescriptor::indexType>("setIndexType:")
        .setter<&StageInputDescriptor::indexBufferIndex>("setIndexBufferIndex:");

}  // namespace

std::string typeOf(const Port& port) {
  return port.shape.scalar + (port.shape.width > 1 ? std::to_string(port.shape.width) : "");
}

uint32_t indexAt(const Buffer& buffer, NSUInteger offset, NSUInteger indexBytes, NSUInteger position) {
  const NSUInteger at = offset + position * indexBytes;
  REQUIRE(at + indexBytes <= buffer.length, "index %lu lies past the end of its buffer", position);
  uint32_t index = 0;
  memcpy(&index, buffer.bytes + at, indexBytes);
  return index;
}

void StageInput::check(FunctionType type) const {
  bool used[MAX_BUFFERS] = {};
  for (const Attribute& attribute : attributes) {
    if (!attribute.format) continue;
    REQUIRE(attribute.bufferIndex < MAX_BUFFERS && attribute.offset % 4 == 0,
            "an attribute's buffer index is too high, or its offset no multiple of 4");
    const BufferLayout& layout = layouts[attribute.bufferIndex];
    REQUIRE(layout.stride % 4 == 0 && attribute.offset + vertexFormat(attribute.format).bytes <= layout.stride,
            "the stride of vertex buffer %lu is no multiple of 4, or ends before an attribute does",
            attribute.bufferIndex);
    REQUIRE((layout.step == StepConstant) == (layout.rate == 0),
            "the step rate must be 0 for the constant step function, and for no other");
    const bool suits =
        type == FunctionType::kernel ? layout.step >= GridX && layout.step <= GridXIndexed : layout.step <= PerInstance;
    REQUIRE(suits || layout.step == StepConstant, "step function %lu does not suit this kind of function", layout.step);
    used[attribute.bufferIndex] = true;
  }
  for (unsigned index = 0; index < MAX_BUFFERS; index++)
    REQUIRE(used[index] || !layouts[index].stride, "vertex buffer %u has a stride, but no attribute reads it", index);
}

void StageInput::link(const Entry& entry) const {
  for (const Port& port : entry.inputs) {
    if (!isFetched(port)) continue;
    REQUIRE(port.index < MAX_ATTRIBUTES && attributes[port.index].format,
            "Vertex attribute %s(%u) is missing from the vertex descriptor", port.name, port.index);
    const Format& format = vertexFormat(attributes[port.index].format);
    REQUIRE(format.kind() == port.shape.kind,
            "Vertex attribute %s(%u) of type %s cannot be read using MTLAttributeFormat%s.", port.name, port.index,
            typeOf(port).c_str(), format.name.c_str());
  }
}

void StageInput::checkBound(const Entry& entry, const Bindings& bindings) const {
  for (const Port& port : entry.inputs) {
    if (!isFetched(port)) continue;
    const NSUInteger slot = attributes[port.index].bufferIndex;
    REQUIRE(bindings.buffers[slot].buffer, "%s Function(%s): missing buffer binding at index %lu for attribute %s",
            titleOf(entry.type), entry.name, slot, port.name);
  }
}

Value StageInput::fetch(const Bindings& bindings, const Port& port, uint32_t vertex, NSUInteger baseInstance,
                        NSUInteger instance) const {
  const Attribute& attribute = attributes[port.index];
  const BufferLayout& layout = layouts[attribute.bufferIndex];
  const auto& [buffer, offset] = bindings.buffers[attribute.bufferIndex];
  const NSUInteger element = layout.step == StepConstant ? 0
                             : layout.step == PerInstance || layout.step == GridY
                                 ? baseInstance + instance / layout.rate
                                 : vertex;
  const NSUInteger at = offset + element * layout.stride + attribute.offset;
  const Format& format = vertexFormat(attribute.format);
  REQUIRE(at + format.bytes <= buffer->length, "attribute %s(%u) of vertex %u lies past the end of its buffer",
          port.name, port.index, vertex);
  return format.decode(buffer->bytes + at);
}
