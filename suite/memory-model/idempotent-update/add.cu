#ifndef __clang__
#define __atomic_fetch_add(cell, x, order) atomicAdd(cell, x)
#endif

extern "C" __global__ void run(unsigned *cells, unsigned *seen) {
  seen[threadIdx.x] = __atomic_fetch_add(&cells[threadIdx.x], ADDED, __ATOMIC_RELAXED);
}
