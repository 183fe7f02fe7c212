// Buffers, textures and samplers.
#pragma once
#include "formats.h"

// What Metal leaves undefined is filled with this, so that relying on it shows.
constexpr uint8_t POISON = 0xCD;

// Zeroed memory that ends at unmapped pages, so that a shader which runs past it faults and harms nothing else.
class GuardedMemory {
  void* mapping = nullptr;
  size_t mapped = 0;

 public:
  uint8_t* bytes = nullptr;
  size_t length = 0;

  GuardedMemory() = default;
  GuardedMemory(const GuardedMemory&) = delete;
  ~GuardedMemory();
  void allocate(size_t size);
};

constexpr NSUInteger MAX_BUFFER_LENGTH = 1 << 30;

// What an argument encoder has put in a buffer: a buffer from `offset` on, a texture or a sampler.
struct Encoded {
  Ref<Object> object;
  NSUInteger offset = 0;
};

struct Buffer : Object, GuardedMemory {
  bool shared = true;
  // By where each lies.
  std::unordered_map<NSUInteger, Encoded> encoded;
};

enum TextureUsage { ShaderRead = 1, ShaderWrite = 2, RenderTarget = 4 };
constexpr NSUInteger PRIVATE_STORAGE = 2;

struct TextureState : TextureExtent {
  NSUInteger pixelFormat = 70, usage = ShaderRead, storageMode = 1;
};

struct TextureDescriptor : Object, TextureState {};

struct MipLevel {
  uint8_t* texels;
  // `layers` counts depth, or slices.
  NSUInteger width, height, layers;
};

struct Texture : Object, TextureState {
  const Format* format = nullptr;
  std::vector<MipLevel> mips;
  GuardedMemory memory;
  // The texture or buffer whose memory it uses, if not its own.
  Ref<Object> parent;

  bool cube() const { return type == TypeCube || type == TypeCubeArray; }
  NSUInteger slices() const { return arrayLength * (cube() ? 6 : 1); }
  // Null outside the texture.
  uint8_t* texel(TexelAddress at) const {
    if (at.level >= levels) return nullptr;
    const MipLevel& mip = mips[at.level];
    if (at.x >= mip.width || at.y >= mip.height || at.z >= mip.layers || at.sample >= samples) return nullptr;
    return mip.texels + (((at.z * mip.height + at.y) * mip.width + at.x) * samples + at.sample) * format->bytes;
  }
};

struct SamplerOptions : Sampler {
  bool supportsArgumentBuffers = false;
};
struct SamplerDescriptor : Object, SamplerOptions {};
struct SamplerState : Object, SamplerOptions {};

bool supportsSampleCount(NSUInteger count);
Buffer* newBuffer(NSUInteger length, NSUInteger options);
Texture* newTexture(const TextureState& descriptor);
SamplerState* newSampler(const SamplerOptions& descriptor);

Value lookUpTexture(const TextureExtent* texture, const Sampler& sampler, const Lookup& lookup);
Value readTexture(const TextureExtent* texture, TexelAddress at);
void writeTexture(const TextureExtent* texture, TexelAddress at, const Value& value);
