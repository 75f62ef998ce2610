#version 450
// The subgroups share out the 2 by 2 tiles of D = A * B + C, and take two steps along K for each. From SPIR-V 1.6 on
// they are full, since 128 is a multiple of every subgroup size.
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
#include "../../include/glsl.h"
layout(local_size_x = 128) in;
INPUT(0, ${spell(IN)}, a)
INPUT(1, ${spell(IN)}, b)
INPUT(2, ${spell(OUT)}, c)
OUTPUT(3, ${spell(OUT)}, d)

void main() {
  for (uint tile = gl_SubgroupID; tile < 4; tile += gl_NumSubgroups) {
    uint row = tile / 2 * ROWS, column = tile % 2 * COLUMNS;
    coopmat<${spell(IN)}, gl_ScopeSubgroup, ROWS, DEPTH, gl_MatrixUseA> left;
    coopmat<${spell(IN)}, gl_ScopeSubgroup, DEPTH, COLUMNS, gl_MatrixUseB> right;
    coopmat<${spell(OUT)}, gl_ScopeSubgroup, ROWS, COLUMNS, gl_MatrixUseAccumulator> sum;
    coopMatLoad(sum, c, row * 2 * COLUMNS + column, 2 * COLUMNS, gl_CooperativeMatrixLayoutRowMajor);
    for (uint k = 0; k < 2 * DEPTH; k += DEPTH) {
      coopMatLoad(left, a, row * 2 * DEPTH + k, 2 * DEPTH, gl_CooperativeMatrixLayoutRowMajor);
      coopMatLoad(right, b, column * 2 * DEPTH + k, 2 * DEPTH, gl_CooperativeMatrixLayoutColumnMajor);
      sum = coopMatMulAdd(left, right, sum);
    }
    coopMatStore(sum, d, row * 2 * COLUMNS + column, 2 * COLUMNS, gl_CooperativeMatrixLayoutRowMajor);
  }
}
