summary: A flat value comes from the last vertex where a draw asks for that, and otherwise from the first
backends: [vulkan]
images:
  arrived: { format: rgba32float, size: [1, 1] }
steps:
  # Vertex n sends 7 + n.
  - draw: &triangle
      shaders: [../varyings/interpolation.vert, ../varyings/interpolation.frag]
      targets: [arrived]
      vertices: 3
  - expect: { image: arrived, color: [null, null, 7] }
  - draw: { <<: *triangle, provokingVertex: last }
  - expect: { image: arrived, color: [null, null, 9] }
