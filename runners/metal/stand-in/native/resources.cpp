#include "resources.h"

#include <sys/mman.h>
#include <unistd.h>

namespace {

// Address space alone: nothing backs it.
constexpr size_t GUARD = 64 << 20;

size_t roundUp(size_t size, size_t step) { return (size + step - 1) / step * step; }

void checkTexture(const TextureState& texture) {
  const NSUInteger type = texture.type, largest = std::max({texture.width, texture.height, texture.depth});
  const bool line = type == Type1D || type == Type1DArray || type == TypeTextureBuffer;
  const bool array = type == Type1DArray || type == Type2DArray || type == TypeCubeArray;
  REQUIRE(type <= TypeTextureBuffer && type != Type2DMultisampleArray, "the stand-in has no texture type %lu", type);
  REQUIRE(texture.storageMode == PRIVATE_STORAGE, "only private textures work on every Mac");
  REQUIRE(texture.width && texture.height && texture.depth && texture.arrayLength && texture.levels,
          "an extent is zero");
  REQUIRE(type == TypeTextureBuffer || largest <= (type == Type3D ? 2048 : 16384), "an extent of %lu is too large",
          largest);
  REQUIRE(!line || (texture.height == 1 && texture.levels == 1), "a 1D texture has one row and one level");
  REQUIRE(!line || !(texture.usage & RenderTarget), "a 1D texture cannot be a render target");
  REQUIRE(type == Type3D || texture.depth == 1, "only a 3D texture has depth");
  REQUIRE(array || texture.arrayLength == 1, "only an array texture has an arrayLength");
  REQUIRE((type != TypeCube && type != TypeCubeArray) || texture.width == texture.height,
          "a cube's faces must be square");
  REQUIRE(texture.levels <= 32 && largest >> (texture.levels - 1), "%lu mip levels are too many", texture.levels);
  REQUIRE(supportsSampleCount(texture.samples), "sampleCount %lu is not supported", texture.samples);
  REQUIRE((type == Type2DMultisample) == (texture.samples > 1), "sampleCount does not suit the texture type");
}

Ref<Texture> describedTexture(const TextureState& state) {
  checkTexture(state);
  const auto texture = Ref<Texture>::fresh();
  static_cast<TextureState&>(*texture) = state;
  texture->format = &pixelFormat(state.pixelFormat);
  return texture;
}

// Views change type only within these families.
int familyOf(NSUInteger type) {
  if (type == Type2DArray || type == TypeCube || type == TypeCubeArray) return Type2D;
  return type == Type1DArray ? int(Type1D) : int(type);
}

Texture* newView(Texture& base, NSUInteger format, NSUInteger type, Range levels, Range slices) {
  REQUIRE(format == base.pixelFormat, "a view of another format needs MTLTextureUsagePixelFormatView");
  REQUIRE(familyOf(type) == familyOf(base.type), "a texture of type %lu has no view of type %lu", base.type, type);
  REQUIRE(levels.location + levels.length <= base.levels && levels.length, "the levels are not the texture's");
  REQUIRE(slices.location + slices.length <= base.slices(), "the slices are not the texture's");
  const NSUInteger faces = type == TypeCube || type == TypeCubeArray ? 6 : 1;
  REQUIRE(slices.length % faces == 0, "a cube has six slices");
  TextureState state = base;
  const MipLevel& top = base.mips[levels.location];
  state.type = type, state.levels = levels.length, state.arrayLength = slices.length / faces;
  state.width = top.width, state.height = top.height, state.depth = type == Type3D ? top.layers : 1;
  const Ref<Texture> view = describedTexture(state);
  view->parent = &base;
  for (unsigned level = levels.location; level < levels.location + levels.length; level++) {
    const MipLevel& mip = base.mips[level];
    uint8_t* first = base.texel({0, 0, unsigned(slices.location), level, 0});
    view->mips.push_back({first, mip.width, mip.height, type == Type3D ? mip.layers : slices.length});
  }
  return view.handOver();
}

const auto bufferClass =
    Define<Buffer>("MTLBuffer", "MTLResource")
        .on("contents", [](Buffer& self) { return self.shared ? self.bytes : nullptr; })
        .on("newTextureWithDescriptor:offset:bytesPerRow:",
            [](Buffer& self, TextureDescriptor* descriptor, NSUInteger offset, NSUInteger row) {
              const Ref<Texture> texture = describedTexture(*descriptor);
              REQUIRE(texture->type == TypeTextureBuffer && !self.shared,
                      "the stand-in makes only texture buffers, of private buffers");
              REQUIRE(offset % 256 == 0 && row % 256 == 0, "offset and bytesPerRow must be multiples of 256");
              REQUIRE(texture->width * texture->format->bytes <= row && offset + row <= self.length,
                      "the texels do not fit");
              texture->parent = &self;
              texture->mips.push_back({self.bytes + offset, texture->width, 1, 1});
              return texture.handOver();
            });

const Class& resourceClass = defineClass("MTLResource", "NSObject");

const auto textureClass = Define<Texture>("MTLTexture", "MTLResource")
                              .on("newTextureViewWithPixelFormat:textureType:levels:slices:",
                                  [](Texture& self, NSUInteger format, NSUInteger type, Range levels, Range slices) {
                                    return newView(self, format, type, levels, slices);
                                  });

const auto textureDescriptorClass = Define<TextureDescriptor>("MTLTextureDescriptor")
                                        .creatable()
                                        .setter<&TextureState::type>("setTextureType:")
                                        .setter<&TextureState::pixelFormat>("setPixelFormat:")
                                        .setter<&TextureState::width>("setWidth:")
                                        .setter<&TextureState::height>("setHeight:")
                                        .setter<&TextureState::depth>("setDepth:")
                                        .setter<&TextureState::arrayLength>("setArrayLength:")
                                        .setter<&TextureState::levels>("setMipmapLevelCount:")
                                        .setter<&TextureState::samples>("setSampleCount:")
                                        .setter<&TextureState::usage>("setUsage:")
                                        .setter<&TextureState::storageMode>("setStorageMode:");

const auto samplerDescriptorClass = Define<SamplerDescriptor>("MTLSamplerDescriptor")
                                        .creatable()
                                        .setter<&Sampler::minFilter>("setMinFilter:")
                                        .setter<&Sampler::magFilter>("setMagFilter:")
                                        .setter<&Sampler::mipFilter>("setMipFilter:")
                                        .setter<&Sampler::sAddress>("setSAddressMode:")
                                        .setter<&Sampler::tAddress>("setTAddressMode:")
                                        .setter<&Sampler::rAddress>("setRAddressMode:")
                                        .setter<&Sampler::border>("setBorderColor:")
                                        .setter<&Sampler::normalized>("setNormalizedCoordinates:")
                                        .setter<&SamplerOptions::supportsArgumentBuffers>("setSupportArgumentBuffers:")
                                        .setter<&Sampler::lodMin>("setLodMinClamp:")
                                        .setter<&Sampler::lodMax>("setLodMaxClamp:")
                                        .setter<&Sampler::compare>("setCompareFunction:");

const auto samplerClass = Define<SamplerState>("MTLSamplerState");

}  // namespace

