#version 450
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_EXT_demote_to_helper_invocation : enable
layout(location = 0) out vec4 colour;

// 1 for a step sideways, and 100 for a step up or down.
int apart(ivec2 a, ivec2 b) {
  return abs(a.x - b.x) + 100 * abs(a.y - b.y);
}

void main() {
  ivec2 at = ivec2(gl_FragCoord.xy);
#if DEMOTES
  if ((at.x + 2 * at.y) % 3 == 0) demote;
#endif
#if SWAPS
  ivec2 across = subgroupQuadSwapDiagonal(at);
  colour = vec4(apart(at, subgroupQuadSwapHorizontal(at)), apart(at, subgroupQuadSwapVertical(at)), apart(at, across),
                subgroupQuadSwapDiagonal(across) == at);
#else
  ivec2 first = subgroupQuadBroadcast(at, 0), last = subgroupQuadBroadcast(at, 3);
  colour = vec4(apart(first, subgroupQuadBroadcast(at, 1)), apart(first, subgroupQuadBroadcast(at, 2)), apart(first, last),
                apart(at, first) + apart(at, last) == 101);
#endif
}
