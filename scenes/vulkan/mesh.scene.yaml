summary: Two mesh workgroups each draw a box, with per-vertex and per-primitive outputs
backends: [vulkan, metal]
images:
  color: { format: rgba8unorm, size: [8, 8] }
steps:
  - draw: { shaders: [stairs.mesh, stairs.frag], targets: [color], groups: [2, 1, 1] }
  - expect: { image: color, rect: [0, 0, 2, 2], color: [51, 255, 153, 255], tolerance: 1 }
  - expect: { image: color, rect: [2, 2, 2, 2], color: [102, 255, 153, 255], tolerance: 1 }
  - expect: { image: color, rect: [0, 4, 8, 4], color: [0, 0, 0, 0] }
