summary: One task workgroup launches three mesh workgroups and hands them its payload
backends: [vulkan, metal]
images:
  color: { format: rgba8unorm, size: [8, 8] }
steps:
  - draw:
      shaders: [stairs.task, stairs.mesh, stairs.frag]
      defines: { FROM_TASK: true }
      targets: [color]
      groups: [1, 1, 1]
  - expect: { image: color, rect: [0, 0, 2, 2], color: [51, 255, 204, 255], tolerance: 1 }
  - expect: { image: color, rect: [4, 4, 2, 2], color: [153, 255, 204, 255], tolerance: 1 }
  - expect: { image: color, rect: [0, 6, 8, 2], color: [0, 0, 0, 0] }
