// What each trait changes in the answers about a device. The least limits, features and formats are those of the
// specification's "Required Limits", "Feature Requirements" and "Required Format Support".
#include "imitation.h"
#include <stdlib.h>
#include <string.h>

bool listed(const char *variable, const char *word) {
  const char *list = getenv(variable);
  size_t length = strlen(word);
  for (const char *at = list; at && (at = strstr(at, word)); at++) {
    if ((at == list || at[-1] == ',') && (at[length] == ',' || !at[length])) return true;
  }
  return false;
}

static void least_limits(VkPhysicalDeviceLimits *l) {
  l->maxImageDimension1D = l->maxImageDimension2D = l->maxImageDimensionCube = 4096;
  l->maxImageDimension3D = l->maxImageArrayLayers = l->maxFramebufferLayers = 256;
  l->maxFramebufferWidth = l->maxFramebufferHeight = l->maxViewportDimensions[0] = l->maxViewportDimensions[1] = 4096;
  l->viewportBoundsRange[0] = -8192, l->viewportBoundsRange[1] = 8191;
  l->maxTexelBufferElements = 65536, l->maxUniformBufferRange = 16384, l->maxStorageBufferRange = 1 << 27;
  l->maxPushConstantsSize = 128, l->maxBoundDescriptorSets = 4, l->maxSamplerAllocationCount = 4000;
  l->maxPerStageDescriptorSamplers = l->maxPerStageDescriptorSampledImages = 16;
  l->maxPerStageDescriptorUniformBuffers = 12;
  l->maxPerStageDescriptorStorageBuffers = l->maxPerStageDescriptorStorageImages = 4;
  l->maxPerStageResources = 128;
  l->maxDescriptorSetSamplers = l->maxDescriptorSetSampledImages = 96, l->maxDescriptorSetUniformBuffers = 72;
  l->maxDescriptorSetStorageBuffers = l->maxDescriptorSetStorageImages = 24;
  l->maxDescriptorSetUniformBuffersDynamic = 8, l->maxDescriptorSetStorageBuffersDynamic = 4;
  l->maxVertexInputAttributes = l->maxVertexInputBindings = 16;
  l->maxVertexInputAttributeOffset = 2047, l->maxVertexInputBindingStride = 2048;
  l->maxVertexOutputComponents = l->maxFragmentInputComponents = 64;
  l->maxTessellationControlPerVertexInputComponents = l->maxTessellationControlPerVertexOutputComponents = 64;
  l->maxTessellationEvaluationInputComponents = l->maxTessellationEvaluationOutputComponents = 64;
  l->maxTessellationControlPerPatchOutputComponents = 120, l->maxTessellationControlTotalOutputComponents = 2048;
  l->maxTessellationPatchSize = l->maxGeometryShaderInvocations = 32;
  l->maxGeometryInputComponents = l->maxGeometryOutputComponents = 64;
  l->maxGeometryOutputVertices = 256, l->maxGeometryTotalOutputComponents = 1024;
  l->maxFragmentOutputAttachments = l->maxFragmentCombinedOutputResources = l->maxColorAttachments = 4;
  l->maxComputeSharedMemorySize = 16384, l->maxComputeWorkGroupInvocations = 128;
  l->maxComputeWorkGroupSize[0] = l->maxComputeWorkGroupSize[1] = 128, l->maxComputeWorkGroupSize[2] = 64;
  l->maxDrawIndexedIndexValue = (1 << 24) - 1;
  l->minTexelOffset = l->minTexelGatherOffset = -8, l->maxTexelOffset = l->maxTexelGatherOffset = 7;
  l->minTexelBufferOffsetAlignment = l->minUniformBufferOffsetAlignment = l->minStorageBufferOffsetAlignment = 256;
  l->framebufferColorSampleCounts = l->framebufferDepthSampleCounts = l->framebufferStencilSampleCounts = 1 | 4;
}

void imitate_properties(VkPhysicalDeviceProperties *properties) {
  VkPhysicalDeviceLimits *limits = &properties->limits;
  const char *minor = getenv("IMITATE_MINOR");
  if (minor) properties->apiVersion = VK_MAKE_API_VERSION(0, 1, atoi(minor), 0);
  strcpy(properties->deviceName, "Imitation(TM) GPU [test]");
  if (IMITATES("discrete")) {
    properties->deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
    limits->maxFragmentInputComponents = 116;
    limits->minUniformBufferOffsetAlignment = limits->nonCoherentAtomSize = 256;
    limits->bufferImageGranularity = 1024;
  }
  if (IMITATES("portability")) limits->maxVertexOutputComponents = limits->maxFragmentInputComponents = 124;
  if (IMITATES("least-limits")) least_limits(limits);
}

void imitate_features(VkPhysicalDeviceFeatures *features) {
  if (IMITATES("least-features")) *features = (VkPhysicalDeviceFeatures){.robustBufferAccess = VK_TRUE};
  if (IMITATES("portability")) features->geometryShader = features->shaderFloat64 = features->depthBounds = VK_FALSE;
}

