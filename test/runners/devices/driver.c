// The driver's entry points. Handles are the wrapped driver's own, so a command that is not here goes straight to it.
#include "imitation.h"
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

static PFN_vkGetInstanceProcAddr wrapped;
static VkInstance instance;
#define WRAPPED(command) ((PFN_##command)wrapped(instance, #command))

// Queries

static void get_properties(VkPhysicalDevice device, VkPhysicalDeviceProperties *out) {
  WRAPPED(vkGetPhysicalDeviceProperties)(device, out);
  imitate_properties(out);
}

static void get_properties2(VkPhysicalDevice device, VkPhysicalDeviceProperties2 *out) {
  WRAPPED(vkGetPhysicalDeviceProperties2)(device, out);
  imitate_properties(&out->properties);
  imitate_chain(out->pNext);
}

static void get_features(VkPhysicalDevice device, VkPhysicalDeviceFeatures *out) {
  WRAPPED(vkGetPhysicalDeviceFeatures)(device, out);
  imitate_features(out);
}

static void get_features2(VkPhysicalDevice device, VkPhysicalDeviceFeatures2 *out) {
  WRAPPED(vkGetPhysicalDeviceFeatures2)(device, out);
  imitate_features(&out->features);
  imitate_chain(out->pNext);
}

static void get_format(VkPhysicalDevice device, VkFormat format, VkFormatProperties *out) {
  WRAPPED(vkGetPhysicalDeviceFormatProperties)(device, format, out);
  imitate_format(format, out);
}

static void get_format2(VkPhysicalDevice device, VkFormat format, VkFormatProperties2 *out) {
  WRAPPED(vkGetPhysicalDeviceFormatProperties2)(device, format, out);
  VkFormatProperties before = out->formatProperties, *after = &out->formatProperties;
  imitate_format(format, after);
  for (VkBaseOutStructure *each = out->pNext; each; each = each->pNext) {
    if (each->sType != VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_3) continue;
    VkFormatProperties3 *wide = (void *)each;
    wide->optimalTilingFeatures &= ~(VkFlags64)(before.optimalTilingFeatures ^ after->optimalTilingFeatures);
    wide->bufferFeatures &= ~(VkFlags64)(before.bufferFeatures ^ after->bufferFeatures);
  }
}

static void get_memory(VkPhysicalDevice device, VkPhysicalDeviceMemoryProperties *out) {
  WRAPPED(vkGetPhysicalDeviceMemoryProperties)(device, out);
  imitate_memory(out);
}

static void get_memory2(VkPhysicalDevice device, VkPhysicalDeviceMemoryProperties2 *out) {
  get_memory(device, &out->memoryProperties);
}

static VkResult list_extensions(VkPhysicalDevice device, const char *layer, uint32_t *count,
                                VkExtensionProperties *out) {
  static VkExtensionProperties all[1024];
  uint32_t found = COUNT(all) - 1, kept = 0;
  WRAPPED(vkEnumerateDeviceExtensionProperties)(device, layer, &found, all);
  for (uint32_t i = 0; i < found; i++) {
    if (offers_extension(all[i].extensionName)) all[kept++] = all[i];
  }
  if (IMITATES("portability")) all[kept++] = (VkExtensionProperties){VK_KHR_PORTABILITY_SUBSET_EXTENSION_NAME, 1};
  if (!out || *count > kept) *count = kept;
  if (out) memcpy(out, all, *count * sizeof *out);
  return *count < kept ? VK_INCOMPLETE : VK_SUCCESS;
}

// Failures. The command that IMITATE_FAILURE names returns IMITATE_RESULT, and logs IMITATE_WORDS as MoltenVK would.

static VkDebugUtilsMessengerCreateInfoEXT messenger;
static bool lost;

static VkResult create_messenger(VkInstance owner, const VkDebugUtilsMessengerCreateInfoEXT *info,
                                 const VkAllocationCallbacks *allocator, VkDebugUtilsMessengerEXT *out) {
  messenger = *info;
  return WRAPPED(vkCreateDebugUtilsMessengerEXT)(owner, info, allocator, out);
}

static VkResult failure(const char *command) {
  // What follows a lost device fails in another way, which must not hide the cause.
  if (lost) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
  if (!listed("IMITATE_FAILURE", command)) return VK_SUCCESS;
  VkDebugUtilsMessengerCallbackDataEXT data = {VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CALLBACK_DATA_EXT,
                                               .pMessage = getenv("IMITATE_WORDS")};
  if (data.pMessage && messenger.pfnUserCallback) {
    messenger.pfnUserCallback(VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
                              VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT, &data, messenger.pUserData);
  }
  VkResult result = atoi(getenv("IMITATE_RESULT"));
  lost = result == VK_ERROR_DEVICE_LOST;
  return result;
}

