// Subgroups differ in size, and in which threads they hold. So these shaders number their 128 threads by subgroup and
// lane, and compute something that no size changes. From SPIR-V 1.6 on, the subgroups of such a group are full.
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_EXT_shader_subgroup_extended_types_int8 : enable
#extension GL_EXT_shader_subgroup_extended_types_int16 : enable
#extension GL_EXT_shader_subgroup_extended_types_int64 : enable
#extension GL_EXT_shader_subgroup_extended_types_float16 : enable
#include "glsl.h"

layout(local_size_x = 128) in;
#define POSITION (gl_SubgroupID * gl_SubgroupSize + gl_SubgroupInvocationID)
