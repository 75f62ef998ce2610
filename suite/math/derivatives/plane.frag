#version 450
layout(push_constant) uniform Settings { int one; };
layout(location = 0) out vec4 colour;

// Lane k of the vector is k + 1 times as steep.
#if N == 1
#define VECTOR float
#define LAST(v) (v)
#else
#define VECTOR vec3
#define LAST(v) (v).z
#endif

void main() {
  ivec2 at = ivec2(gl_FragCoord.xy);
  VECTOR height = VECTOR(vec3(1, 2, 3)) * float((3 * at.x - 5 * at.y) * one);
  colour = vec4(LAST(dFdx${KIND}(height)), LAST(dFdy${KIND}(height)), LAST(fwidth${KIND}(height)), at.x);
}
