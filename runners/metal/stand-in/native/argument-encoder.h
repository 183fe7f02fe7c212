// Argument buffers. Their layout is that of the shader's own struct, as the C++ compiler made it.
#pragma once
#include "library.h"

Object* newArgumentEncoder(Function& function, NSUInteger bufferIndex);
