// What a running shader may ask of the library.
#include "fragments.h"
#include "library.h"
#include "meshes.h"

const Services SERVICES = {
    .lookUp = lookUpTexture,
    .read = readTexture,
    .write = writeTexture,
    .derivative =
        [](const Value& value, int axis, const void* site) {
          Value both[2];
          differences(value, site, both);
          return both[axis];
        },
    .interpolate = [](unsigned input, Sampling sampling,
                      const Value& at) { return Shading::current().interpolate(input, sampling, at); },
    .sampleCount = [] { return Shading::current().samples; },
    .samplePosition =
        [](unsigned sample) {
          const Point at = samplePosition(Shading::current().samples, sample);
          return floats(at.x, at.y);
        },
    .isHelper = [] { return currentThread().helper; },
    .discard = [] { Shading::current().discard(); },
    .barrier = waitAtBarrier,
    .meshOutputs = meshOutputs,
    .setMeshIndex = setMeshIndex,
    .setPrimitiveCount = setPrimitiveCount,
    .setMeshGrid = setMeshGrid,
};
