// What a running object or mesh function may ask of the library.
#pragma once
#include "objc.h"

Value* meshOutputs(unsigned index, bool perPrimitive);
void setMeshIndex(unsigned position, unsigned vertex);
void setPrimitiveCount(unsigned count);
void setMeshGrid(const Value& threadgroups);
