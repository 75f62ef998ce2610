// OpenCL's work-item functions, barrier and fences. The other built-ins stay calls, which a device library resolves.
// Every group of a launch is whole and the global offset is zero, since the harness makes no other launch.
#define __INLINE static inline __attribute__((always_inline))
#define __AXIS(name, x, y, z, beyond) \
  __INLINE size_t __##name(uint axis) { return axis == 0 ? x : axis == 1 ? y : axis == 2 ? z : beyond; }
#define __READ(name, read, beyond) __AXIS(name, read##x(), read##y(), read##z(), beyond)

#if defined(__AMDGCN__)
__READ(local_id, __builtin_amdgcn_workitem_id_, 0)
__READ(group_id, __builtin_amdgcn_workgroup_id_, 0)
// HSA's dispatch packet has the sizes of a group in 16 bits from byte 4, and those of the grid in 32 bits from byte 12.
#define __PACKET(T, index) ((__constant T *)(size_t)__builtin_amdgcn_dispatch_ptr())[index]
__AXIS(local_size, __PACKET(ushort, 2), __PACKET(ushort, 3), __PACKET(ushort, 4), 1)
__AXIS(global_size, __PACKET(uint, 3), __PACKET(uint, 4), __PACKET(uint, 5), 1)
__INLINE size_t __num_groups(uint axis) { return (uint)__global_size(axis) / (uint)__local_size(axis); }
#if __has_builtin(__builtin_amdgcn_fence)
#define __FENCE(order, scope) __builtin_amdgcn_fence(order, scope)
#else
#define __FENCE(order, scope) __atomic_thread_fence(order)
#endif
#define barrier(flags) \
  ((void)(flags), __FENCE(__ATOMIC_RELEASE, "workgroup"), __builtin_amdgcn_s_barrier(), __FENCE(__ATOMIC_ACQUIRE, "workgroup"))
#define mem_fence(flags) ((void)(flags), __FENCE(__ATOMIC_SEQ_CST, "agent"))

#elif defined(__R600__)
__READ(local_id, __builtin_r600_read_tidig_, 0)
__READ(group_id, __builtin_r600_read_tgid_, 0)
#define __INTRINSICS(name, intrinsic) \
  uint name##x(void) __asm(intrinsic ".x"); \
  uint name##y(void) __asm(intrinsic ".y"); \
  uint name##z(void) __asm(intrinsic ".z");
__INTRINSICS(__size_, "llvm.r600.read.local.size")
__INTRINSICS(__groups_, "llvm.r600.read.ngroups")
__READ(local_size, __size_, 1)
__READ(num_groups, __groups_, 1)
void __barrier(void) __asm("llvm.r600.group.barrier");
#define barrier(flags) ((void)(flags), __barrier())

#else
__READ(local_id, __nvvm_read_ptx_sreg_tid_, 0)
__READ(group_id, __nvvm_read_ptx_sreg_ctaid_, 0)
__READ(local_size, __nvvm_read_ptx_sreg_ntid_, 1)
__READ(num_groups, __nvvm_read_ptx_sreg_nctaid_, 1)
// `bar.sync` also orders the group's accesses to memory.
#define barrier(flags) ((void)(flags), __syncthreads())
#define mem_fence(flags) ((void)(flags), __nvvm_membar_gl())
#endif

#ifndef __AMDGCN__
__INLINE size_t __global_size(uint axis) { return __num_groups(axis) * __local_size(axis); }
#endif
__INLINE size_t __global_id(uint axis) { return __group_id(axis) * __local_size(axis) + __local_id(axis); }
__INLINE size_t __global_offset(uint axis) { return 0; }
#define __LINEAR(id, size) ((id(2) * size(1) + id(1)) * size(0) + id(0))

#define get_local_id __local_id
#define get_group_id __group_id
#define get_global_id __global_id
#define get_local_size __local_size
#define get_global_size __global_size
#define get_num_groups __num_groups
#define get_global_offset __global_offset
// HIP and CUDA launch every grid in three dimensions, so the harness says how many the case has.
#define get_work_dim() ((uint)__WORK_DIM)
#if __OPENCL_C_VERSION__ >= 200
#define get_enqueued_local_size __local_size
#define get_local_linear_id() __LINEAR(__local_id, __local_size)
#define get_global_linear_id() __LINEAR(__global_id, __global_size)
#endif
#ifdef mem_fence
#define read_mem_fence mem_fence
#define write_mem_fence mem_fence
#endif
