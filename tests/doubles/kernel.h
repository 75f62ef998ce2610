// Lets g++ compile a HIP kernel for the simulated card, and describes its parameters as C++ lays them out.
#pragma once
#include <stddef.h>
#include <string.h>
#include <utility>

struct Index {
  unsigned x, y, z;
};

// What the card tells the running thread, and does for it.
struct Thread {
  Index thread, block, block_size, grid_size;
  void *dynamic_shared;
  size_t dynamic_shared_bytes;
  void (*barrier)();
  void (*trap)();
};

struct Kernel {
  void *address;
  unsigned parameters;
  size_t offsets[32], sizes[32], bytes;
  void (*run)(const Kernel &, const char *arguments);
};

#ifdef KERNEL_SOURCE
#include <math.h>

Thread current;
#define threadIdx current.thread
#define blockIdx current.block
#define blockDim current.block_size
#define gridDim current.grid_size
#define __syncthreads() current.barrier()
#define __builtin_trap() current.trap()
#define __global__
#define __device__
#define __constant__
#define __noinline__
#define __launch_bounds__(...)
// Groups run one after another, and so do their threads between barriers.
#define __shared__ static

template <class T> T atomicAdd(T *to, T value) { return std::exchange(*to, *to + value); }
inline int __mul24(int a, int b) { return unsigned(a << 8 >> 8) * unsigned(b << 8 >> 8); }

template <class T> T argument_at(const char *bytes) {
  T value;
  memcpy(&value, bytes, sizeof value);
  return value;
}

template <class... T, size_t... I> Kernel describe(void (*function)(T...), std::index_sequence<I...>) {
  Kernel kernel{(void *)function, sizeof...(T), {}, {sizeof(T)...}};
  ((kernel.offsets[I] = (kernel.bytes + alignof(T) - 1) / alignof(T) * alignof(T),
    kernel.bytes = kernel.offsets[I] + sizeof(T)),
   ...);
  kernel.run = [](const Kernel &self, const char *arguments) {
    ((void (*)(T...))self.address)(argument_at<T>(arguments + self.offsets[I])...);
  };
  return kernel;
}

template <class... T> Kernel describe(void (*function)(T...)) {
  return describe(function, std::index_sequence_for<T...>());
}
#endif
