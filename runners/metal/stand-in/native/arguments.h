// One stage's buffer, texture and sampler tables, as an encoder fills them and as a function needs them.
#pragma once
#include "library.h"
#include "resources.h"

// Of an element of a member, from the start of the argument buffer.
inline NSUInteger offsetIn(uint8_t* buffer, const Member& member, unsigned element) {
  return static_cast<const uint8_t*>(member.locate(buffer)) - buffer + element * member.stride;
}

// As Metal's messages have it: "Vertex".
const char* titleOf(FunctionType type);

struct Bindings {
  struct BufferBinding {
    Ref<Buffer> buffer;
    NSUInteger offset = 0;
  } buffers[MAX_BUFFERS];
  Ref<Texture> textures[MAX_TEXTURES];
  Ref<SamplerState> samplers[MAX_SAMPLERS];
  NSUInteger threadgroupLengths[MAX_BUFFERS] = {};
  // What `useResource` has made resident, each with its MTLResourceUsage.
  std::vector<std::pair<Ref<Object>, NSUInteger>> resident;

  void setBuffer(Buffer* buffer, NSUInteger offset, NSUInteger index);
  void setTexture(Texture* texture, NSUInteger index);
  void setSampler(SamplerState* sampler, NSUInteger index);
  void use(Object* resource, NSUInteger usage);

  // Throws if the function uses anything that is missing or that does not suit it. Threadgroup memory is left null.
  Tables resolve(const Entry& entry) const;
};
