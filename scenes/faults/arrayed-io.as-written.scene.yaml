summary: A mesh stage whose locations count its arrays is refused
backends: [vulkan, metal]
images:
  color: { format: rgba8unorm, size: [8, 8] }
steps:
  - draw:
      shaders: [arrayed-io.mesh, arrayed-io.frag]
      targets: [color]
      groups: [1, 1, 1]
      rejected: { vulkan: OpEntryPoint-08743, metal: missing-output }
