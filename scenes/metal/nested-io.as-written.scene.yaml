summary: A mesh whose vertex holds a struct is refused
backends: [metal]
images:
  color: { format: rgba8unorm, size: [8, 8] }
steps:
  - draw:
      shaders: [nested-io.metal]
      targets: [color]
      groups: [1]
      workgroupSize: [3]
      rejected: nested-io|invalid type
