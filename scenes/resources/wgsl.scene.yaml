summary: A WGSL compute shader reaches each of its resources, in two groups, and takes its overrides
images:
  map: { format: rgba8unorm, size: [1, 1], data: [11, 0, 0, 0] }
samplers: { plain: {} }
buffers:
  found: { type: f32, count: 8 }
  first: { type: f32, data: [21] }
  second: { type: f32, data: [31] }
steps:
  - dispatch:
      shaders: [shader.wgsl]
      bind:
        - { binding: 0, image: map }
        - { binding: 3, sampler: plain }
        - { binding: 5, buffer: found }
        - { set: 1, binding: 0, buffer: first }
        - { set: 1, binding: 2, buffer: second }
      constants: { scale: 41, width: 2 }
  - expect: { buffer: found, equals: [31, 21, 11, 41, 8, 70, 71, 0], tolerance: 0.01 }
