summary: Two stages share one set, in which a combined image sampler stands before a buffer of each
images:
  map: { format: rgba8unorm, size: [1, 1], data: [11, 0, 0, 0] }
  color: { format: rgba8unorm, size: [1, 1] }
samplers: { plain: {} }
buffers:
  vertex: { type: f32, data: [21] }
  fragment: { type: f32, data: [31] }
steps:
  - draw:
      shaders: [shader.vert, shader.frag]
      targets: [color]
      vertices: 3
      bind:
        - { binding: 0, image: map, sampler: plain }
        - { binding: 1, buffer: vertex }
        - { binding: 2, buffer: fragment }
  - expect: { image: color, color: [11, 21, 31, 255] }
