#include "commands.h"
#include "compute.h"
#include "pipeline.h"
#include "resources.h"

namespace {

struct Device : Object {};

// It has the formats and limits of the first Apple silicon Macs: the families Apple1 to Apple7, and Mac2.
bool supportsFamily(int64_t family) { return (family > 1000 && family <= 1007) || family == 2002; }

const auto deviceClass =
    Define<Device>("MTLDevice")
        .on("name", [](Device&) { return autoreleasedString("Metal stand-in (CPU, not Apple's Metal)"); })
        .on("maxBufferLength", [](Device&) { return MAX_BUFFER_LENGTH; })
        .on("maxThreadgroupMemoryLength", [](Device&) { return MAX_THREADGROUP_MEMORY; })
        .on("readWriteTextureSupport", [](Device&) { return NSUInteger(2); })
        .on("supportsFamily:", [](Device&, int64_t family) { return supportsFamily(family); })
        .on("supportsTextureSampleCount:", [](Device&, NSUInteger count) { return supportsSampleCount(count); })
        .on("newCommandQueue", [](Device&) { return make<CommandQueue>(); })
        .on("newBufferWithLength:options:",
            [](Device&, NSUInteger length, NSUInteger options) { return newBuffer(length, options); })
        .on("newTextureWithDescriptor:", [](Device&, TextureDescriptor* descriptor) { return newTexture(*descriptor); })
        .on("newSamplerStateWithDescriptor:",
            [](Device&, SamplerDescriptor* descriptor) { return newSampler(*descriptor); })
        .on("newDepthStencilStateWithDescriptor:",
            [](Device&, DepthStencilDescriptor* descriptor) {
              DepthStencilState* state = make<DepthStencilState>();
              static_cast<DepthStencil&>(*state) = *descriptor;
              return state;
            })
        .on("newLibraryWithSource:options:error:",
            [](Device&, String* source, CompileOptions* options, Error** error) {
              return newLibrary(source->text, *options, error);
            })
        .on("newRenderPipelineStateWithDescriptor:error:",
            [](Device&, RenderPipelineDescriptor* descriptor, Error** error) {
              return newRenderPipeline(*descriptor, error);
            })
        .on("newRenderPipelineStateWithMeshDescriptor:options:reflection:error:",
            [](Device&, MeshPipelineDescriptor* descriptor, NSUInteger options, void* reflection, Error** error) {
              REQUIRE(!options && !reflection, "the stand-in has no reflection");
              return newMeshPipeline(*descriptor, error);
            })
        .on("newComputePipelineStateWithDescriptor:options:reflection:error:",
            [](Device&, ComputePipelineDescriptor* descriptor, NSUInteger options, void* reflection, Error** error) {
              REQUIRE(!options && !reflection, "the stand-in has no reflection");
              return newComputePipeline(*descriptor, error);
            });

Ref<Device> theDevice() {
  static Device* const device = make<Device>();
  return device;
}

}  // namespace

EXPORT Object* MTLCreateSystemDefaultDevice() { return theDevice().handOver(); }

EXPORT Array* MTLCopyAllDevices() {
  Array* devices = make<Array>();
  devices->items.emplace_back(theDevice());
  return devices;
}
