#include <metal_stdlib>
using namespace metal;

struct Palette {
  texture2d<float> image;  // 10
  sampler nearest;         // 11
};

struct Arguments {
  constant void* padding [[id(0)]];
  device float* results [[id(2)]];
  constant float* weights [[id(4)]][2];
  float2 shift;  // 6
  Palette palette [[id(10)]];
};

kernel void run(constant Arguments& arguments [[buffer(3)]], constant float& last [[buffer(2)]]) {
  arguments.results[0] = *arguments.weights[0] + arguments.shift.x;
  arguments.results[1] = *arguments.weights[1] + arguments.shift.y;
  arguments.results[2] = arguments.palette.image.sample(arguments.palette.nearest, float2(0.75, 0.5)).r;
  arguments.results[3] = last;
}
