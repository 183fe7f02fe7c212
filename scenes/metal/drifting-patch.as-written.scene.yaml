summary: A control kernel with a narrower record draws the wrong colour, and nothing complains
backends: [metal]
images:
  color: { format: rgba8unorm, size: [8, 8] }
steps:
  - draw:
      shaders: [drifting-patch.metal]
      targets: [color]
      vertices: 3
      patchSize: 3
  # The blue is the shade's third component.
  - expect: { image: color, color: [20, 40, 60, 255], tolerance: 1 }
