#include <metal_stdlib>
#include <simd/simd.h>

using namespace metal;

struct main0_out
{
    float4 first [[user(locn0)]];
    float4 second [[user(locn2)]];
    float4 third [[user(locn3)]];
    float4 gl_Position [[position]];
};

vertex main0_out main0()
{
    main0_out out = {};
    out.first = float4(1.0);
    out.second = float4(2.0);
    out.third = float4(3.0);
    out.gl_Position = float4(4.0);
    out.gl_Position.y = -(out.gl_Position.y);    // Invert Y-axis for Metal
    return out;
}

