summary: A quad patch is cut in four, and per-vertex and per-patch data reach the evaluation stage
backends: [vulkan, metal]
images:
  color: { format: rgba8unorm, size: [8, 8] }
steps:
  - draw:
      shaders: [patch.vert, patch.tesc, patch.tese, ../shaders/color.frag]
      targets: [color]
      vertices: 4
      patchSize: 4
  # The patch covers 6x4 pixels. Red is 1/6, 5/6 and 1/2 at these columns.
  - expect: { image: color, rect: [0, 0, 1, 4], color: [43, 102, 153, 255], tolerance: 1 }
  - expect: { image: color, rect: [2, 0, 2, 4], color: [213, 102, 153, 255], tolerance: 1 }
  - expect: { image: color, rect: [4, 0, 1, 4], color: [128, 102, 153, 255], tolerance: 1 }
  - expect: { image: color, rect: [6, 0, 2, 8], color: [0, 0, 0, 0] }
  - expect: { image: color, rect: [0, 4, 8, 4], color: [0, 0, 0, 0] }
