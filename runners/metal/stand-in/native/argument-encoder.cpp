#include "argument-encoder.h"

#include "arguments.h"

namespace {

struct ArgumentEncoder : Object {
  // It keeps `argument` loaded.
  Ref<Function> function;
  const Argument* argument = nullptr;
  Ref<Buffer> buffer;
  NSUInteger start = 0;

  // Where in the buffer the member or element of that id lies.
  NSUInteger offsetOf(NSUInteger id, Table table, const char* what) const {
    REQUIRE(buffer, "no argument buffer is set");
    for (const Member& member : argument->members) {
      if (id - member.id >= member.demand.count) continue;
      REQUIRE(member.demand.table == table, "index %lu of %s is %s, which is no %s", id, argument->name, member.name,
              what);
      return start + offsetIn(buffer->bytes + start, member, id - member.id);
    }
    fail("%s has no member at index %lu", argument->name, id);
  }

  template <class T> void encode(NSUInteger id, Table table, const char* what, const T& value, Encoded encoded) {
    const NSUInteger offset = offsetOf(id, table, what);
    memcpy(buffer->bytes + offset, &value, sizeof value);
    buffer->encoded[offset] = encoded;
  }
};

const auto argumentEncoderClass =
    Define<ArgumentEncoder>("MTLArgumentEncoder")
        .on("encodedLength", [](ArgumentEncoder& self) { return self.argument->demand.size; })
        .on("setArgumentBuffer:offset:",
            [](ArgumentEncoder& self, Buffer* buffer, NSUInteger offset) {
              REQUIRE(buffer->shared && offset % 16 == 0 && offset + self.argument->demand.size <= buffer->length,
                      "the buffer is private or too short, or the offset is misaligned");
              self.buffer = buffer, self.start = offset;
            })
        .on("setBuffer:offset:atIndex:",
            [](ArgumentEncoder& self, Buffer* buffer, NSUInteger offset, NSUInteger id) {
              REQUIRE(offset < buffer->length, "offset %lu is past the buffer's %zu bytes", offset, buffer->length);
              self.encode(id, Table::buffer, "buffer", buffer->bytes + offset, {buffer, offset});
            })
        .on("setTexture:atIndex:",
            [](ArgumentEncoder& self, Texture* texture, NSUInteger id) {
              self.encode<const TextureExtent*>(id, Table::texture, "texture", texture, {texture});
            })
        .on("setSamplerState:atIndex:",
            [](ArgumentEncoder& self, SamplerState* sampler, NSUInteger id) {
              REQUIRE(sampler->supportsArgumentBuffers, "the sampler was made without supportArgumentBuffers");
              self.encode<Sampler>(id, Table::sampler, "sampler", *sampler, {sampler});
            })
        .on("constantDataAtIndex:", [](ArgumentEncoder& self, NSUInteger id) {
          const NSUInteger offset = self.offsetOf(id, Table::constant, "constant");
          return self.buffer->bytes + offset;
        });

}  // namespace

Object* newArgumentEncoder(Function& function, NSUInteger bufferIndex) {
  for (const Argument& argument : function.entry->arguments) {
    if (argument.index != bufferIndex || !argument.members.count) continue;
    ArgumentEncoder* encoder = make<ArgumentEncoder>();
    encoder->function = &function, encoder->argument = &argument;
    return encoder;
  }
  fail("buffer %lu of %s is no argument buffer", bufferIndex, function.entry->name);
}
