@id(3) override scale: f32 = 1;
override width: u32 = 1;
@group(0) @binding(0) var map: texture_2d<f32>;
@group(0) @binding(3) var plain: sampler;
@group(0) @binding(5) var<storage, read_write> found: array<f32>;
@group(1) @binding(0) var<uniform> first: f32;
@group(1) @binding(2) var<uniform> second: f32;

@compute @workgroup_size(width)
fn gather(@builtin(local_invocation_index) thread: u32) {
  found[5 + thread] = f32(70 + thread);
  if thread > 0 { return; }
  found[0] = second;
  found[1] = first;
  found[2] = 255 * textureSampleLevel(map, plain, vec2f(0.5), 0).r;
  found[3] = scale;
  found[4] = f32(arrayLength(&found));
}
