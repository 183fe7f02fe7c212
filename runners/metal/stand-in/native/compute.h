#pragma once
#include "attributes.h"
#include "grid.h"

struct ComputePipelineDescriptor : Object {
  Ref<Function> kernel;
  Ref<StageInputDescriptor> stageInput;
};

struct ComputePipeline : Object {
  Ref<Function> kernel;
  StageInput input;
  // Zero where no attribute is fetched by an index.
  NSUInteger indexBytes = 0, indexBufferIndex = 0;
};

ComputePipeline* newComputePipeline(const ComputePipelineDescriptor& descriptor, Error** error);
