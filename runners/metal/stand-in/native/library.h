// Libraries and functions. Reading, checking and compiling MSL are the host's work: see ../compiler.ts.
#pragma once
#include "foundation.h"
#include "loader.h"

struct CompileOptions : Object {
  NSUInteger languageVersion = 0, mathMode = 2, preciseFunctions = 0;
  bool preserveInvariance = false;
};

struct Library : Object {
  std::string source;
};

struct Function : Object {
  Ref<Library> library;
  LoadedModule code;
  const Module* module = nullptr;
  const Entry* entry = nullptr;
};

Library* newLibrary(const std::string& source, const CompileOptions& options, Error** error);

// Throws if the project's checker refuses the pair.
void checkInterface(const Function& vertex, const Function& fragment);

extern const Services SERVICES;
