#include <metal_stdlib>
#include <simd/simd.h>

using namespace metal;

struct _12
{
    float2 _m0;
    uint _m1;
};

struct main0_out
{
    uint m_8;
    _12 m_14;
    uint m_19;
    float4 m_23;
};

kernel void main0(uint3 gl_GlobalInvocationID [[thread_position_in_grid]], uint3 spvStageInputSize [[grid_size]], device main0_out* spvOut [[buffer(25)]])
{
    device main0_out& out = spvOut[gl_GlobalInvocationID.y * spvStageInputSize.x + gl_GlobalInvocationID.x];
    if (any(gl_GlobalInvocationID >= spvStageInputSize))
        return;
    out.m_8 = 1u;
    out.m_14 = _12{ float2(3.0), 2u };
    out.m_19 = 4u;
    out.m_23 = float4(5.0);
}

