summary: The members of an argument buffer are bound by its buffer index, as the set, and their ids
backends: [metal]
buffers:
  results: { type: f32, count: 4 }
  first: { type: f32, data: [1] }
  second: { type: f32, data: [2] }
  shift: { type: f32, data: [10, 20] }
  last: { type: f32, data: [7] }
images:
  palette: { format: r32float, size: [2, 1], data: [3, 5] }
samplers:
  nearest: {}
steps:
  - dispatch:
      shaders: [argument-buffer.metal]
      bind:
        - { set: 3, binding: 2, buffer: results }
        - { set: 3, binding: 4, array: [{ buffer: first }, { buffer: second }] }
        - { set: 3, binding: 6, buffer: shift }
        - { set: 3, binding: 10, image: palette }
        - { set: 3, binding: 11, sampler: nearest }
        - { binding: 2, buffer: last }
  - expect: { buffer: results, equals: [11, 22, 5, 7] }
