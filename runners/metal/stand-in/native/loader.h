// Loads a compiled shader from the bytes of its shared object. `dlopen` would need a file, which a confined process
// cannot open, and would let the shader call any function in the process.
#pragma once
#include <elf.h>

#include "objc.h"

class LoadedModule {
 public:
  LoadedModule() = default;
  LoadedModule(const LoadedModule&) = delete;
  ~LoadedModule();

  // Runs the shader's initializers. Throws a Fault, before any has run, if it needs a symbol that it may not have.
  const Module* load(const std::string& file);

 private:
  char* base = nullptr;
  size_t size = 0;

  template <class T> T* at(uint64_t address) const { return reinterpret_cast<T*>(base + address); }
  void relocate(List<Elf64_Rela> relocations, const Elf64_Sym* symbols, const char* names);
};