void GuardedMemory::allocate(size_t size) {
  const size_t usable = roundUp(size, sysconf(_SC_PAGESIZE));
  void* reserved = mmap(nullptr, usable + 2 * GUARD, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  REQUIRE(reserved != MAP_FAILED, "there is no memory for %zu bytes", size);
  mapping = reserved, mapped = usable + 2 * GUARD;
  uint8_t* start = static_cast<uint8_t*>(mapping) + GUARD;
  REQUIRE(mprotect(start, usable, PROT_READ | PROT_WRITE) == 0, "there is no memory for %zu bytes", size);
  bytes = start + usable - roundUp(size, 16), length = size;
}

GuardedMemory::~GuardedMemory() {
  if (mapping) munmap(mapping, mapped);
}

bool supportsSampleCount(NSUInteger count) { return count == 1 || count == 2 || count == 4 || count == 8; }

Buffer* newBuffer(NSUInteger length, NSUInteger options) {
  REQUIRE(length > 0 && length <= MAX_BUFFER_LENGTH, "a buffer cannot have %lu bytes", length);
  REQUIRE(options == 0 || options == PRIVATE_STORAGE << 4, "the stand-in has shared and private buffers only");
  const auto buffer = Ref<Buffer>::fresh();
  buffer->shared = options == 0;
  buffer->allocate(length);
  return buffer.handOver();
}

Texture* newTexture(const TextureState& descriptor) {
  const Ref<Texture> texture = describedTexture(descriptor);
  const auto bytesOf = [&](const MipLevel& mip) {
    return mip.width * mip.height * mip.layers * texture->samples * texture->format->bytes;
  };
  size_t total = 0;
  for (unsigned level = 0; level < texture->levels; level++) {
    const auto shrunk = [&](NSUInteger extent) { return std::max<NSUInteger>(extent >> level, 1); };
    texture->mips.push_back(
        {nullptr, shrunk(texture->width), shrunk(texture->height), shrunk(texture->depth) * texture->slices()});
    total += bytesOf(texture->mips.back());
  }
  REQUIRE(total <= 2 * MAX_BUFFER_LENGTH, "there is no memory for %zu bytes", total);
  texture->memory.allocate(total);
  uint8_t* next = static_cast<uint8_t*>(memset(texture->memory.bytes, POISON, total));
  for (MipLevel& mip : texture->mips) mip.texels = next, next += bytesOf(mip);
  return texture.handOver();
}

SamplerState* newSampler(const SamplerOptions& descriptor) {
  const auto clamps = [](NSUInteger mode) { return mode == 0 || mode == 4 || mode == 5; };
  REQUIRE(descriptor.normalized ||
              (clamps(descriptor.sAddress) && clamps(descriptor.tAddress) && clamps(descriptor.rAddress) &&
               descriptor.mipFilter == 0 && descriptor.minFilter == descriptor.magFilter),
          "a sampler without normalized coordinates must clamp, have one filter and use no mip levels");
  SamplerState* sampler = make<SamplerState>();
  static_cast<SamplerOptions&>(*sampler) = descriptor;
  return sampler;
}
