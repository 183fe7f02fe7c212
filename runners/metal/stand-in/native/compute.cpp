// Kernels. Threadgroups run one after another, so one copy of threadgroup memory serves them all.
#include "compute.h"

#include "arguments.h"
#include "commands.h"
#include "threads.h"

namespace {

struct ComputeState {
  Ref<ComputePipeline> pipeline;
  Bindings bindings;
  Region stageIn{};
};

struct ComputeEncoder : Encoder, ComputeState {};

NSUInteger volumeOf(Size size) { return size.width * size.height * size.depth; }
Value valueOf(Size size) { return uints(size.width, size.height, size.depth); }
Size positionIn(Size size, NSUInteger index) {
  return {index % size.width, index / size.width % size.height, index / size.width / size.height};
}
size_t staticMemoryOf(const Function& kernel) { return kernel.module->sharedEnd - kernel.module->sharedBegin; }

Value kernelInput(Role role, const Region& stageIn, Size groups, Size threads, Size group, unsigned index) {
  const Size local = positionIn(threads, index);
  switch (role) {
    case Role::thread_position_in_grid:
      return uints(group.width * threads.width + local.width, group.height * threads.height + local.height,
                   group.depth * threads.depth + local.depth);
    case Role::thread_position_in_threadgroup: return valueOf(local);
    case Role::thread_index_in_threadgroup: return uints(index);
    case Role::threadgroup_position_in_grid: return valueOf(group);
    case Role::threads_per_grid:
      return uints(groups.width * threads.width, groups.height * threads.height, groups.depth * threads.depth);
    case Role::threads_per_threadgroup:
    case Role::dispatch_threads_per_threadgroup: return valueOf(threads);
    case Role::threadgroups_per_grid: return valueOf(groups);
    case Role::grid_origin: return uints(stageIn.origin.x, stageIn.origin.y, stageIn.origin.z);
    case Role::grid_size: return valueOf(stageIn.size);
    default: stopShader("it has an input that no kernel can have");
  }
}

void runGrid(const ComputeState& state, Tables tables, Size groups, Size threads) {
  const Function& kernel = *state.pipeline->kernel;
  const Entry& entry = *kernel.entry;
  GuardedMemory shared[MAX_BUFFERS];
  for (unsigned index = 0; index < MAX_BUFFERS; index++) {
    if (const NSUInteger length = state.bindings.threadgroupLengths[index]) shared[index].allocate(length);
    tables.threadgroups[index] = shared[index].bytes;
  }
  std::vector<Value> inputs(entry.inputs.count * volumeOf(threads));
  Size group;
  const std::function body = [&](Thread& thread) {
    Value* own = inputs.data() + thread.index * entry.inputs.count;
    for (unsigned port = 0; port < entry.inputs.count; port++) {
      own[port] = kernelInput(entry.inputs[port].role, state.stageIn, groups, threads, group, thread.index);
    }
    entry.run({&tables, own, nullptr});
  };
  for (NSUInteger index = 0; index < volumeOf(groups); index++) {
    group = positionIn(groups, index);
    std::fill(kernel.module->sharedBegin, kernel.module->sharedEnd, POISON);
    for (const GuardedMemory& memory : shared) std::fill_n(memory.bytes, memory.length, POISON);
    runThreads(entry.name, volumeOf(threads), Grouping::Threadgroup, body);
  }
}

const auto computePipelineClass =
    Define<ComputePipeline>("MTLComputePipelineState").on("maxTotalThreadsPerThreadgroup", [](ComputePipeline&) {
      return MAX_THREADGROUP_THREADS;
    });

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
        .on("useResource:usage:", [](ComputeEncoder& self, Object* resource, NSUInteger usage) { self.bindings.use(resource, usage); })
        .on("setThreadgroupMemoryLength:atIndex:",
            [](ComputeEncoder& self, NSUInteger length, NSUInteger index) {
              REQUIRE(index < MAX_BUFFERS && length % 16 == 0 && length <= MAX_THREADGROUP_MEMORY,
                      "the index is too high, or the length too long or no multiple of 16");
              self.bindings.threadgroupLengths[index] = length;
            })
        .on("dispatchThreadgroups:threadsPerThreadgroup:", [](ComputeEncoder& self, Size groups, Size threads) {
          REQUIRE(self.pipeline, "no compute pipeline is set");
          REQUIRE(volumeOf(groups) > 0, "the grid is empty");
          REQUIRE(volumeOf(threads) > 0 && volumeOf(threads) <= MAX_THREADGROUP_THREADS,
                  "a threadgroup cannot have %lu threads", volumeOf(threads));
          const Tables tables = self.bindings.resolve(*self.pipeline->kernel->entry);
          self.record([=, state = ComputeState(self)] { runGrid(state, tables, groups, threads); });
        });

}  // namespace

ComputePipeline* newComputePipeline(Function& kernel, Error** error) {
  REQUIRE(kernel.entry->type == FunctionType::kernel, "%s is not a kernel", kernel.entry->name);
  return orError(error, [&] {
    // The module's variables are its one kernel's only where it has no other.
    REQUIRE(kernel.module->entries.count > 1 || staticMemoryOf(kernel) <= MAX_THREADGROUP_MEMORY,
            "Threadgroup memory size (%zu) exceeds the maximum threadgroup memory allowed (%lu)",
            staticMemoryOf(kernel), MAX_THREADGROUP_MEMORY);
    ComputePipeline* pipeline = make<ComputePipeline>();
    pipeline->kernel = &kernel;
    return pipeline;
  });
}

Encoder* beginCompute(CommandBuffer& commands) { return beginEncoder<ComputeEncoder>(commands); }
