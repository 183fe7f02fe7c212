// Compute pipelines and their encoder.
#include "compute.h"

#include "commands.h"

namespace {

struct ComputeState {
  Ref<ComputePipeline> pipeline;
  Bindings bindings;
  Region stageIn{};
};

struct ComputeEncoder : Encoder, ComputeState {};

constexpr NSUInteger EXECUTION_WIDTH = 32;

Value stageInput(const ComputeState& state, const Port& port, Size thread) {
  const auto& [origin, size] = state.stageIn;
  if (port.role == Role::grid_origin) return uints(origin.x, origin.y, origin.z);
  if (port.role == Role::grid_size) return uints(size.width, size.height, size.depth);
  REQUIRE(thread.width < size.width && thread.height < size.height,
          "a thread outside the stage-in region has %s among its inputs, which Metal leaves undefined", port.name);
  const ComputePipeline& pipeline = *state.pipeline;
  NSUInteger vertex = thread.width;
  if (pipeline.input.layouts[pipeline.input.attributes[port.index].bufferIndex].step == GridXIndexed) {
    const auto& [indices, offset] = state.bindings.buffers[pipeline.indexBufferIndex];
    vertex = indexAt(*indices, offset, pipeline.indexBytes, vertex);
  }
  return pipeline.input.fetch(state.bindings, port, origin.x + vertex, origin.y, thread.height);
}

void recordDispatch(const ComputeEncoder& encoder, Grid grid) {
  REQUIRE(encoder.pipeline, "no compute pipeline is set");
  grid.check();
  const ComputePipeline& pipeline = *encoder.pipeline;
  pipeline.input.checkBound(*pipeline.kernel->entry, encoder.bindings);
  REQUIRE(!pipeline.indexBytes || encoder.bindings.buffers[pipeline.indexBufferIndex].buffer,
          "missing buffer binding at index %lu for the stage-in indices", pipeline.indexBufferIndex);
  const Tables tables = encoder.bindings.resolve(*pipeline.kernel->entry);
  encoder.record([=, state = ComputeState(encoder)] {
    const auto input = [&](const Port& port, Size thread) { return stageInput(state, port, thread); };
    runGrid(grid, {*state.pipeline->kernel, state.bindings, tables, nullptr, input});
  });
}

const auto computeDescriptorClass = Define<ComputePipelineDescriptor>("MTLComputePipelineDescriptor")
                                        .creatable()
                                        .setter<&ComputePipelineDescriptor::kernel>("setComputeFunction:")
                                        .setter<&ComputePipelineDescriptor::stageInput>("setStageInputDescriptor:");

const auto computePipelineClass =
    Define<ComputePipeline>("MTLComputePipelineState")
        .on("maxTotalThreadsPerThreadgroup", [](ComputePipeline&) { return MAX_THREADGROUP_THREADS; })
        .on("threadExecutionWidth", [](ComputePipeline&) { return EXECUTION_WIDTH; });

const auto computeEncoderClass =
    Define<ComputeEncoder>("MTLComputeCommandEncoder", "MTLCommandEncoder")
        .setter<&ComputeState::pipeline>("setComputePipelineState:")
        .setter<&ComputeState::stageIn>("setStageInRegion:")
        .on("setBuffer:offset:atIndex:", [](ComputeEncoder& self, Buffer* buffer, NSUInteger offset,
                                            NSUInteger index) { self.bindings.setBuffer(buffer, offset, index); })
        .on("setTexture:atIndex:",
            [](ComputeEncoder& self, Texture* texture, NSUInteger index) { self.bindings.setTexture(texture, index); })
        .on("setSamplerState:atIndex:", [](ComputeEncoder& self, SamplerState* sampler,
                                           NSUInteger index) { self.bindings.setSampler(sampler, index); })
        .on("useResource:usage:",
            [](ComputeEncoder& self, Object* resource, NSUInteger usage) { self.bindings.use(resource, usage); })
        .on("setThreadgroupMemoryLength:atIndex:",
            [](ComputeEncoder& self, NSUInteger length, NSUInteger index) {
              REQUIRE(index < MAX_BUFFERS && length % 16 == 0 && length <= MAX_THREADGROUP_MEMORY,
                      "the index is too high, or the length too long or no multiple of 16");
              self.bindings.threadgroupLengths[index] = length;
            })
        .on("dispatchThreadgroups:threadsPerThreadgroup:",
            [](ComputeEncoder& self, Size count, Size size) {
              recordDispatch(self, Grid::ofThreadgroups(count, size));
            })
        .on("dispatchThreads:threadsPerThreadgroup:",
            [](ComputeEncoder& self, Size threads, Size size) { recordDispatch(self, {threads, size}); });

}  // namespace

ComputePipeline* newComputePipeline(const ComputePipelineDescriptor& descriptor, Error** error) {
  REQUIRE(descriptor.kernel && descriptor.kernel->entry->type == FunctionType::kernel,
          "computeFunction must be a kernel");
  const auto pipeline = Ref<ComputePipeline>::fresh();
  pipeline->kernel = descriptor.kernel;
  if (const StageInputDescriptor* input = descriptor.stageInput) {
    input->copyTo(pipeline->input);
    REQUIRE(input->indexBufferIndex < MAX_BUFFERS, "indexBufferIndex is past the last buffer slot");
    pipeline->indexBufferIndex = input->indexBufferIndex;
    for (const BufferLayout& layout : pipeline->input.layouts)
      if (layout.step == GridXIndexed) pipeline->indexBytes = input->indexType ? 4 : 2;
  }
  pipeline->input.check(FunctionType::kernel);
  return orError(error, [&] {
    checkStaticMemory(*pipeline->kernel);
    pipeline->input.link(*pipeline->kernel->entry);
    return pipeline.handOver();
  });
}

Encoder* beginCompute(CommandBuffer& commands) { return beginEncoder<ComputeEncoder>(commands); }
