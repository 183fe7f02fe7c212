#include <metal_stdlib>
#include <simd/simd.h>

using namespace metal;

struct main0_out
{
    float4 gl_Position [[position]];
};

struct main0_in
{
    uint m_19;
};

[[ patch(triangle, 3) ]] vertex main0_out main0(uint gl_PrimitiveID [[patch_id]], const device main0_in* spvIn [[buffer(30)]])
{
    main0_out out = {};
    const device main0_in* gl_in = &spvIn[gl_PrimitiveID * 3];
    out.gl_Position = float4(float(gl_in[0].m_19));
    out.gl_Position.y = -(out.gl_Position.y);    // Invert Y-axis for Metal
    return out;
}

