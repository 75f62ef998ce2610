#version 450
layout(local_size_x = 1) in;
struct Span { uint first; uint last; };
layout(std430, binding = 0) readonly buffer Picks { uint pick[]; };
layout(std430, binding = 1) readonly buffer Source { Span stored[]; };
layout(std430, binding = 2) writeonly buffer Result { uvec2 result[]; };
shared Span cached[2];

void main() {
  Span mine = Span(1u, 2u);
  cached[1] = mine;
  for (int k = 0; k < 2; k++) {
    Span chosen = pick[k] == 0u ? OTHER : stored[pick[k] - 1u];
    result[k] = uvec2(chosen.first, chosen.last);
  }
}
