#version 450
layout(binding = 0) buffer Seen { uint seen[]; };

void main() {
  uvec3 id = gl_WorkGroupID, count = gl_NumWorkGroups;
  seen[16 * id.z + 4 * id.y + id.x] += 100 * count.x + 10 * count.y + count.z;
}
