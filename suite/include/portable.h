${ext == 'comp' ? '#version 450' : ''}
// Lets one text be OpenCL C, HIP, GLSL and HLSL. The macros only spell declarations, casts and indices:
// what is under test stays in the kernel.
//
//   KERNEL(INPUT(0, uint, a) AND OUTPUT(1, uint, twice)) {
//     twice[GLOBAL_ID] = 2u * a[GLOBAL_ID];
//   }
//
// A group has 64 threads. N, where a case defines it, is the number of lanes of its vectors.
// CAST takes a scalar, which it may spread over a vector. CONVERT takes N lanes to N lanes.
// For work-group memory, define SHARED as one declaration before this file, and start the kernel with DECLARE_SHARED.

#ifndef N
#define N 1
#endif
#define U64 ${spell(u64)}

#if ${ext == 'cl'}
#include "opencl.h"
#define KERNEL(buffers) kernel void run(buffers)
#define INPUT(slot, type, name) global const type *name
#define OUTPUT(slot, type, name) global type *name
#define AND ,
#define FUNCTION
#define CONSTANT constant
#define DECLARE_SHARED local SHARED;
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define GLOBAL_ID ((uint)get_global_id(0))
#define LOCAL_ID ((uint)get_local_id(0))
#define GROUP_ID ((uint)get_group_id(0))
#define CAST(type, x) ((type)(x))
#define PASTE(a, b) a##b
#if N == 1
#define CONVERT(type, x) ((type)(x))
#else
#define CONVERT(type, x) PASTE(convert_, type)(x)
#endif
#define IF_LESS(a, b, yes, no) ((a) < (b) ? (yes) : (no))

#elif ${ext == 'hip'}
typedef unsigned int uint;
#define KERNEL(buffers) extern "C" __global__ void run(buffers)
#define INPUT(slot, type, name) const type *name
#define OUTPUT(slot, type, name) type *name
#define AND ,
#define FUNCTION __device__
#define CONSTANT __constant__
#define DECLARE_SHARED __shared__ SHARED;
#define BARRIER() __syncthreads()
#define GLOBAL_ID (blockIdx.x * 64u + threadIdx.x)
#define LOCAL_ID threadIdx.x
#define GROUP_ID blockIdx.x
#define CAST(type, x) ((type)(x))
#define CONVERT(type, x) ((type)(x))
#define IF_LESS(a, b, yes, no) ((a) < (b) ? (yes) : (no))

#elif ${ext == 'comp'}
#include "glsl.h"
#define KERNEL(buffers) buffers layout(local_size_x = 64) in; void main()
#define AND
#define FUNCTION
#define CONSTANT const
#define DECLARE_SHARED
#define BARRIER() barrier()
#define GLOBAL_ID gl_GlobalInvocationID.x
#define LOCAL_ID gl_LocalInvocationID.x
#define GROUP_ID gl_WorkGroupID.x
#define CAST(type, x) type(x)
#define CONVERT(type, x) type(x)
#if N == 1
#define IF_LESS(a, b, yes, no) ((a) < (b) ? (yes) : (no))
#else
#define IF_LESS(a, b, yes, no) mix(no, yes, lessThan(a, b))
#endif
#ifdef SHARED
shared SHARED;
#endif

#else
#define KERNEL(buffers) buffers [numthreads(64, 1, 1)] void main(uint3 thread_id : SV_DispatchThreadID)
#define INPUT(slot, type, name) StructuredBuffer<type> name : register(t##slot);
#define OUTPUT(slot, type, name) RWStructuredBuffer<type> name : register(u##slot);
#define AND
#define FUNCTION
#define CONSTANT static const
#define DECLARE_SHARED
#define BARRIER() GroupMemoryBarrierWithGroupSync()
#define GLOBAL_ID thread_id.x
#define LOCAL_ID (thread_id.x % 64u)
#define GROUP_ID (thread_id.x / 64u)
#define CAST(type, x) ((type)(x))
#define CONVERT(type, x) ((type)(x))
#define IF_LESS(a, b, yes, no) select((a) < (b), yes, no)
#ifdef SHARED
groupshared SHARED;
#endif
#endif
