cbuffer Second : register(b1) { float second; };
cbuffer First : register(b0) { float first; };
Texture2D far : register(t2);
Texture2D near : register(t0);
StructuredBuffer<float> table : register(t1);
SamplerState plain : register(s0);
RWStructuredBuffer<uint> threads : register(u1);
RWStructuredBuffer<float> found : register(u0);

[shader("compute")] [numthreads(2, 1, 1)]
void gather(uint thread : SV_GroupIndex) {
  threads[thread] = 70 + thread;
  if (thread > 0) return;
  found[0] = 255 * far.SampleLevel(plain, float2(0.5, 0.5), 0).r;
  found[1] = 255 * near.SampleLevel(plain, float2(0.5, 0.5), 0).r;
  found[2] = second;
  found[3] = first;
  found[4] = table[0];
}

struct Sent {
  float4 position : SV_Position;
  float value : VALUE;
};

[shader("vertex")]
Sent place(uint index : SV_VertexID) {
  Sent sent;
  sent.position = float4(float(index & 1) * 4 - 1, float(index & 2) * 2 - 1, 0, 1);
  sent.value = first;
  return sent;
}

[shader("pixel")]
float4 paint(Sent sent) : SV_Target {
  return float4(far.Sample(plain, float2(0.5, 0.5)).r, sent.value / 255, second / 255, 1);
}
