summary: A mesh function whose user names count its arrays is refused
backends: [metal]
images:
  color: { format: rgba8unorm, size: [8, 8] }
steps:
  - draw:
      shaders: [arrayed-io.metal]
      targets: [color]
      groups: [1]
      rejected: mismatching
