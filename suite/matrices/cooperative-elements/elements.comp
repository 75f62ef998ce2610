#version 450
// No result depends on which thread holds which element.
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
#include "../../include/glsl.h"
#define MATRIX(type) coopmat<type, gl_ScopeSubgroup, SIDE, SIDE, gl_MatrixUseAccumulator>
#define AREA (SIDE * SIDE)
#define BY_ROW gl_CooperativeMatrixLayoutRowMajor
layout(local_size_x = 128) in;
INPUT(0, float, a)
INPUT(1, uvec4, packed_halves)
OUTPUT(2, float, arithmetic)
OUTPUT(3, float, clamped)
OUTPUT(4, float16_t, narrowed)
OUTPUT(5, float, transposed)
// Each row has four elements of padding.
shared float staged[SIDE * (SIDE + 4)];

void main() {
  if (gl_SubgroupID == 0) {
    MATRIX(float) x, y;
    MATRIX(float16_t) halves;
    coopMatLoad(x, a, 0, SIDE, BY_ROW);
    // The offset and the stride count elements of the buffer, and not of the matrix.
    coopMatLoad(halves, packed_halves, 1, SIDE / 8, BY_ROW);
    y = MATRIX(float)(halves);
    coopMatStore(-x * 3.0 + y - MATRIX(float)(0.5), arithmetic, 0, SIDE, BY_ROW);
    coopMatStore(MATRIX(float16_t)(x), narrowed, 0, SIDE, BY_ROW);
    coopMatStore(x, staged, 0, SIDE + 4, gl_CooperativeMatrixLayoutColumnMajor);
    for (int k = 0; k < x.length(); k++) x[k] = max(x[k], 7.0);
    coopMatStore(x, clamped, 0, SIDE, BY_ROW);
  }
  barrier();
  for (uint at = gl_LocalInvocationID.x; at < AREA; at += 128) transposed[at] = staged[at / SIDE * (SIDE + 4) + at % SIDE];
}
