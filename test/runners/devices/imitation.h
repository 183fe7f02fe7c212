// A Vulkan driver that wraps another and reports a different device. Shaders still run on the wrapped driver; the
// validation layers hold us to what this one reports. docs/vulkan.md lists the variables that steer it.
#pragma once
#define VK_NO_PROTOTYPES
#define VK_ENABLE_BETA_EXTENSIONS
#include <stdbool.h>
#include <vulkan/vulkan.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

// Whether the variable, a list with commas, holds the word.
bool listed(const char *variable, const char *word);
#define IMITATES(trait) listed("IMITATE", trait)

// Each edits what the wrapped driver answered.
void imitate_properties(VkPhysicalDeviceProperties *properties);
void imitate_features(VkPhysicalDeviceFeatures *features);
void imitate_chain(void *next);
void imitate_format(VkFormat format, VkFormatProperties *properties);
void imitate_memory(VkPhysicalDeviceMemoryProperties *memory);
bool offers_extension(const char *name);

// The memory types of the discrete GPU.
enum { DEVICE_MEMORY, UNCACHED_MEMORY, NON_COHERENT_MEMORY, MEMORY_TYPES };
