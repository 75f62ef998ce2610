#version 450
layout(local_size_x_id = 0, local_size_y_id = 1) in;
layout(constant_id = 2) const uint EACH = 2;
layout(constant_id = 3) const bool REVERSED = false;
layout(binding = 0) buffer Seen { uint seen[]; };

const uint THREADS = gl_WorkGroupSize.x * gl_WorkGroupSize.y;
shared uint cells[THREADS * EACH];

void main() {
  uint i = gl_LocalInvocationIndex, mine[EACH], total = 0;
  for (uint k = 0; k < EACH; k++) cells[i * EACH + k] = i * EACH + k;
  barrier();
  uint from = REVERSED ? THREADS - 1 - i : (i + 1) % THREADS;
  for (uint k = 0; k < EACH; k++) mine[(k + i) % EACH] = cells[from * EACH + (k + i) % EACH];
  for (uint k = 0; k < mine.length(); k++) total += mine[k] * (k + 1);
  seen[i] = total;
}
