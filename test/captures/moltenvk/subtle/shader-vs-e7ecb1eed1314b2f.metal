#include <metal_stdlib>
#include <simd/simd.h>

using namespace metal;

struct Inner
{
    float2 uv;
};

struct Outer
{
    Inner inner;
};

struct main0_out
{
    float2 sent_inner_uv;
    float4 gl_Position [[position]];
};

vertex main0_out main0()
{
    main0_out out = {};
    Outer sent = {};
    sent.inner.uv = float2(1.0);
    out.gl_Position = float4(2.0);
    out.sent_inner_uv = sent.inner.uv;
    out.gl_Position.y = -(out.gl_Position.y);    // Invert Y-axis for Metal
    return out;
}

