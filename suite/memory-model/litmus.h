${ext == 'comp' ? '#version 450' : ''}
// What the litmus tests share, in GLSL with the Vulkan memory model, OpenCL C 2.0 and HIP.
//
// Each thread is the first party of one test, `own`, and the second party of another, `other`. With SCOPE `device` the
// two parties are in different groups, and with `group` they are in the same one. No thread waits for another.
//
// Launch number `turn`, counted from 1, stores `turn`, so what earlier launches left is the old value and nothing has
// to be reset. Where an outcome is forbidden only if both parties see their half of it, each reports its half with
// HALF_SEEN, and whichever reports second counts it.

#define THREADS 128u
#if ${SCOPE == 'device'}
#define OTHER(n) ((((n) / THREADS) ^ 1u) * THREADS + ((n) * 5u + 3u) % THREADS)
#else
#define OTHER(n) ((n) ^ 101u)
#endif

#if ${ext == 'comp'}
#pragma use_vulkan_memory_model
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = THREADS) in;
layout(std430, binding = 0) nonprivate buffer X { uint x[]; };
layout(std430, binding = 1) nonprivate buffer Y { uint y[]; };
layout(std430, binding = 2) buffer Halves { uint halves[]; };
layout(std430, binding = 3) buffer Forbidden { uint forbidden[]; };
layout(std430, binding = 4) buffer Turns { uint turns[]; };
#define KERNEL void main()
#define GLOBAL_ID gl_GlobalInvocationID.x
#define AMONG ${SCOPE == 'device' ? 'gl_ScopeQueueFamily' : 'gl_ScopeWorkgroup'}
#define RELAXED 0, gl_SemanticsRelaxed
#define ACQUIRE gl_StorageSemanticsBuffer, gl_SemanticsAcquire | gl_SemanticsMakeVisible
#define RELEASE gl_StorageSemanticsBuffer, gl_SemanticsRelease | gl_SemanticsMakeAvailable
#define ACQ_REL gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease
#define LOAD(cell, order) atomicLoad(cell, AMONG, order)
#define STORE(cell, value, order) atomicStore(cell, value, AMONG, order)
#define ADD(cell, value, order) atomicAdd(cell, value, AMONG, order)
#define FENCE(order) memoryBarrier(AMONG, order)

#elif ${ext == 'cl'}
#define KERNEL kernel void run(global uint *x, global uint *y, global uint *halves, global uint *forbidden, global uint *turns)
#define GLOBAL_ID ((uint)get_global_id(0))
#define AMONG ${SCOPE == 'device' ? 'memory_scope_device' : 'memory_scope_work_group'}
#define RELAXED memory_order_relaxed
#define ACQUIRE memory_order_acquire
#define RELEASE memory_order_release
#define ACQ_REL memory_order_acq_rel
#define SEQ_CST memory_order_seq_cst
#define LOAD(cell, order) atomic_load_explicit((global atomic_uint *)&cell, order, AMONG)
#define STORE(cell, value, order) atomic_store_explicit((global atomic_uint *)&cell, value, order, AMONG)
#define ADD(cell, value, order) atomic_fetch_add_explicit((global atomic_uint *)&cell, value, order, AMONG)
#define FENCE(order) atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, order, AMONG)

#else
typedef unsigned int uint;
#define KERNEL extern "C" __global__ void run(uint *x, uint *y, uint *halves, uint *forbidden, uint *turns)
#define GLOBAL_ID (blockIdx.x * THREADS + threadIdx.x)
#define FENCE(order) ${SCOPE == 'device' ? '__threadfence' : '__threadfence_block'}()
#ifdef __AMDGCN__
#define AMONG ${SCOPE == 'device' ? '__HIP_MEMORY_SCOPE_AGENT' : '__HIP_MEMORY_SCOPE_WORKGROUP'}
#define RELAXED __ATOMIC_RELAXED
#define ACQUIRE __ATOMIC_ACQUIRE
#define RELEASE __ATOMIC_RELEASE
#define ACQ_REL __ATOMIC_ACQ_REL
#define SEQ_CST __ATOMIC_SEQ_CST
#define LOAD(cell, order) __hip_atomic_load(&cell, order, AMONG)
#define STORE(cell, value, order) __hip_atomic_store(&cell, value, order, AMONG)
#define ADD(cell, value, order) __hip_atomic_fetch_add(&cell, value, order, AMONG)
#else
// PTX takes a volatile access to be relaxed. An ordered one is that between two fences.
enum Order { RELAXED, ACQUIRE, RELEASE, ACQ_REL, SEQ_CST };
struct Fenced {
  Order order;
  __device__ Fenced(Order order) : order(order) { if (order >= RELEASE) FENCE(order); }
  __device__ ~Fenced() { if (order != RELAXED && order != RELEASE) FENCE(order); }
};
__device__ uint LOAD(volatile uint &cell, Order order) { Fenced fenced(order); return cell; }
__device__ void STORE(volatile uint &cell, uint value, Order order) { Fenced fenced(order); cell = value; }
__device__ uint ADD(uint &cell, uint value, Order order) { Fenced fenced(order); return atomicAdd(&cell, value); }
#endif
#endif

#define BEGIN uint own = GLOBAL_ID, other = OTHER(own), turn = ++turns[own];
#define FORBID(outcome) if (outcome) forbidden[own]++
// Each launch has two bits of its own in `halves`.
#define HALF_SEEN(test, seen) \
  if (seen) FORBID((ADD(halves[test], 1u << (2u * turn - 2u), RELAXED) >> (2u * turn - 2u) & 3u) != 0u)
