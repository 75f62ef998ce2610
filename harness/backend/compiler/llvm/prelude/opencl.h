// OpenCL's work-item functions, for a clang that has no library of built-ins. The other built-ins stay calls.
#define __AXIS(name, x, y, z, beyond) \
  static inline __attribute__((always_inline)) size_t __##name(uint axis) { \
    return axis == 0 ? x : axis == 1 ? y : axis == 2 ? z : beyond; \
  }
#define __READ(name, read, beyond) __AXIS(name, read##x(), read##y(), read##z(), beyond)

#if defined(__AMDGCN__)
__READ(local_id, __builtin_amdgcn_workitem_id_, 0)
__READ(group_id, __builtin_amdgcn_workgroup_id_, 0)
// The sizes follow the header and the set-up word of HSA's dispatch packet.
#define __PACKET(word) ((__constant ushort *)(size_t)__builtin_amdgcn_dispatch_ptr())[word]
__AXIS(local_size, __PACKET(2), __PACKET(3), __PACKET(4), 1)
#define barrier(flags) __builtin_amdgcn_s_barrier()
#elif defined(__R600__)
__READ(local_id, __builtin_r600_read_tidig_, 0)
__READ(group_id, __builtin_r600_read_tgid_, 0)
uint __size_x(void) __asm("llvm.r600.read.local.size.x");
uint __size_y(void) __asm("llvm.r600.read.local.size.y");
uint __size_z(void) __asm("llvm.r600.read.local.size.z");
__READ(local_size, __size_, 1)
void __barrier(void) __asm("llvm.r600.group.barrier");
#define barrier(flags) __barrier()
#else
__READ(local_id, __nvvm_read_ptx_sreg_tid_, 0)
__READ(group_id, __nvvm_read_ptx_sreg_ctaid_, 0)
__READ(local_size, __nvvm_read_ptx_sreg_ntid_, 1)
#define barrier(flags) __syncthreads()
#endif

static inline __attribute__((always_inline)) size_t __global_id(uint axis) {
  return __group_id(axis) * __local_size(axis) + __local_id(axis);
}
#define get_local_id __local_id
#define get_group_id __group_id
#define get_local_size __local_size
#define get_global_id __global_id
