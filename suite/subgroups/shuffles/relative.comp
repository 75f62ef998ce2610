#version 450
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_quad : require
#include "../../include/subgroup.h"
INPUT(0, V, a) OUTPUT(1, V, up) OUTPUT(2, V, down)

// The shuffles must stay outside the conditions, where the lanes that they read are still active.
void main() {
  V mine = a[POSITION];
  V lower = subgroupShuffleUp(mine, 1u);
  V higher = subgroupShuffleDown(mine, 2u);
  V partner = subgroupQuadSwapHorizontal(mine);
  up[POSITION] = POSITION % 4u == 0u ? partner : lower;
  down[POSITION] = POSITION % 4u < 2u ? higher : mine;
}
