#include <metal_stdlib>
#include <simd/simd.h>

using namespace metal;

struct Both
{
    float4 a;
    float4 b;
};

struct main0_out
{
    float4 color [[color(0)]];
};

struct main0_in
{
    float4 m_12_a [[user(locn2)]];
    float4 m_12_b [[user(locn3)]];
};

fragment main0_out main0(main0_in in [[stage_in]])
{
    main0_out out = {};
    Both _12 = {};
    _12.a = in.m_12_a;
    _12.b = in.m_12_b;
    out.color = _12.a + _12.b;
    return out;
}

