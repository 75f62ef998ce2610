${ext == 'comp' ? '#version 450' : ''}
// Lets one text be OpenCL C, HIP, GLSL and HLSL. The macros only spell declarations, casts and indices:
// what is under test stays in the kernel.
//
//   KERNEL(INPUT(0, uint, a) AND OUTPUT(1, uint, twice)) {
//     twice[GLOBAL_ID] = 2u * a[GLOBAL_ID];
//   }
//
// A group has THREADS threads, and a vector N lanes, where a case defines those.
// CAST takes a scalar, which it may spread over a vector. CONVERT takes N lanes to N lanes.
// For work-group memory, define SHARED as one declaration, and write SHARING_KERNEL(...) { DECLARE_SHARED ... }.

#ifndef THREADS
#define THREADS 64
#endif
#ifndef N
#define N 1
#endif

#define U64 ${spell(u64)}

#if ${ext == 'cl'}
#include "opencl.h"
#define KERNEL(buffers) kernel void run(buffers)
#define SHARING_KERNEL(buffers) kernel void run(buffers)
#define INPUT(slot, type, name) global const type *name
#define OUTPUT(slot, type, name) global type *name
#define AND ,
#define FUNCTION
#define CONSTANT constant
#define STRUCT(name, members) typedef struct { members } name;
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
#define SHARING_KERNEL(buffers) extern "C" __global__ void run(buffers)
#define INPUT(slot, type, name) const type *name
#define OUTPUT(slot, type, name) type *name
#define AND ,
#define FUNCTION __device__
#define CONSTANT __constant__
#define STRUCT(name, members) struct name { members };
#define DECLARE_SHARED __shared__ SHARED;
#define BARRIER() __syncthreads()
#define GLOBAL_ID (blockIdx.x * THREADS + threadIdx.x)
#define LOCAL_ID threadIdx.x
#define GROUP_ID blockIdx.x
#define CAST(type, x) ((type)(x))
#define CONVERT(type, x) ((type)(x))
#define IF_LESS(a, b, yes, no) ((a) < (b) ? (yes) : (no))

#elif ${ext == 'comp'}
#include "glsl.h"
#define KERNEL(buffers) buffers layout(local_size_x = THREADS) in; void main()
#define SHARING_KERNEL(buffers) shared SHARED; buffers layout(local_size_x = THREADS) in; void main()
#define AND
#define FUNCTION
#define CONSTANT const
#define STRUCT(name, members) struct name { members };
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

#else
#define ENTRY [numthreads(THREADS, 1, 1)] void main(uint3 thread_id : SV_DispatchThreadID)
#define KERNEL(buffers) buffers ENTRY
#define SHARING_KERNEL(buffers) groupshared SHARED; buffers ENTRY
#define INPUT(slot, type, name) StructuredBuffer<type> name : register(t##slot);
#define OUTPUT(slot, type, name) RWStructuredBuffer<type> name : register(u##slot);
#define AND
#define FUNCTION
#define CONSTANT static const
#define STRUCT(name, members) struct name { members };
#define DECLARE_SHARED
#define BARRIER() GroupMemoryBarrierWithGroupSync()
#define GLOBAL_ID thread_id.x
#define LOCAL_ID (thread_id.x % THREADS)
#define GROUP_ID (thread_id.x / THREADS)
#define CAST(type, x) ((type)(x))
#define CONVERT(type, x) ((type)(x))
#define IF_LESS(a, b, yes, no) select((a) < (b), yes, no)
#endif
