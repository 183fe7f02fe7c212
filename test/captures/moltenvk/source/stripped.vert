#version 450
struct Wind { vec2 push; uint phase; };
layout(location = 0) out uint first;
layout(location = 1) out Wind wind;
layout(location = 3) out uint last;
layout(location = 4) out vec4 wide;
void main() { first = 1u; wind = Wind(vec2(3), 2u); last = 4u; wide = vec4(5); }
