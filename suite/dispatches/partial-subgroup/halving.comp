#version 450
layout(local_size_x = THREADS) in;
layout(binding = 0) buffer Given { uint given[]; };
layout(binding = 1) buffer Seen { uint seen[]; };

void main() {
  uint i = gl_LocalInvocationIndex, rounds = 0, total = 0;
  for (uint n = given[i]; n != 1; n /= 2) rounds++;
  for (uint k = 0; k < rounds; k++) total += given[k % THREADS];
  seen[i] = total;
}
