summary: A control kernel with a narrower record draws the right colour once legalized
backends: [metal]
legalize: true
images:
  color: { format: rgba8unorm, size: [8, 8] }
steps:
  - draw:
      shaders: [drifting-patch.metal]
      targets: [color]
      vertices: 3
      patchSize: 3
  - expect: { image: color, color: [20, 40, 100, 255], tolerance: 1 }