#define OR_FAIL(command, ...) (failure(#command) ?: WRAPPED(command)(__VA_ARGS__))

static VkResult create_graphics(VkDevice device, VkPipelineCache cache, uint32_t count,
                                const VkGraphicsPipelineCreateInfo *infos, const VkAllocationCallbacks *allocator,
                                VkPipeline *out) {
  return OR_FAIL(vkCreateGraphicsPipelines, device, cache, count, infos, allocator, out);
}

static VkResult create_compute(VkDevice device, VkPipelineCache cache, uint32_t count,
                               const VkComputePipelineCreateInfo *infos, const VkAllocationCallbacks *allocator,
                               VkPipeline *out) {
  return OR_FAIL(vkCreateComputePipelines, device, cache, count, infos, allocator, out);
}

static VkResult create_module(VkDevice device, const VkShaderModuleCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkShaderModule *out) {
  return OR_FAIL(vkCreateShaderModule, device, info, allocator, out);
}

static VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo *infos, VkFence fence) {
  return OR_FAIL(vkQueueSubmit, queue, count, infos, fence);
}

static VkResult wait_for_fences(VkDevice device, uint32_t count, const VkFence *fences, VkBool32 all, uint64_t time) {
  return OR_FAIL(vkWaitForFences, device, count, fences, all, time);
}

static VkResult reset_pool(VkDevice device, VkCommandPool pool, VkCommandPoolResetFlags flags) {
  return OR_FAIL(vkResetCommandPool, device, pool, flags);
}

// The discrete GPU's memory. The host cannot map the device's, and sees the non-coherent type through a copy that
// only a flush or an invalidation brings up to date.

static struct Allocation {
  VkDeviceMemory memory;
  uint32_t type;
  size_t size;
  char *bytes, *copy;
} allocations[256];

static struct Allocation *allocation_of(VkDeviceMemory memory) {
  for (size_t i = 0; i < COUNT(allocations); i++) {
    if (allocations[i].memory == memory) return &allocations[i];
  }
  abort();
}

static void imitate_requirements(VkMemoryRequirements *needs, uint32_t types) {
  if (!IMITATES("discrete")) return;
  *needs = (VkMemoryRequirements){(needs->size + 1023) / 1024 * 1024, 1024, types};
}

static void get_buffer_needs(VkDevice device, VkBuffer buffer, VkMemoryRequirements *out) {
  WRAPPED(vkGetBufferMemoryRequirements)(device, buffer, out);
  imitate_requirements(out, (1 << MEMORY_TYPES) - 1);
}

static void get_image_needs(VkDevice device, VkImage image, VkMemoryRequirements *out) {
  WRAPPED(vkGetImageMemoryRequirements)(device, image, out);
  imitate_requirements(out, 1 << DEVICE_MEMORY);
}

static VkResult allocate(VkDevice device, const VkMemoryAllocateInfo *info, const VkAllocationCallbacks *allocator,
                         VkDeviceMemory *out) {
  VkMemoryAllocateInfo real = *info;
  real.memoryTypeIndex = 0;
  VkResult result = OR_FAIL(vkAllocateMemory, device, &real, allocator, out);
  uint32_t type = IMITATES("discrete") ? info->memoryTypeIndex : UNCACHED_MEMORY;
  if (!result) *allocation_of(VK_NULL_HANDLE) = (struct Allocation){*out, type, info->allocationSize};
  return result;
}

static void free_memory(VkDevice device, VkDeviceMemory memory, const VkAllocationCallbacks *allocator) {
  struct Allocation *allocation = allocation_of(memory);
  free(allocation->copy);
  *allocation = (struct Allocation){0};
  WRAPPED(vkFreeMemory)(device, memory, allocator);
}

static VkResult map(VkDevice device, VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize size,
                    VkMemoryMapFlags flags, void **out) {
  struct Allocation *allocation = allocation_of(memory);
  if (allocation->type == DEVICE_MEMORY) return VK_ERROR_MEMORY_MAP_FAILED;
  VkResult result = WRAPPED(vkMapMemory)(device, memory, 0, VK_WHOLE_SIZE, flags, (void **)&allocation->bytes);
  if (allocation->type == NON_COHERENT_MEMORY) allocation->copy = calloc(1, allocation->size);
  *out = (allocation->copy ?: allocation->bytes) + offset;
  return result;
}

