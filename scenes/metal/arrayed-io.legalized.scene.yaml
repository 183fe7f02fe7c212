summary: A mesh function whose user names count its arrays draws the right colour once legalized
backends: [metal]
legalize: { relocate: true }
images:
  color: { format: rgba8unorm, size: [8, 8] }
steps:
  - draw:
      shaders: [arrayed-io.metal]
      targets: [color]
      groups: [1]
  - expect: { image: color, color: [60, 120, 180, 240], tolerance: 1 }
