// Every Objective-C method that the runner calls: owner, selector, then [result, ...parameters]. A test holds each
// against Apple's metadata. No method here returns a struct, which on x64 would need `objc_msgSend_stret`.
//
// A type is a class, an enumeration of constants.ts, a struct below, or one of:
//   U  NSUInteger    I  NSInteger    u32  uint32_t    B  BOOL    p  data pointer    E  NSError **
//   nil  a pointer that is always passed as nil
// `?` after a class allows nil, `self` is the receiver's class, and `+` marks a class method.

/** The structs that are passed by value, with their members in order. */
export const STRUCTS = {
  MTLSize: { width: 'U', height: 'U', depth: 'U' },
  MTLOrigin: { x: 'U', y: 'U', z: 'U' },
  // An origin and then a size, which lie in memory as these six do.
  MTLRegion: { x: 'U', y: 'U', z: 'U', width: 'U', height: 'U', depth: 'U' },
  MTLClearColor: { red: 'double', green: 'double', blue: 'double', alpha: 'double' },
  MTLViewport: {
    originX: 'double',
    originY: 'double',
    width: 'double',
    height: 'double',
    znear: 'double',
    zfar: 'double',
  },
  MTLScissorRect: { x: 'U', y: 'U', width: 'U', height: 'U' },
  NSRange: { location: 'U', length: 'U' },
} as const;

/** What both kinds of render pipeline descriptor have, with no common parent. */
const ATTACHMENTS = {
  colorAttachments: ['MTLRenderPipelineColorAttachmentDescriptorArray'],
  'setFragmentFunction:': ['void', 'MTLFunction'],
  'setDepthAttachmentPixelFormat:': ['void', 'MTLPixelFormat'],
  'setStencilAttachmentPixelFormat:': ['void', 'MTLPixelFormat'],
  'setRasterSampleCount:': ['void', 'U'],
} as const;

