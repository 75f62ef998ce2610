#version 450
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Rounds { uint rounds; };

void main() {
  uint count = 0;
  for (uint k = FIRST; 10u <= k; k += STEP) count++;
  rounds = count;
}
