summary: A mesh stage whose locations count its arrays draws the right colour once legalized
backends: [vulkan, metal]
legalize: { relocate: true }
images:
  color: { format: rgba8unorm, size: [8, 8] }
steps:
  - draw: { shaders: [arrayed-io.mesh, arrayed-io.frag], targets: [color], groups: [1, 1, 1] }
  - expect: { image: color, color: [60, 120, 180, 240], tolerance: 1 }
