summary: HLSL's four classes of register share their numbers, in a dispatch and in a draw
images:
  near: { format: rgba8unorm, size: [1, 1], data: [11, 0, 0, 0] }
  far: { format: rgba8unorm, size: [1, 1], data: [12, 0, 0, 0] }
  color: { format: rgba8unorm, size: [1, 1] }
samplers: { plain: {} }
buffers:
  first: { type: f32, data: [21] }
  second: { type: f32, data: [22] }
  table: { type: f32, data: [31] }
  found: { type: f32, count: 5 }
  threads: { type: u32, count: 2 }
steps:
  - dispatch:
      shaders: ["shader.hlsl:gather"]
      bind: &all
        - { binding: 0, buffer: first }
        - { binding: 1, buffer: second }
        - { binding: 100, image: near }
        - { binding: 101, buffer: table }
        - { binding: 102, image: far }
        - { binding: 200, sampler: plain }
        - { binding: 300, buffer: found }
        - { binding: 301, buffer: threads }
  - expect: { buffer: found, equals: [12, 11, 22, 21, 31], tolerance: 0.01 }
  - expect: { buffer: threads, equals: [70, 71] }
  - draw: { shaders: ["shader.hlsl:place", "shader.hlsl:paint"], targets: [color], vertices: 3, bind: *all }
  - expect: { image: color, color: [12, 21, 22, 255] }
