import { expect, test } from 'vitest';
import { legalize } from '../../src/index.js';

const moduleWith = (type) => `OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint Vertex %main "main" %index %position
OpDecorate %index BuiltIn VertexIndex
OpDecorate %position BuiltIn Position
%void = OpTypeVoid
%signature = OpTypeFunction %void
%int = OpTypeInt 32 1
%float = OpTypeFloat 32
%vec4 = OpTypeVector %float 4
%one = OpConstant %int 1
%toInt = OpTypePointer Input %int
%toVec4 = OpTypePointer Output %vec4
%index = OpVariable %toInt Input
%position = OpVariable %toVec4 Output
%main = OpFunction %void None %signature
%start = OpLabel
%i = OpLoad ${type} %index
%odd = OpBitwiseAnd %int %i %one
%x = OpConvertSToF %float %odd
%p = OpCompositeConstruct %vec4 %x %x %x %x
OpStore %position %p
OpReturn
OpFunctionEnd`;

const emit = (type) => legalize([{ file: 'a.spvasm', content: moduleWith(type) }], { target: 'webgpu', emit: 'wgsl' });

test("a module that breaks a translation is blamed in spirv-val's words", async () => {
  expect(await emit('%one')).toMatchObject({
    ok: false,
    diagnostics: [{ code: 'malformed-module', file: 'a.spvasm', message: expect.stringContaining('not a type id') }],
  });
  expect((await emit('%int')).ok).toBe(true);
});