static VkResult synchronize(uint32_t count, const VkMappedMemoryRange *ranges, bool to_device) {
  for (const VkMappedMemoryRange *range = ranges; range < ranges + count; range++) {
    struct Allocation *allocation = allocation_of(range->memory);
    if (!allocation->copy) continue;
    char *host = allocation->copy + range->offset, *device = allocation->bytes + range->offset;
    size_t size = range->size == VK_WHOLE_SIZE ? allocation->size - range->offset : range->size;
    memcpy(to_device ? device : host, to_device ? host : device, size);
  }
  return VK_SUCCESS;
}

static VkResult flush(VkDevice device, uint32_t count, const VkMappedMemoryRange *ranges) {
  return synchronize(count, ranges, true);
}

static VkResult invalidate(VkDevice device, uint32_t count, const VkMappedMemoryRange *ranges) {
  return synchronize(count, ranges, false);
}

// Creation and lookup

static VkResult create_instance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator,
                                VkInstance *out) {
  VkResult result = ((PFN_vkCreateInstance)wrapped(NULL, "vkCreateInstance"))(info, allocator, out);
  if (!result) instance = *out;
  return result;
}

static VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkDevice *out) {
  const char *names[info->enabledExtensionCount + 1];
  VkDeviceCreateInfo real = *info;
  real.ppEnabledExtensionNames = names;
  real.enabledExtensionCount = 0;
  for (uint32_t i = 0; i < info->enabledExtensionCount; i++) {
    const char *name = info->ppEnabledExtensionNames[i];
    if (strcmp(name, VK_KHR_PORTABILITY_SUBSET_EXTENSION_NAME)) names[real.enabledExtensionCount++] = name;
  }
  return OR_FAIL(vkCreateDevice, physical, &real, allocator, out);
}

static PFN_vkVoidFunction device_command(VkDevice device, const char *name);

// The conditional makes the compiler check each function's type.
#define OWN(command, function) {#command, (PFN_vkVoidFunction)(true ? function : (PFN_##command)NULL)}
#define OWN_2(command, function) OWN(command, function), OWN(command##2, function##2), OWN(command##2KHR, function##2)

static PFN_vkVoidFunction own_or(PFN_vkVoidFunction theirs, const char *name) {
  const struct {
    const char *name;
    PFN_vkVoidFunction function;
  } commands[] = {
      OWN(vkCreateInstance, create_instance),
      OWN(vkCreateDevice, create_device),
      OWN(vkGetDeviceProcAddr, device_command),
      OWN_2(vkGetPhysicalDeviceProperties, get_properties),
      OWN_2(vkGetPhysicalDeviceFeatures, get_features),
      OWN_2(vkGetPhysicalDeviceFormatProperties, get_format),
      OWN_2(vkGetPhysicalDeviceMemoryProperties, get_memory),
      OWN(vkEnumerateDeviceExtensionProperties, list_extensions),
      OWN(vkCreateDebugUtilsMessengerEXT, create_messenger),
      OWN(vkCreateGraphicsPipelines, create_graphics),
      OWN(vkCreateComputePipelines, create_compute),
      OWN(vkCreateShaderModule, create_module),
      OWN(vkQueueSubmit, submit),
      OWN(vkWaitForFences, wait_for_fences),
      OWN(vkResetCommandPool, reset_pool),
      OWN(vkGetBufferMemoryRequirements, get_buffer_needs),
      OWN(vkGetImageMemoryRequirements, get_image_needs),
      OWN(vkAllocateMemory, allocate),
      OWN(vkFreeMemory, free_memory),
      OWN(vkMapMemory, map),
      OWN(vkFlushMappedMemoryRanges, flush),
      OWN(vkInvalidateMappedMemoryRanges, invalidate),
  };
  for (size_t i = 0; theirs && i < COUNT(commands); i++) {
    if (!strcmp(name, commands[i].name)) return commands[i].function;
  }
  return theirs;
}

static PFN_vkVoidFunction device_command(VkDevice device, const char *name) {
  return own_or(WRAPPED(vkGetDeviceProcAddr)(device, name), name);
}

#define EXPORTED __attribute__((visibility("default")))

EXPORTED VkResult vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version) {
  void *library = dlopen(getenv("IMITATE_OVER"), RTLD_NOW | RTLD_LOCAL);
  if (!library) return VK_ERROR_INCOMPATIBLE_DRIVER;
  wrapped = dlsym(library, "vk_icdGetInstanceProcAddr");
  // From version 6 on, the loader would look further functions up.
  if (*version > 5) *version = 5;
  return ((VkResult (*)(uint32_t *))dlsym(library, __func__))(version);
}

EXPORTED PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance owner, const char *name) {
  return own_or(wrapped(owner, name), name);
}
