#version 450
#if EARLY
layout(early_fragment_tests) in;
#endif
layout(binding = 0) buffer Ran { uint ran[]; };
layout(location = 0) flat in int layer;
layout(location = 0) out vec4 colour;

void main() {
  ivec2 at = ivec2(gl_FragCoord.xy);
  atomicOr(ran[8 * at.y + at.x], 1u << layer);
  if (layer == 0 && at.x % 2 == 1) discard;
#if WRITES
  gl_FragDepth = layer == 1 && at.y % 2 == 1 ? 0.125 : gl_FragCoord.z;
#endif
  colour = vec4(1 << layer);
}
