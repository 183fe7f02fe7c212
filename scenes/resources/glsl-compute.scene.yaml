summary: A compute shader reaches each of its buffers, images and samplers, in two sets
images:
  map: { format: rgba8unorm, size: [2, 1], data: [11, 0, 0, 0, 12, 0, 0, 0] }
  lone: { format: rgba8unorm, size: [2, 1], data: [21, 0, 0, 0, 22, 0, 0, 0] }
samplers:
  clamped: {}
  repeated: { addressModeU: repeat }
buffers:
  found: { type: f32, count: 9 }
  first: { type: f32, data: [31] }
  second: { type: f32, data: [41] }
steps:
  - dispatch:
      shaders: [shader.comp]
      bind:
        - { binding: 0, image: map, sampler: repeated }
        - { binding: 1, buffer: found }
        - { set: 1, binding: 0, buffer: first }
        - { set: 1, binding: 1, buffer: second }
        - { set: 1, binding: 4, image: lone }
        - { set: 1, binding: 6, sampler: clamped }
      pushConstants: { type: f32, data: [51] }
      constants: { scale: 61 }
  # At u = 1.25 a repeating sampler reads the first texel, and a clamping one the last.
  - expect: { buffer: found, equals: [41, 31, 11, 22, 51, 61, 9, 70, 71], tolerance: 0.01 }
