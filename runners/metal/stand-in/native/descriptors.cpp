// The properties of the descriptors in pipeline.h.
#include "grid.h"
#include "pipeline.h"

namespace {

const auto colorClass = Define<ColorDescriptor>("MTLRenderPipelineColorAttachmentDescriptor")
                            .setter<&ColorState::format>("setPixelFormat:")
                            .setter<&ColorState::writeMask>("setWriteMask:")
                            .setter<&ColorState::blending>("setBlendingEnabled:")
                            .setter<&ColorState::rgbOperation>("setRgbBlendOperation:")
                            .setter<&ColorState::rgbSource>("setSourceRGBBlendFactor:")
                            .setter<&ColorState::rgbDestination>("setDestinationRGBBlendFactor:")
                            .setter<&ColorState::alphaOperation>("setAlphaBlendOperation:")
                            .setter<&ColorState::alphaSource>("setSourceAlphaBlendFactor:")
                            .setter<&ColorState::alphaDestination>("setDestinationAlphaBlendFactor:");

const auto colorArrayClass = ColorArray::define("MTLRenderPipelineColorAttachmentDescriptorArray");

// Metal's two classes have these properties alike, and no common parent.
template <class Descriptor> Define<Descriptor> definePipeline(const char* name) {
  return Define<Descriptor>(name)
      .creatable()
      .template getter<&PipelineDescriptor::colors>("colorAttachments")
      .template setter<&PipelineState::fragment>("setFragmentFunction:")
      .template setter<&PipelineState::depthFormat>("setDepthAttachmentPixelFormat:")
      .template setter<&PipelineState::stencilFormat>("setStencilAttachmentPixelFormat:")
      .template setter<&PipelineState::samples>("setRasterSampleCount:");
}

const auto pipelineDescriptorClass = definePipeline<RenderPipelineDescriptor>("MTLRenderPipelineDescriptor")
                                         .setter<&RenderPipelineDescriptor::vertexDescriptor>("setVertexDescriptor:")
                                         .setter<&PipelineState::vertex>("setVertexFunction:")
                                         .setter<&PipelineState::rasterizes>("setRasterizationEnabled:")
                                         .setter<&Tessellation::partition>("setTessellationPartitionMode:")
                                         .setter<&Tessellation::maxFactor>("setMaxTessellationFactor:")
                                         .setter<&Tessellation::factorsPerPatch>("setTessellationFactorStepFunction:")
                                         .setter<&Tessellation::counterClockwise>("setTessellationOutputWindingOrder:");

const auto meshDescriptorClass = definePipeline<MeshPipelineDescriptor>("MTLMeshRenderPipelineDescriptor")
                                     .setter<&PipelineState::object>("setObjectFunction:")
                                     .setter<&PipelineState::vertex>("setMeshFunction:");

const auto stencilClass = Define<StencilDescriptor>("MTLStencilDescriptor")
                              .creatable()
                              .setter<&StencilState::compare>("setStencilCompareFunction:")
                              .setter<&StencilState::stencilFailure>("setStencilFailureOperation:")
                              .setter<&StencilState::depthFailure>("setDepthFailureOperation:")
                              .setter<&StencilState::pass>("setDepthStencilPassOperation:")
                              .setter<&StencilState::readMask>("setReadMask:")
                              .setter<&StencilState::writeMask>("setWriteMask:");

const auto depthStencilDescriptorClass =
    Define<DepthStencilDescriptor>("MTLDepthStencilDescriptor")
        .creatable()
        .setter<&DepthStencil::compare>("setDepthCompareFunction:")
        .setter<&DepthStencil::writes>("setDepthWriteEnabled:")
        .on("setFrontFaceStencil:",
            [](DepthStencilDescriptor& self, StencilDescriptor* face) { self.front = *face, self.usesStencil = true; })
        .on("setBackFaceStencil:",
            [](DepthStencilDescriptor& self, StencilDescriptor* face) { self.back = *face, self.usesStencil = true; });

const auto depthStencilClass = Define<DepthStencilState>("MTLDepthStencilState");
const auto renderPipelineClass =
    Define<RenderPipeline>("MTLRenderPipelineState")
        .on("maxTotalThreadsPerObjectThreadgroup", [](RenderPipeline&) { return MAX_THREADGROUP_THREADS; })
        .on("maxTotalThreadsPerMeshThreadgroup", [](RenderPipeline&) { return MAX_THREADGROUP_THREADS; });

}  // namespace
