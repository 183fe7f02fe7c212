summary: A mesh whose vertex holds a struct draws the right colour once legalized
backends: [metal]
legalize: true
images:
  color: { format: rgba8unorm, size: [8, 8] }
steps:
  - draw:
      shaders: [nested-io.metal]
      targets: [color]
      groups: [1]
      workgroupSize: [3]
  - expect: { image: color, color: [30, 90, 150, 255], tolerance: 1 }
