#include "../../include/opencl.h"

kernel void receive(global V *seen, global uint *words, uint before, V first, uint between, V second) {
  seen[0] = first, seen[1] = second;
  words[0] = before, words[1] = between;
}
