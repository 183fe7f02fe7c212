#include "library.h"

#include "argument-encoder.h"

namespace {

// Each calls `standIn_reply` before it returns: with the reason if it returns false.
struct Host {
  // With no function, it only judges the source. With one, its reply is the bytes of the compiled module.
  bool (*compile)(const char* source, const char* function, const char* constants);
  bool (*link)(const char* vertexSource, const char* vertex, const char* fragmentSource, const char* fragment);
} host;

std::string hostReply;

void expectSuccess(bool succeeded) {
  if (!succeeded) throw Fault{hostReply};
}

struct ConstantValues : Object {
  // A line for each: its index, its MSL type and its bytes as an integer.
  std::string lines;
};

constexpr struct {
  NSUInteger value;
  const char* name;
  size_t size;
} DATA_TYPES[] = {
    {3, "float", 4}, {16, "half", 2},  {29, "int", 4},  {33, "uint", 4}, {37, "short", 2}, {41, "ushort", 2},
    {45, "char", 1}, {49, "uchar", 1}, {53, "bool", 1}, {81, "long", 8}, {85, "ulong", 8},
};

Function* newFunction(Library& library, const std::string& name, const ConstantValues& values) {
  expectSuccess(host.compile(library.source.c_str(), name.c_str(), values.lines.c_str()));
  const auto function = Ref<Function>::fresh();
  function->library = &library;
  try {
    function->module = function->code.load(hostReply);
  } catch (const Fault& fault) {
    // Not a refusal: the shader may be sound.
    recordMisuse("the stand-in cannot load a compiled shader: " + fault.message);
    return nullptr;
  }
  *function->module->services = &SERVICES;
  for (const Entry* entry : function->module->entries)
    if (name == entry->name) function->entry = entry;
  REQUIRE(function->entry, "Function %s was not found in the library", name.c_str());
  return function.handOver();
}

const auto optionsClass = Define<CompileOptions>("MTLCompileOptions")
                              .creatable()
                              .setter<&CompileOptions::languageVersion>("setLanguageVersion:")
                              .setter<&CompileOptions::mathMode>("setMathMode:")
                              .setter<&CompileOptions::preciseFunctions>("setMathFloatingPointFunctions:")
                              .setter<&CompileOptions::preserveInvariance>("setPreserveInvariance:")
                              .on("setFastMathEnabled:", [](CompileOptions& self, bool fast) {
                                self.mathMode = fast ? 2 : 0, self.preciseFunctions = !fast;
                              });

const auto valuesClass = Define<ConstantValues>("MTLFunctionConstantValues")
                             .creatable()
                             .on("setConstantValue:type:atIndex:",
                                 [](ConstantValues& self, const void* value, NSUInteger type, NSUInteger index) {
                                   const auto found = std::find_if(std::begin(DATA_TYPES), std::end(DATA_TYPES),
                                                                   [&](auto& each) { return each.value == type; });
                                   REQUIRE(found != std::end(DATA_TYPES), "%lu is no scalar MTLDataType", type);
                                   uint64_t bits = 0;
                                   memcpy(&bits, value, found->size);
                                   self.lines +=
                                       std::to_string(index) + " " + found->name + " " + std::to_string(bits) + "\n";
                                 });

const auto libraryClass = Define<Library>("MTLLibrary")
                              .on("newFunctionWithName:constantValues:error:",
                                  [](Library& self, String* name, ConstantValues* values, Error** error) {
                                    return orError(error, [&] { return newFunction(self, name->text, *values); });
                                  });

const auto functionClass =
    Define<Function>("MTLFunction")
        .on("functionType", [](Function& self) { return self.entry->type; })
        .on("patchControlPointCount", [](Function& self) { return int64_t(self.entry->patch.controlPoints); })
        .on("newArgumentEncoderWithBufferIndex:",
            [](Function& self, NSUInteger index) { return newArgumentEncoder(self, index); });

}  // namespace

Library* newLibrary(const std::string& source, const CompileOptions& options, Error** error) {
  REQUIRE(options.mathMode == 0 && options.preciseFunctions, "fast math is on, and the stand-in has only safe math");
  REQUIRE(options.languageVersion >= (2 << 16 | 4), "the language version is unset or older than 2.4");
  return orError(error, [&] {
    expectSuccess(host.compile(source.c_str(), nullptr, ""));
    Library* library = make<Library>();
    library->source = source;
    return library;
  });
}

void checkInterface(const Function& vertex, const Function& fragment) {
  expectSuccess(host.link(vertex.library->source.c_str(), vertex.entry->name, fragment.library->source.c_str(),
                          fragment.entry->name));
}

EXPORT void standIn_setHost(decltype(Host::compile) compile, decltype(Host::link) link) { host = {compile, link}; }
EXPORT void standIn_reply(const char* bytes, size_t length) { hostReply.assign(bytes, length); }
