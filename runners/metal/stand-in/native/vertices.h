#pragma once
#include "geometry.h"

// Runs the vertex function once. `input` gives the value of each of its inputs.
Outputs shadeVertex(const Draw& draw, const std::function<Value(const Port&)>& input);
