// The render encoder: its state, and what validation asks of a draw.
#include "commands.h"
#include "draw.h"
#include "grid.h"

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

// `call` must be of the one kind that draws with the pipeline's functions.
template <class AnyCall> void recordDraw(const RenderEncoder& encoder, const AnyCall& call) {
  REQUIRE(encoder.pipeline, "no render pipeline is set");
  const RenderPipeline& pipeline = *encoder.pipeline;
  const Entry& vertex = *pipeline.vertex->entry;
  constexpr bool meshes = std::is_same_v<AnyCall, MeshCall>, patches = std::is_same_v<AnyCall, PatchCall>;
  REQUIRE(meshes == (vertex.type == FunctionType::mesh) && patches == (vertex.patch.type != PatchType::none),
          "this kind of draw does not suit the function %s", vertex.name);
  const DepthStencil& tests = encoder.depthStencil;
  REQUIRE(encoder.pass.depth.texture || (tests.compare == ALWAYS && !tests.writes),
          "depth is tested or written, but there is no depth attachment");
  REQUIRE(encoder.pass.stencil.texture || !tests.usesStencil, "stencil is tested, but there is no stencil attachment");
  pipeline.input.checkBound(vertex, encoder.vertexBindings);
  const auto tablesOf = [](const Bindings& bindings, const Function* function) {
    return function ? bindings.resolve(*function->entry) : Tables{};
  };
  const Draw draw{encoder, tablesOf(encoder.objectBindings, pipeline.object),
                  tablesOf(meshes ? encoder.meshBindings : encoder.vertexBindings, pipeline.vertex),
                  tablesOf(encoder.fragmentBindings, pipeline.fragment)};
  encoder.record([draw, call] { runDraw(draw, call); });
}

void recordPrimitives(const RenderEncoder& encoder, const DrawCall& call) {
  REQUIRE(call.type <= TriangleStrip && call.count && call.instances,
          "the draw is empty, or of no known primitive type");
  recordDraw(encoder, call);
}

void recordPatches(const RenderEncoder& encoder, NSUInteger controlPoints, const PatchCall& call) {
  constexpr NSUInteger MAX_CONTROL_POINTS = 32;
  REQUIRE(call.count && call.instances, "the draw is empty");
  REQUIRE(encoder.factors.buffer, "no tessellation factor buffer is set");
  const long declared = encoder.pipeline ? encoder.pipeline->vertex->entry->patch.controlPoints : -1;
  REQUIRE(controlPoints <= MAX_CONTROL_POINTS && (declared < 0 || controlPoints == NSUInteger(declared)),
          "%lu control points are too many, or not as many as [[patch]] says", controlPoints);
  recordDraw(encoder, call);
}

void recordMeshes(const RenderEncoder& encoder, const MeshCall& call) {
  if (encoder.pipeline && encoder.pipeline->object) Grid::ofThreadgroups(call.threadgroups, call.objectThreads).check();
  Grid::ofThreadgroups(call.threadgroups, call.meshThreads).check();
  recordDraw(encoder, call);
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
        .STAGE_TABLES("Object", objectBindings)
        .STAGE_TABLES("Mesh", meshBindings)
        .STAGE_TABLES("Vertex", vertexBindings)
        .STAGE_TABLES("Fragment", fragmentBindings)
        .on("useResource:usage:stages:",
            [](RenderEncoder& self, Object* resource, NSUInteger usage, NSUInteger stages) {
              if (stages & 1) self.vertexBindings.use(resource, usage);
              if (stages & 2) self.fragmentBindings.use(resource, usage);
              if (stages & 8) self.objectBindings.use(resource, usage);
              if (stages & 16) self.meshBindings.use(resource, usage);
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
        .on("setTessellationFactorBuffer:offset:instanceStride:",
            [](RenderEncoder& self, Buffer* buffer, NSUInteger offset, NSUInteger instanceStride) {
              REQUIRE(offset % 4 == 0 && offset < buffer->length && !instanceStride,
                      "the offset is misaligned or past the buffer, or the factors step by instance");
              self.factors = {buffer, offset};
            })
        .on("drawPatches:patchStart:patchCount:patchIndexBuffer:patchIndexBufferOffset:instanceCount:baseInstance:",
            [](RenderEncoder& self, NSUInteger controlPoints, NSUInteger first, NSUInteger count, void* patchIndices,
               NSUInteger, NSUInteger instances, NSUInteger baseInstance) {
              REQUIRE(!patchIndices, "the stand-in has no patch index buffers");
              recordPatches(self, controlPoints, {first, count, instances, baseInstance});
            })
        .on("drawMeshThreadgroups:threadsPerObjectThreadgroup:threadsPerMeshThreadgroup:",
            [](RenderEncoder& self, Size threadgroups, Size objectThreads, Size meshThreads) {
              recordMeshes(self, {threadgroups, objectThreads, meshThreads});
            })
        .on("drawPrimitives:vertexStart:vertexCount:instanceCount:baseInstance:",
            [](RenderEncoder& self, NSUInteger type, NSUInteger first, NSUInteger count, NSUInteger instances,
               NSUInteger baseInstance) { recordPrimitives(self, {type, first, count, instances, baseInstance}); })
        .on("drawIndexedPrimitives:indexCount:indexType:indexBuffer:indexBufferOffset:instanceCount:baseVertex:baseInstance:",
            [](RenderEncoder& self, NSUInteger type, NSUInteger count, NSUInteger indexType, Buffer* indices,
               NSUInteger offset, NSUInteger instances, int64_t baseVertex, NSUInteger baseInstance) {
              const NSUInteger indexBytes = indexType ? 4 : 2;
              REQUIRE(offset % 4 == 0 && offset + count * indexBytes <= indices->length,
                      "the indices are misaligned or run past their buffer");
              recordPrimitives(self,
                               {type, 0, count, instances, baseInstance, indices, indexBytes, offset, baseVertex});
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
