struct Cell {
  float2 weight : WEIGHT;
  nointerpolation int code : CODE;
};

struct Varyings {
  float4 position : SV_Position;
  Cell first : FIRST;
  Cell second : SECOND;
  float2x2 turn : TURN;
  float2 list[3] : LIST;
};

[shader("vertex")]
Varyings send(uint index : SV_VertexID) {
  Varyings sent;
  sent.position = float4(float2(index & 1, index >> 1) * 4.0 - 1.0, 0.0, 1.0);
  sent.first.weight = float2(1.0, 2.0);
  sent.first.code = 3;
  sent.second.weight = float2(4.0, 5.0);
  sent.second.code = 6;
  sent.turn = float2x2(7.0, 8.0, 9.0, 10.0);
  sent.list[0] = float2(11.0, 12.0);
  sent.list[1] = float2(13.0, 14.0);
  sent.list[2] = float2(15.0, 16.0);
  return sent;
}

[shader("pixel")]
float4 show(Varyings got) : SV_Target0 {
  float4 shown[4] = {
    float4(got.first.weight, got.first.code, got.second.weight.x),
    float4(got.second.weight.y, got.second.code, got.turn[0]),
    float4(got.turn[1], got.list[0]),
    float4(got.list[1], got.list[2]),
  };
  return shown[int(got.position.x)];
}
