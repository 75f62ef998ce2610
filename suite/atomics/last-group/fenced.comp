#version 450
layout(local_size_x = 1) in;
layout(std430, binding = 0) coherent buffer Partial { uint partial[]; };
layout(std430, binding = 1) coherent buffer Finished { uint finished; };
layout(std430, binding = 2) buffer Total { uint total[]; };
layout(push_constant) uniform Values { uint launch; };

void main() {
  uint group = gl_WorkGroupID.x, sum = 0u;
  partial[group] = group * group + launch;
  memoryBarrierBuffer();
  if (atomicAdd(finished, 1u) % GROUPS != GROUPS - 1)
    return;
  memoryBarrierBuffer();
  for (uint k = 0u; k < GROUPS; k++)
    sum += partial[k];
  total[launch] = sum;
}
