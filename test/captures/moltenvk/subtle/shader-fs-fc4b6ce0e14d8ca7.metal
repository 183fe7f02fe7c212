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
    float4 color [[color(0)]];
};

struct main0_in
{
    float2 got_inner_uv;
};

fragment main0_out main0(main0_in in [[stage_in]])
{
    main0_out out = {};
    Outer got = {};
    got.inner.uv = in.got_inner_uv;
    out.color = got.inner.uv.xyxy;
    return out;
}

