#include "arguments.h"

namespace {

const char* const TEXTURE_TYPE_NAMES[] = {
    "1D", "1DArray", "2D", "2DArray", "2DMultisample", "Cube", "CubeArray", "3D", "2DMultisampleArray", "TextureBuffer",
};

// `Use` is an argument, or a member of an argument buffer.
template <class Use> void checkSuits(const Buffer& buffer, NSUInteger offset, const Use& argument, unsigned index) {
  REQUIRE(offset % 16 == 0, "the offset %lu of the buffer for %s is not a multiple of 16", offset, argument.name);
  REQUIRE(buffer.length - offset >= argument.demand.size,
          "the buffer at index %u has space for %lu bytes, but %s has a length of %lu", index, buffer.length - offset,
          argument.name, argument.demand.size);
}

template <class Use> void checkSuits(const Texture& texture, const Use& argument, unsigned index) {
  const Demand& demand = argument.demand;
  const Format& format = *texture.format;
  REQUIRE(texture.type == demand.type,
          "incorrect type of texture (MTLTextureType%s) bound at index %u (expect MTLTextureType%s) for %s",
          TEXTURE_TYPE_NAMES[texture.type], index, TEXTURE_TYPE_NAMES[demand.type], argument.name);
  REQUIRE(format.kind() == demand.kind && (format.depth || !demand.depth),
          "the pixel format (MTLPixelFormat%s) of the texture bound at index %u is incompatible with the type of %s",
          format.name.c_str(), index, argument.name);
  REQUIRE(!demand.reads || texture.usage & ShaderRead, "%s is read, but its texture lacks MTLTextureUsageShaderRead",
          argument.name);
  REQUIRE(!demand.writes || texture.usage & ShaderWrite,
          "%s is written, but its texture lacks MTLTextureUsageShaderWrite", argument.name);
}

void checkResident(const Bindings& bindings, const Object* resource, const Member& member) {
  constexpr NSUInteger READ = 1, WRITE = 2;
  NSUInteger usage = 0;
  for (const auto& [object, declared] : bindings.resident) usage |= object == resource ? declared : 0;
  const NSUInteger needed = (member.demand.reads ? READ : 0) | (member.demand.writes ? WRITE : 0);
  REQUIRE((usage & needed) == needed, "%s is in an argument buffer, and useResource has not declared its usage",
          member.name);
}

void checkMember(const Bindings& bindings, const Argument& argument, const Member& member, unsigned element) {
  const auto& [buffer, start] = bindings.buffers[argument.index];
  const auto found = buffer->encoded.find(start + offsetIn(buffer->bytes + start, member, element));
  const unsigned id = member.id + element;
  REQUIRE(found != buffer->encoded.end(), "missing binding at index %u of the argument buffer %s for %s", id,
          argument.name, member.name);
  if (member.demand.table == Table::sampler) return;
  const Object* resource = found->second.object;
  if (member.demand.table == Table::buffer)
    checkSuits(*static_cast<const Buffer*>(resource), found->second.offset, member, id);
  else
    checkSuits(*static_cast<const Texture*>(resource), member, id);
  checkResident(bindings, resource, member);
}

void resolveOne(const Bindings& bindings, const Argument& argument, unsigned index, Tables& tables) {
  const auto expectBound = [&](bool bound, const char* what) {
    REQUIRE(bound, "missing %s binding at index %u for %s", what, index, argument.name);
  };
  switch (argument.demand.table) {
    case Table::buffer: {
      expectBound(index < MAX_BUFFERS && bindings.buffers[index].buffer, "buffer");
      const auto& [buffer, offset] = bindings.buffers[index];
      checkSuits(*buffer, offset, argument, index);
      for (const Member& member : argument.members) {
        if (!member.active || member.demand.table == Table::constant) continue;
        for (unsigned element = 0; element < member.demand.count; element++)
          checkMember(bindings, argument, member, element);
      }
      tables.buffers[index] = buffer->bytes + offset;
      break;
    }
    case Table::texture:
      expectBound(index < MAX_TEXTURES && bindings.textures[index], "texture");
      checkSuits(*bindings.textures[index], argument, index);
      tables.textures[index] = bindings.textures[index];
      break;
    case Table::sampler:
      expectBound(index < MAX_SAMPLERS && bindings.samplers[index], "sampler");
      tables.samplers[index] = *bindings.samplers[index];
      break;
    case Table::threadgroup:
      expectBound(index < MAX_BUFFERS && bindings.threadgroupLengths[index], "threadgroupMemory");
      REQUIRE(bindings.threadgroupLengths[index] >= argument.demand.size, "the threadgroup memory for %s is too short",
              argument.name);
      break;
    case Table::constant: break;
  }
}

}  // namespace

const char* titleOf(FunctionType type) {
  constexpr const char* TITLES[] = {"", "Vertex", "Fragment", "Compute", "", "", "", "Mesh", "Object"};
  return TITLES[int(type)];
}

void Bindings::setBuffer(Buffer* buffer, NSUInteger offset, NSUInteger index) {
  REQUIRE(index < MAX_BUFFERS, "index %lu is past the last buffer slot", index);
  REQUIRE(offset < buffer->length && offset % 4 == 0, "offset %lu is misaligned or past the buffer's %zu bytes", offset,
          buffer->length);
  buffers[index] = {buffer, offset};
}

void Bindings::setTexture(Texture* texture, NSUInteger index) {
  REQUIRE(index < MAX_TEXTURES, "index %lu is past the last texture slot", index);
  textures[index] = texture;
}

void Bindings::setSampler(SamplerState* sampler, NSUInteger index) {
  REQUIRE(index < MAX_SAMPLERS, "index %lu is past the last sampler slot", index);
  samplers[index] = sampler;
}

void Bindings::use(Object* resource, NSUInteger usage) {
  REQUIRE(resource->isa == classOf<Buffer> || resource->isa == classOf<Texture>, "a %s is no resource",
          resource->isa->name);
  resident.emplace_back(resource, usage);
}

Tables Bindings::resolve(const Entry& entry) const {
  Tables tables{};
  try {
    for (const Argument& argument : entry.arguments) {
      for (unsigned element = 0; argument.active && element < argument.demand.count; element++) {
        resolveOne(*this, argument, argument.index + element, tables);
      }
    }
  } catch (const Fault& fault) {
    fail("%s Function(%s): %s", titleOf(entry.type), entry.name, fault.message.c_str());
  }
  return tables;
}
