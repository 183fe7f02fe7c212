// The render encoder: its state, and what validation asks of a draw.
#include "commands.h"
#include "draw.h"

namespace {

struct RenderEncoder : Encoder, RenderState {};

void checkPipelineSuits(const RenderPipeline& pipeline, const Pass& pass) {
  for (unsigned index = 0; index < MAX_COLORS; index++) {
    REQUIRE(pipeline.colors[index].format == pass.colors[index].format(),
            "the pipeline and the pass differ in the format of color attachment %u", index);
  }
  REQUIRE(pipeline.depthFormat == pass.depth.format() && pipeline.stencilFormat == pass.stencil.format(),
          "the pipeline and the pass differ in depth or stencil format");
  REQUIRE(pipeline.samples == pass.samples, "the pipeline and the pass differ in sample count");
}

void recordDraw(const RenderEncoder& encoder, const DrawCall& call) {
  REQUIRE(encoder.pipeline, "no render pipeline is set");
  REQUIRE(call.type <= TriangleStrip && call.count && call.instances,
          "the draw is empty, or of no known primitive type");
  const RenderPipeline& pipeline = *encoder.pipeline;
  const DepthStencil& tests = encoder.depthStencil;
  REQUIRE(encoder.pass.depth.texture || (tests.compare == ALWAYS && !tests.writes),
          "depth is tested or written, but there is no depth attachment");
  REQUIRE(encoder.pass.stencil.texture || !tests.usesStencil, "stencil is tested, but there is no stencil attachment");
  const Entry& vertex = *pipeline.vertex->entry;
  for (const Port& port : vertex.inputs) {
    if (port.role != Role::attribute || !port.present) continue;
    const NSUInteger slot = pipeline.attributes[port.index].bufferIndex;
    REQUIRE(encoder.vertexBindings.buffers[slot].buffer,
            "Vertex Function(%s): missing buffer binding at index %lu for attribute %s", vertex.name, slot, port.name);
  }
  const Tables fragmentTables =
      pipeline.fragment ? encoder.fragmentBindings.resolve(*pipeline.fragment->entry) : Tables{};
  encoder.record(
      [draw = Draw{encoder, call, encoder.vertexBindings.resolve(vertex), fragmentTables}] { runDraw(draw); });
}

#define STAGE_TABLES(Stage, bindings)                                                                                \
  on("set" Stage "Buffer:offset:atIndex:", [](RenderEncoder& self, Buffer* buffer, NSUInteger offset,                \
                                              NSUInteger index) { self.bindings.setBuffer(buffer, offset, index); }) \
      .on("set" Stage "Texture:atIndex:",                                                                            \
          [](RenderEncoder& self, Texture* texture, NSUInteger index) { self.bindings.setTexture(texture, index); }) \
      .on("set" Stage "SamplerState:atIndex:", [](RenderEncoder& self, SamplerState* sampler, NSUInteger index) {    \
        self.bindings.setSampler(sampler, index);                                                                    \
      })

const auto renderEncoderClass =
    Define<RenderEncoder>("MTLRenderCommandEncoder", "MTLCommandEncoder")
        .STAGE_TABLES("Vertex", vertexBindings)
        .STAGE_TABLES("Fragment", fragmentBindings)
        .on("useResource:usage:stages:", [](RenderEncoder& self, Object* resource, NSUInteger usage, NSUInteger stages) {
          if (stages & 1) self.vertexBindings.use(resource, usage);
          if (stages & 2) self.fragmentBindings.use(resource, usage);
        })
        .setter<&RenderState::viewport>("setViewport:")
        .setter<&RenderState::cullMode>("setCullMode:")
        .setter<&RenderState::counterClockwise>("setFrontFacingWinding:")
        .setter<&RenderState::wireframe>("setTriangleFillMode:")
        .setter<&RenderState::clampsDepth>("setDepthClipMode:")
        .on("setRenderPipelineState:",
            [](RenderEncoder& self, RenderPipeline* pipeline) {
              checkPipelineSuits(*pipeline, self.pass);
              self.pipeline = pipeline;
            })
        .on("setDepthStencilState:", [](RenderEncoder& self, DepthStencilState* state) { self.depthStencil = *state; })
        .on("setScissorRect:",
            [](RenderEncoder& self, Scissor scissor) {
              REQUIRE(scissor.x + scissor.width <= self.pass.width && scissor.y + scissor.height <= self.pass.height,
                      "the scissor leaves the render target");
              self.scissor = scissor;
            })
        .on("setDepthBias:slopeScale:clamp:",
            [](RenderEncoder& self, float bias, float slopeScale, float clamp) {
              self.depthBias = bias, self.slopeScale = slopeScale, self.biasClamp = clamp;
            })
        .on("setBlendColorRed:green:blue:alpha:",
            [](RenderEncoder& self, float red, float green, float blue, float alpha) {
              self.blendColor = floats(red, green, blue, alpha);
            })
        .on("setStencilFrontReferenceValue:backReferenceValue:",
            [](RenderEncoder& self, uint32_t front, uint32_t back) {
              self.frontReference = front, self.backReference = back;
            })
        .on("drawPrimitives:vertexStart:vertexCount:instanceCount:baseInstance:",
            [](RenderEncoder& self, NSUInteger type, NSUInteger first, NSUInteger count, NSUInteger instances,
               NSUInteger baseInstance) { recordDraw(self, {type, first, count, instances, baseInstance}); })
        .on("drawIndexedPrimitives:indexCount:indexType:indexBuffer:indexBufferOffset:instanceCount:baseVertex:baseInstance:",
            [](RenderEncoder& self, NSUInteger type, NSUInteger count, NSUInteger indexType, Buffer* indices,
               NSUInteger offset, NSUInteger instances, int64_t baseVertex, NSUInteger baseInstance) {
              const NSUInteger indexBytes = indexType ? 4 : 2;
              REQUIRE(offset % 4 == 0 && offset + count * indexBytes <= indices->length,
                      "the indices are misaligned or run past their buffer");
              recordDraw(self, {type, 0, count, instances, baseInstance, indices, indexBytes, offset, baseVertex});
            });

}  // namespace

Encoder* beginRender(CommandBuffer& commands, const RenderPassDescriptor& descriptor) {
  const Pass pass(descriptor);
  RenderEncoder* encoder = beginEncoder<RenderEncoder>(commands);
  encoder->pass = pass;
  encoder->viewport = {0, 0, double(pass.width), double(pass.height), 0, 1};
  encoder->scissor = {0, 0, pass.width, pass.height};
  encoder->record([pass] { pass.load(); });
  encoder->closing = [pass] { pass.store(); };
  return encoder;
}
