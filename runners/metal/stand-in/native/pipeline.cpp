// Links a render pipeline by Metal's rules. Where Metal's own words for a refusal are known, these are they.
#include "pipeline.h"

#include "grid.h"

namespace {

constexpr NSUInteger MAX_TESSELLATION_FACTOR = 64, MAX_PAYLOAD = 16384;

// By name, never by position.
void linkVaryings(RenderPipeline& pipeline) {
  const List<Port> outputs = pipeline.vertex->entry->outputs;
  std::string unmatched;
  for (const Port& input : pipeline.fragment->entry->inputs) {
    pipeline.links.push_back(-1);
    if (input.role != Role::varying || !input.present) continue;
    const Port* output = std::find_if(outputs.begin(), outputs.end(), [&](const Port& each) {
      return each.role == Role::varying && each.present && strcmp(each.name, input.name) == 0;
    });
    if (output != outputs.end() && typeOf(*output) == typeOf(input))
      pipeline.links.back() = output - outputs.begin();
    else
      unmatched += (unmatched.empty() ? "" : ",") + std::string(input.name);
  }
  REQUIRE(unmatched.empty(),
          "Fragment input(s) `%s` mismatching vertex shader output type(s) or not written by vertex shader.",
          unmatched.c_str());
}

void linkColor(const List<Port> outputs, const ColorState& color, unsigned index) {
  const Format& format = pixelFormat(color.format);
  REQUIRE(format.color(), "MTLPixelFormat%s is not color renderable", format.name.c_str());
  REQUIRE(!color.blending || format.kind() == Kind::Float,
          "Blending is enabled for render target %u, but MTLPixelFormat%s is not blendable", index,
          format.name.c_str());
  const int port = findPort(outputs, Role::color, index);
  if (port < 0) return;
  const Port& output = outputs[port];
  REQUIRE(output.shape.kind == format.kind(),
          "output of type %s is not compatible with a MTLPixelFormat%s color attachment.", typeOf(output).c_str(),
          format.name.c_str());
  REQUIRE(unsigned(output.shape.width) >= format.width,
          "fragment shader color output does not have enough components for the pixel format (MTLPixelFormat%s)",
          format.name.c_str());
  constexpr NSUInteger FIRST_DUAL_FACTOR = 15;
  const bool dual = color.blending && std::max({color.rgbSource, color.rgbDestination, color.alphaSource,
                                                color.alphaDestination}) >= FIRST_DUAL_FACTOR;
  REQUIRE(!dual || findPort(outputs, Role::color, index, 1) >= 0,
          "the blend of render target %u reads a second source, which the fragment shader does not write", index);
}

void linkMesh(const RenderPipeline& pipeline) {
  const Entry& mesh = *pipeline.vertex->entry;
  checkStaticMemory(*pipeline.vertex);
  const NSUInteger payload = pipeline.object ? pipeline.object->entry->payload.size : 0;
  REQUIRE(payload <= MAX_PAYLOAD, "the payload of %lu bytes is larger than %lu", payload, MAX_PAYLOAD);
  REQUIRE(!mesh.payload.active || mesh.payload.size <= payload,
          "%s reads a payload of %lu bytes, but an object function gives it %lu", mesh.name, mesh.payload.size,
          payload);
  if (pipeline.object) checkStaticMemory(*pipeline.object);
}

void linkPipeline(RenderPipeline& pipeline) {
  const Entry& vertex = *pipeline.vertex->entry;
  if (pipeline.rasterizes)
    REQUIRE(findPort(vertex.outputs, Role::position) >= 0,
            "rasterization is enabled, but the vertex function returns no position");
  else
    REQUIRE(!vertex.outputs.count, "RasterizationEnabled is false but the vertex shader's return type is not void");
  pipeline.input.link(vertex);
  if (vertex.type == FunctionType::mesh) linkMesh(pipeline);
  if (!pipeline.fragment) return;
  linkVaryings(pipeline);
  checkInterface(*pipeline.vertex, *pipeline.fragment);
  const List<Port> outputs = pipeline.fragment->entry->outputs;
  for (unsigned index = 0; index < MAX_COLORS; index++)
    if (pipeline.colors[index].format) linkColor(outputs, pipeline.colors[index], index);
  REQUIRE(pipeline.depthFormat || findPort(outputs, Role::depth) < 0,
          "the fragment shader writes depth, but depthAttachmentPixelFormat is not set");
  REQUIRE(pipeline.stencilFormat || findPort(outputs, Role::stencil) < 0,
          "the fragment shader writes stencil, but stencilAttachmentPixelFormat is not set");
}

Ref<RenderPipeline> describedPipeline(const PipelineDescriptor& descriptor) {
  REQUIRE(!descriptor.fragment || descriptor.fragment->entry->type == FunctionType::fragment,
          "fragmentFunction must be a fragment function");
  REQUIRE(supportsSampleCount(descriptor.samples), "rasterSampleCount %lu is not supported", descriptor.samples);
  REQUIRE(!descriptor.depthFormat || pixelFormat(descriptor.depthFormat).depth,
          "depthAttachmentPixelFormat has no depth");
  REQUIRE(!descriptor.stencilFormat || pixelFormat(descriptor.stencilFormat).stencil >= 0,
          "stencilAttachmentPixelFormat has no stencil");
  const auto pipeline = Ref<RenderPipeline>::fresh();
  static_cast<PipelineState&>(*pipeline) = descriptor;
  descriptor.colors->copyTo(pipeline->colors);
  return pipeline;
}

RenderPipeline* linked(const Ref<RenderPipeline>& pipeline, Error** error) {
  return orError(error, [&] {
    linkPipeline(*pipeline);
    return pipeline.handOver();
  });
}

}  // namespace

int findPort(List<Port> ports, Role role, unsigned index, unsigned source) {
  for (const Port& port : ports)
    if (port.role == role && port.present && port.index == index && port.source == source) return &port - ports.begin();
  return -1;
}

RenderPipeline* newRenderPipeline(const RenderPipelineDescriptor& descriptor, Error** error) {
  REQUIRE(descriptor.vertex && descriptor.vertex->entry->type == FunctionType::vertex,
          "vertexFunction must be a vertex function");
  const NSUInteger most = descriptor.maxFactor;
  const bool suits =
      descriptor.partition == Pow2 ? !(most & (most - 1)) : descriptor.partition == Integer || most % 2 == 0;
  REQUIRE(suits && most >= 1 && most <= MAX_TESSELLATION_FACTOR,
          "maxTessellationFactor %lu is out of range, or does not suit the partition mode", most);
  const auto pipeline = describedPipeline(descriptor);
  if (descriptor.vertexDescriptor) descriptor.vertexDescriptor->copyTo(pipeline->input);
  pipeline->input.check(FunctionType::vertex);
  return linked(pipeline, error);
}

RenderPipeline* newMeshPipeline(const MeshPipelineDescriptor& descriptor, Error** error) {
  REQUIRE(descriptor.vertex && descriptor.vertex->entry->type == FunctionType::mesh,
          "meshFunction must be a mesh function");
  REQUIRE(!descriptor.object || descriptor.object->entry->type == FunctionType::object,
          "objectFunction must be an object function");
  return linked(describedPipeline(descriptor), error);
}
