#version 450
// The sums of bandwidth.cl. Wider vectors than GLSL has are runs of four-lane ones.
#define PART ${spell(f32, min(N, 4))}
#define PARTS ${max(N / 4, 1)}

layout(local_size_x = 128) in;
layout(std430, binding = 0) readonly buffer Data { PART data[]; };
layout(std430, binding = 1) writeonly buffer Sums { float sums[]; };

void main() {
  uint start = gl_WorkGroupID.x * gl_WorkGroupSize.x * 16 + gl_LocalInvocationID.x;
  PART total = PART(0);
  for (uint load = 0; load < 16; load++) {
    for (uint p = 0; p < PARTS; p++) total += data[(start + load * gl_WorkGroupSize.x) * PARTS + p];
  }
  sums[gl_GlobalInvocationID.x] = dot(total, PART(1));
}
