#version 450
#pragma use_vulkan_memory_model
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 1) in;
layout(std430, binding = 0) devicecoherent buffer Partial { uint partial[]; };
layout(std430, binding = 1) buffer Finished { uint finished; };
layout(std430, binding = 2) buffer Total { uint total[]; };
layout(push_constant) uniform Values { uint launch; };

void main() {
  uint group = gl_WorkGroupID.x, sum = 0u;
  partial[group] = group * group + launch;
  if (atomicAdd(finished, 1u, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease) % GROUPS != GROUPS - 1)
    return;
  for (uint k = 0u; k < GROUPS; k++)
    sum += partial[k];
  total[launch] = sum;
}
