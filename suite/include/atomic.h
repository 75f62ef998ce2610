// The atomic functions of OpenCL C 1.1, HIP and GLSL under one spelling. Each takes a place, and returns what it held.
// The case defines T, the type of the places.
#include "portable.h"

#if ${ext == 'cl' && width(T) == 64}
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#define ATOMIC(opencl, other, place, x) atom_##opencl(&place, x)
#define COMPARE_EXCHANGE(place, old, x) atom_cmpxchg(&place, old, x)
#elif ${ext == 'cl'}
#define ATOMIC(opencl, other, place, x) atomic_##opencl(&place, x)
#define COMPARE_EXCHANGE(place, old, x) atomic_cmpxchg(&place, old, x)
#elif ${ext == 'hip'}
#define atomicExchange atomicExch
#define ATOMIC(opencl, other, place, x) other(&place, x)
#define COMPARE_EXCHANGE(place, old, x) atomicCAS(&place, old, x)
#else
#extension GL_EXT_shader_atomic_int64 : require
#define ATOMIC(opencl, other, place, x) other(place, x)
#define COMPARE_EXCHANGE(place, old, x) atomicCompSwap(place, old, x)
#endif

#define ATOMIC_ADD(place, x) ATOMIC(add, atomicAdd, place, x)
#define ATOMIC_MIN(place, x) ATOMIC(min, atomicMin, place, x)
#define ATOMIC_MAX(place, x) ATOMIC(max, atomicMax, place, x)
#define ATOMIC_AND(place, x) ATOMIC(and, atomicAnd, place, x)
#define ATOMIC_OR(place, x) ATOMIC(or, atomicOr, place, x)
#define ATOMIC_XOR(place, x) ATOMIC(xor, atomicXor, place, x)
#define EXCHANGE(place, x) ATOMIC(xchg, atomicExchange, place, x)