export const METHODS = {
  NSObject: {
    '+new': ['self'],
    release: ['void'],
    'respondsToSelector:': ['B', 'SEL'],
  },
  NSString: {
    '+stringWithUTF8String:': ['NSString', 'string'],
    UTF8String: ['string'],
  },
  // The one array that the runner meets is that of the devices.
  NSArray: {
    count: ['U'],
    'objectAtIndex:': ['MTLDevice', 'U'],
  },
  NSError: {
    localizedDescription: ['NSString'],
  },
  MTLDevice: {
    name: ['NSString'],
    maxBufferLength: ['U'],
    maxThreadgroupMemoryLength: ['U'],
    readWriteTextureSupport: ['MTLReadWriteTextureTier'],
    'supportsFamily:': ['B', 'MTLGPUFamily'],
    'supportsTextureSampleCount:': ['B', 'U'],
    newCommandQueue: ['MTLCommandQueue'],
    'newLibraryWithSource:options:error:': ['MTLLibrary', 'NSString', 'MTLCompileOptions', 'E'],
    'newBufferWithLength:options:': ['MTLBuffer', 'U', 'MTLResourceOptions'],
    'newTextureWithDescriptor:': ['MTLTexture', 'MTLTextureDescriptor'],
    'newSamplerStateWithDescriptor:': ['MTLSamplerState', 'MTLSamplerDescriptor'],
    'newDepthStencilStateWithDescriptor:': ['MTLDepthStencilState', 'MTLDepthStencilDescriptor'],
    'newRenderPipelineStateWithDescriptor:error:': ['MTLRenderPipelineState', 'MTLRenderPipelineDescriptor', 'E'],
    'newRenderPipelineStateWithMeshDescriptor:options:reflection:error:': [
      'MTLRenderPipelineState',
      'MTLMeshRenderPipelineDescriptor',
      'MTLPipelineOption',
      'nil',
      'E',
    ],
    'newComputePipelineStateWithDescriptor:options:reflection:error:': [
      'MTLComputePipelineState',
      'MTLComputePipelineDescriptor',
      'MTLPipelineOption',
      'nil',
      'E',
    ],
  },
  MTLCompileOptions: {
    'setLanguageVersion:': ['void', 'MTLLanguageVersion'],
    'setMathMode:': ['void', 'MTLMathMode'],
    'setMathFloatingPointFunctions:': ['void', 'MTLMathFloatingPointFunctions'],
    'setFastMathEnabled:': ['void', 'B'],
    'setPreserveInvariance:': ['void', 'B'],
  },
  MTLLibrary: {
    'newFunctionWithName:constantValues:error:': ['MTLFunction', 'NSString', 'MTLFunctionConstantValues', 'E'],
  },
  MTLFunctionConstantValues: {
    'setConstantValue:type:atIndex:': ['void', 'p', 'MTLDataType', 'U'],
  },
  MTLFunction: {
    functionType: ['MTLFunctionType'],
    patchControlPointCount: ['I'],
    'newArgumentEncoderWithBufferIndex:': ['MTLArgumentEncoder', 'U'],
  },
  MTLArgumentEncoder: {
    encodedLength: ['U'],
    'setArgumentBuffer:offset:': ['void', 'MTLBuffer', 'U'],
    'setBuffer:offset:atIndex:': ['void', 'MTLBuffer', 'U', 'U'],
    'setTexture:atIndex:': ['void', 'MTLTexture', 'U'],
    'setSamplerState:atIndex:': ['void', 'MTLSamplerState', 'U'],
    'constantDataAtIndex:': ['p', 'U'],
  },
  MTLResource: {},
  MTLBuffer: {
    contents: ['p'],
    'newTextureWithDescriptor:offset:bytesPerRow:': ['MTLTexture', 'MTLTextureDescriptor', 'U', 'U'],
  },
  MTLTextureDescriptor: {
    'setTextureType:': ['void', 'MTLTextureType'],
    'setPixelFormat:': ['void', 'MTLPixelFormat'],
    'setWidth:': ['void', 'U'],
    'setHeight:': ['void', 'U'],
    'setDepth:': ['void', 'U'],
    'setArrayLength:': ['void', 'U'],
    'setMipmapLevelCount:': ['void', 'U'],
    'setSampleCount:': ['void', 'U'],
    'setUsage:': ['void', 'MTLTextureUsage'],
    'setStorageMode:': ['void', 'MTLStorageMode'],
  },
  MTLTexture: {
    'newTextureViewWithPixelFormat:textureType:levels:slices:': [
      'MTLTexture',
      'MTLPixelFormat',
      'MTLTextureType',
      'NSRange',
      'NSRange',
    ],
  },
  MTLSamplerDescriptor: {
    'setMinFilter:': ['void', 'MTLSamplerMinMagFilter'],
    'setMagFilter:': ['void', 'MTLSamplerMinMagFilter'],
    'setMipFilter:': ['void', 'MTLSamplerMipFilter'],
    'setSAddressMode:': ['void', 'MTLSamplerAddressMode'],
    'setTAddressMode:': ['void', 'MTLSamplerAddressMode'],
    'setRAddressMode:': ['void', 'MTLSamplerAddressMode'],
    'setBorderColor:': ['void', 'MTLSamplerBorderColor'],
    'setNormalizedCoordinates:': ['void', 'B'],
    'setSupportArgumentBuffers:': ['void', 'B'],
    'setLodMinClamp:': ['void', 'float'],
    'setLodMaxClamp:': ['void', 'float'],
    'setCompareFunction:': ['void', 'MTLCompareFunction'],
  },
  MTLSamplerState: {},
  MTLStencilDescriptor: {
    'setStencilCompareFunction:': ['void', 'MTLCompareFunction'],
    'setStencilFailureOperation:': ['void', 'MTLStencilOperation'],
    'setDepthFailureOperation:': ['void', 'MTLStencilOperation'],
    'setDepthStencilPassOperation:': ['void', 'MTLStencilOperation'],
    'setReadMask:': ['void', 'u32'],
    'setWriteMask:': ['void', 'u32'],
  },
  MTLDepthStencilDescriptor: {
    'setDepthCompareFunction:': ['void', 'MTLCompareFunction'],
    'setDepthWriteEnabled:': ['void', 'B'],
    'setFrontFaceStencil:': ['void', 'MTLStencilDescriptor'],
    'setBackFaceStencil:': ['void', 'MTLStencilDescriptor'],
  },
  MTLDepthStencilState: {},
  MTLVertexDescriptor: {
    attributes: ['MTLVertexAttributeDescriptorArray'],
    layouts: ['MTLVertexBufferLayoutDescriptorArray'],
  },
  MTLVertexAttributeDescriptorArray: {
    'objectAtIndexedSubscript:': ['MTLVertexAttributeDescriptor', 'U'],
  },
  MTLVertexAttributeDescriptor: {
    'setFormat:': ['void', 'MTLVertexFormat'],
    'setOffset:': ['void', 'U'],
    'setBufferIndex:': ['void', 'U'],
  },
  MTLVertexBufferLayoutDescriptorArray: {
    'objectAtIndexedSubscript:': ['MTLVertexBufferLayoutDescriptor', 'U'],
  },
  MTLVertexBufferLayoutDescriptor: {
    'setStride:': ['void', 'U'],
    'setStepFunction:': ['void', 'MTLVertexStepFunction'],
    'setStepRate:': ['void', 'U'],
  },
  MTLStageInputOutputDescriptor: {
    attributes: ['MTLAttributeDescriptorArray'],
    layouts: ['MTLBufferLayoutDescriptorArray'],
    'setIndexType:': ['void', 'MTLIndexType'],
    'setIndexBufferIndex:': ['void', 'U'],
  },
  MTLAttributeDescriptorArray: {
    'objectAtIndexedSubscript:': ['MTLAttributeDescriptor', 'U'],
  },
  MTLAttributeDescriptor: {
    'setFormat:': ['void', 'MTLAttributeFormat'],
    'setOffset:': ['void', 'U'],
    'setBufferIndex:': ['void', 'U'],
  },
  MTLBufferLayoutDescriptorArray: {
    'objectAtIndexedSubscript:': ['MTLBufferLayoutDescriptor', 'U'],
  },
  MTLBufferLayoutDescriptor: {
    'setStride:': ['void', 'U'],
    'setStepFunction:': ['void', 'MTLStepFunction'],
    'setStepRate:': ['void', 'U'],
  },
  MTLRenderPipelineDescriptor: {
    ...ATTACHMENTS,
    'setVertexFunction:': ['void', 'MTLFunction'],
    'setVertexDescriptor:': ['void', 'MTLVertexDescriptor'],
    'setRasterizationEnabled:': ['void', 'B'],
    'setMaxTessellationFactor:': ['void', 'U'],
    'setTessellationPartitionMode:': ['void', 'MTLTessellationPartitionMode'],
    'setTessellationFactorStepFunction:': ['void', 'MTLTessellationFactorStepFunction'],
    'setTessellationOutputWindingOrder:': ['void', 'MTLWinding'],
  },
  MTLMeshRenderPipelineDescriptor: {
    ...ATTACHMENTS,
    'setObjectFunction:': ['void', 'MTLFunction'],
    'setMeshFunction:': ['void', 'MTLFunction'],
  },
  MTLRenderPipelineColorAttachmentDescriptorArray: {
    'objectAtIndexedSubscript:': ['MTLRenderPipelineColorAttachmentDescriptor', 'U'],
  },
  MTLRenderPipelineColorAttachmentDescriptor: {
    'setPixelFormat:': ['void', 'MTLPixelFormat'],
    'setWriteMask:': ['void', 'MTLColorWriteMask'],
    'setBlendingEnabled:': ['void', 'B'],
    'setRgbBlendOperation:': ['void', 'MTLBlendOperation'],
    'setAlphaBlendOperation:': ['void', 'MTLBlendOperation'],
    'setSourceRGBBlendFactor:': ['void', 'MTLBlendFactor'],
    'setDestinationRGBBlendFactor:': ['void', 'MTLBlendFactor'],
    'setSourceAlphaBlendFactor:': ['void', 'MTLBlendFactor'],
    'setDestinationAlphaBlendFactor:': ['void', 'MTLBlendFactor'],
  },
  MTLRenderPipelineState: {
    maxTotalThreadsPerObjectThreadgroup: ['U'],
    maxTotalThreadsPerMeshThreadgroup: ['U'],
  },
  MTLComputePipelineDescriptor: {
    'setComputeFunction:': ['void', 'MTLFunction'],
    'setStageInputDescriptor:': ['void', 'MTLStageInputOutputDescriptor'],
  },
  MTLComputePipelineState: {
    threadExecutionWidth: ['U'],
    maxTotalThreadsPerThreadgroup: ['U'],
  },
  MTLRenderPassDescriptor: {
    '+renderPassDescriptor': ['MTLRenderPassDescriptor'],
    colorAttachments: ['MTLRenderPassColorAttachmentDescriptorArray'],
    depthAttachment: ['MTLRenderPassDepthAttachmentDescriptor'],
    stencilAttachment: ['MTLRenderPassStencilAttachmentDescriptor'],
    'setRenderTargetWidth:': ['void', 'U'],
    'setRenderTargetHeight:': ['void', 'U'],
    'setDefaultRasterSampleCount:': ['void', 'U'],
  },
  MTLRenderPassColorAttachmentDescriptorArray: {
    'objectAtIndexedSubscript:': ['MTLRenderPassColorAttachmentDescriptor', 'U'],
  },
  MTLRenderPassAttachmentDescriptor: {
    'setTexture:': ['void', 'MTLTexture'],
    'setLevel:': ['void', 'U'],
    'setSlice:': ['void', 'U'],
    'setDepthPlane:': ['void', 'U'],
    'setResolveTexture:': ['void', 'MTLTexture'],
    'setLoadAction:': ['void', 'MTLLoadAction'],
    'setStoreAction:': ['void', 'MTLStoreAction'],
  },
  MTLRenderPassColorAttachmentDescriptor: {
    'setClearColor:': ['void', 'MTLClearColor'],
  },
  MTLRenderPassDepthAttachmentDescriptor: {
    'setClearDepth:': ['void', 'double'],
  },
  MTLRenderPassStencilAttachmentDescriptor: {
    'setClearStencil:': ['void', 'u32'],
  },
  MTLCommandQueue: {
    commandBuffer: ['MTLCommandBuffer'],
  },
  MTLCommandBuffer: {
    'renderCommandEncoderWithDescriptor:': ['MTLRenderCommandEncoder', 'MTLRenderPassDescriptor'],
    computeCommandEncoder: ['MTLComputeCommandEncoder'],
    blitCommandEncoder: ['MTLBlitCommandEncoder'],
    commit: ['void'],
    waitUntilCompleted: ['void'],
    status: ['MTLCommandBufferStatus'],
    error: ['NSError?'],
  },
  MTLCommandEncoder: {
    endEncoding: ['void'],
  },
  MTLRenderCommandEncoder: {
    'setRenderPipelineState:': ['void', 'MTLRenderPipelineState'],
    'setDepthStencilState:': ['void', 'MTLDepthStencilState'],
    'setViewport:': ['void', 'MTLViewport'],
    'setScissorRect:': ['void', 'MTLScissorRect'],
    'setCullMode:': ['void', 'MTLCullMode'],
    'setFrontFacingWinding:': ['void', 'MTLWinding'],
    'setTriangleFillMode:': ['void', 'MTLTriangleFillMode'],
    'setDepthClipMode:': ['void', 'MTLDepthClipMode'],
    'setDepthBias:slopeScale:clamp:': ['void', 'float', 'float', 'float'],
    'setBlendColorRed:green:blue:alpha:': ['void', 'float', 'float', 'float', 'float'],
    'setStencilFrontReferenceValue:backReferenceValue:': ['void', 'u32', 'u32'],
    'useResource:usage:stages:': ['void', 'MTLResource', 'MTLResourceUsage', 'MTLRenderStages'],
    'setObjectBuffer:offset:atIndex:': ['void', 'MTLBuffer', 'U', 'U'],
    'setObjectTexture:atIndex:': ['void', 'MTLTexture', 'U'],
    'setObjectSamplerState:atIndex:': ['void', 'MTLSamplerState', 'U'],
    'setMeshBuffer:offset:atIndex:': ['void', 'MTLBuffer', 'U', 'U'],
    'setMeshTexture:atIndex:': ['void', 'MTLTexture', 'U'],
    'setMeshSamplerState:atIndex:': ['void', 'MTLSamplerState', 'U'],
    'setVertexBuffer:offset:atIndex:': ['void', 'MTLBuffer', 'U', 'U'],
    'setVertexTexture:atIndex:': ['void', 'MTLTexture', 'U'],
    'setVertexSamplerState:atIndex:': ['void', 'MTLSamplerState', 'U'],
    'setFragmentBuffer:offset:atIndex:': ['void', 'MTLBuffer', 'U', 'U'],
    'setFragmentTexture:atIndex:': ['void', 'MTLTexture', 'U'],
    'setFragmentSamplerState:atIndex:': ['void', 'MTLSamplerState', 'U'],
    'setTessellationFactorBuffer:offset:instanceStride:': ['void', 'MTLBuffer', 'U', 'U'],
    'drawPatches:patchStart:patchCount:patchIndexBuffer:patchIndexBufferOffset:instanceCount:baseInstance:': [
      'void',
      'U',
      'U',
      'U',
      'nil',
      'U',
      'U',
      'U',
    ],
    'drawMeshThreadgroups:threadsPerObjectThreadgroup:threadsPerMeshThreadgroup:': [
      'void',
      'MTLSize',
      'MTLSize',
      'MTLSize',
    ],
    'drawPrimitives:vertexStart:vertexCount:instanceCount:baseInstance:': [
      'void',
      'MTLPrimitiveType',
      'U',
      'U',
      'U',
      'U',
    ],
    'drawIndexedPrimitives:indexCount:indexType:indexBuffer:indexBufferOffset:instanceCount:baseVertex:baseInstance:': [
      'void',
      'MTLPrimitiveType',
      'U',
      'MTLIndexType',
      'MTLBuffer',
      'U',
      'U',
      'I',
      'U',
    ],
  },
  MTLComputeCommandEncoder: {
    'setComputePipelineState:': ['void', 'MTLComputePipelineState'],
    'setBuffer:offset:atIndex:': ['void', 'MTLBuffer', 'U', 'U'],
    'setTexture:atIndex:': ['void', 'MTLTexture', 'U'],
    'setSamplerState:atIndex:': ['void', 'MTLSamplerState', 'U'],
    'useResource:usage:': ['void', 'MTLResource', 'MTLResourceUsage'],
    'setThreadgroupMemoryLength:atIndex:': ['void', 'U', 'U'],
    'setStageInRegion:': ['void', 'MTLRegion'],
    'dispatchThreads:threadsPerThreadgroup:': ['void', 'MTLSize', 'MTLSize'],
    'dispatchThreadgroups:threadsPerThreadgroup:': ['void', 'MTLSize', 'MTLSize'],
  },
  MTLBlitCommandEncoder: {
    'copyFromBuffer:sourceOffset:toBuffer:destinationOffset:size:': ['void', 'MTLBuffer', 'U', 'MTLBuffer', 'U', 'U'],
    'copyFromBuffer:sourceOffset:sourceBytesPerRow:sourceBytesPerImage:sourceSize:toTexture:destinationSlice:destinationLevel:destinationOrigin:options:':
      ['void', 'MTLBuffer', 'U', 'U', 'U', 'MTLSize', 'MTLTexture', 'U', 'U', 'MTLOrigin', 'MTLBlitOption'],
    'copyFromTexture:sourceSlice:sourceLevel:sourceOrigin:sourceSize:toBuffer:destinationOffset:destinationBytesPerRow:destinationBytesPerImage:options:':
      ['void', 'MTLTexture', 'U', 'U', 'MTLOrigin', 'MTLSize', 'MTLBuffer', 'U', 'U', 'U', 'MTLBlitOption'],
    'copyFromTexture:toTexture:': ['void', 'MTLTexture', 'MTLTexture'],
  },
} as const;

/** Whose methods a class has beside its own and NSObject's. */
export const PARENTS = {
  MTLBuffer: 'MTLResource',
  MTLTexture: 'MTLResource',
  MTLRenderPassColorAttachmentDescriptor: 'MTLRenderPassAttachmentDescriptor',
  MTLRenderPassDepthAttachmentDescriptor: 'MTLRenderPassAttachmentDescriptor',
  MTLRenderPassStencilAttachmentDescriptor: 'MTLRenderPassAttachmentDescriptor',
  MTLRenderCommandEncoder: 'MTLCommandEncoder',
  MTLComputeCommandEncoder: 'MTLCommandEncoder',
  MTLBlitCommandEncoder: 'MTLCommandEncoder',
} as const;

export type ClassName = keyof typeof METHODS;
