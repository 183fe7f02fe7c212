// The numbers of the extended instructions that we name.

export const GLSL_SET = 'GLSL.std.450';

export const Glsl = {
  RoundEven: 2,
  Trunc: 3,
  SAbs: 5,
  SSign: 7,
  MatrixInverse: 34,
  Modf: 35,
  ModfStruct: 36,
  FMin: 37,
  UMin: 38,
  SMin: 39,
  FMax: 40,
  UMax: 41,
  SMax: 42,
  UClamp: 44,
  SClamp: 45,
  Frexp: 51,
  FrexpStruct: 52,
  Ldexp: 53,
  UnpackHalf2x16: 62,
  Normalize: 69,
  FaceForward: 70,
  Reflect: 71,
  Refract: 72,
  FindILsb: 73,
  FindSMsb: 74,
  FindUMsb: 75,
  InterpolateAtCentroid: 76,
  InterpolateAtSample: 77,
  InterpolateAtOffset: 78,
  NMin: 79,
  NMax: 80,
  NClamp: 81,
} as const;

/** The same in `NonSemantic.Shader.DebugInfo.100` and `OpenCL.DebugInfo.100`. */
export const DebugInfo = { None: 0, GlobalVariable: 18, Function: 20 } as const;