static void zero_members(VkBaseOutStructure *header, size_t size) { memset(header + 1, 0, size - sizeof *header); }

void imitate_chain(void *next) {
  bool least = IMITATES("least-features"), limited = IMITATES("least-limits");
  for (VkBaseOutStructure *each = next; each; each = each->pNext) {
    switch (each->sType) {
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PORTABILITY_SUBSET_FEATURES_KHR: {
      VkPhysicalDevicePortabilitySubsetFeaturesKHR *features = (void *)each;
      zero_members(each, sizeof *features);
      break;
    }
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PORTABILITY_SUBSET_PROPERTIES_KHR:
      ((VkPhysicalDevicePortabilitySubsetPropertiesKHR *)each)->minVertexInputBindingStrideAlignment = 4;
      break;
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES:
      if (least) zero_members(each, sizeof(VkPhysicalDevice16BitStorageFeatures));
      break;
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES:
      if (least) zero_members(each, sizeof(VkPhysicalDeviceVulkan11Features));
      ((VkPhysicalDeviceVulkan11Features *)each)->multiview = VK_TRUE;
      break;
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES: {
      VkPhysicalDeviceVulkan12Features *features = (void *)each;
      if (least) zero_members(each, sizeof *features);
      features->uniformBufferStandardLayout = features->shaderSubgroupExtendedTypes = VK_TRUE;
      // The extension stays on offer, which a device must not then be opened with.
      if (IMITATES("portability")) features->samplerMirrorClampToEdge = VK_FALSE;
      break;
    }
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES:
      if (least) ((VkPhysicalDeviceSubgroupProperties *)each)->supportedStages = VK_SHADER_STAGE_COMPUTE_BIT;
      break;
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_PROPERTIES:
      if (limited) ((VkPhysicalDeviceMaintenance4Properties *)each)->maxBufferSize = 1 << 30;
      break;
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_PROPERTIES_EXT: {
      VkPhysicalDeviceMeshShaderPropertiesEXT *mesh = (void *)each;
      if (!limited) break;
      mesh->maxMeshOutputVertices = mesh->maxMeshOutputPrimitives = 256;
      mesh->maxMeshWorkGroupInvocations = mesh->maxTaskWorkGroupInvocations = 128;
      break;
    }
    default:
      break;
    }
  }
}

static bool among(VkFormat format, const VkFormat *formats, size_t count) {
  while (count--) {
    if (formats[count] == format) return true;
  }
  return false;
}

void imitate_format(VkFormat format, VkFormatProperties *properties) {
  static const VkFormat depth24[] = {VK_FORMAT_X8_D24_UNORM_PACK32, VK_FORMAT_D24_UNORM_S8_UINT};
  static const VkFormat optional[] = {
      VK_FORMAT_S8_UINT,      VK_FORMAT_D16_UNORM_S8_UINT, VK_FORMAT_R8G8B8_UNORM,
      VK_FORMAT_R8G8B8_SNORM, VK_FORMAT_R8G8B8_UINT,       VK_FORMAT_R8G8B8_SINT,
      VK_FORMAT_R16G16B16_UNORM, VK_FORMAT_R16G16B16_SFLOAT, VK_FORMAT_R64_SFLOAT,
  };
  static const VkFormat float32[] = {VK_FORMAT_R32_SFLOAT, VK_FORMAT_R32G32_SFLOAT, VK_FORMAT_R32G32B32A32_SFLOAT};
  bool least = IMITATES("least-features");
  bool lacks24 = least || IMITATES("discrete") || IMITATES("portability");
  if ((lacks24 && among(format, depth24, COUNT(depth24))) || (least && among(format, optional, COUNT(optional)))) {
    *properties = (VkFormatProperties){0};
  }
  if (least && among(format, float32, COUNT(float32))) {
    properties->optimalTilingFeatures &=
        ~(VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT | VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BLEND_BIT);
  }
}

void imitate_memory(VkPhysicalDeviceMemoryProperties *memory) {
  if (!IMITATES("discrete")) return;
  const VkMemoryPropertyFlags visible = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT;
  *memory = (VkPhysicalDeviceMemoryProperties){
      .memoryTypeCount = MEMORY_TYPES,
      .memoryTypes = {[DEVICE_MEMORY] = {VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 0},
                      [UNCACHED_MEMORY] = {visible | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT, 1},
                      [NON_COHERENT_MEMORY] = {visible | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, 1}},
      .memoryHeapCount = 2,
      .memoryHeaps = {{1 << 30, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT}, {1 << 30, 0}},
  };
}

bool offers_extension(const char *name) {
  if (IMITATES("least-features")) return false;
  static const char *const unported[] = {"VK_EXT_mesh_shader", "VK_EXT_transform_feedback"};
  for (size_t i = 0; i < COUNT(unported); i++) {
    if (IMITATES("portability") && !strcmp(name, unported[i])) return false;
  }
  return !listed("IMITATE_WITHOUT", name);
}
