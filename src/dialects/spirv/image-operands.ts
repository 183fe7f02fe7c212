/** The bits of an image instruction's mask. Their operands follow it in this order. */
export const ImageOperand = {
  Bias: 0x1,
  Lod: 0x2,
  Grad: 0x4,
  ConstOffset: 0x8,
  Offset: 0x10,
  ConstOffsets: 0x20,
  Sample: 0x40,
  MinLod: 0x80,
  SignExtend: 0x1000,
  ZeroExtend: 0x2000,
} as const;
