// OpenCL C's atomics, fences, asynchronous copies and casts between address spaces.

//: atom(?:ic)?_.*
#define WORDS(M, ...) M(int, __VA_ARGS__) M(uint, __VA_ARGS__) M(long, __VA_ARGS__) M(ulong, __VA_ARGS__)
#define RELAXED __ATOMIC_RELAXED
// Each atomic is relaxed and holds for the whole system. Any other order adds a full fence on both sides.
#ifdef __AMDGCN__
#define FENCE(order) if (order != memory_order_relaxed) __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "")
#else
#define FENCE(order) if (order != memory_order_relaxed) __nvvm_membar_sys()
#endif

//: atom(?:ic)?_(add|sub|min|max|and|or|xor)
#define G(space, T) DEFINE T $0(volatile space T *at, T x) { return __atomic_fetch_$1(at, x, RELAXED); }
#define F(T, ...) WRITABLE(G, T)
WORDS(F)

//: atom(?:ic)?_(inc|dec)
#define STEP_inc 1
#define STEP_dec -1
#define G(space, T) DEFINE T $0(volatile space T *at) { return __atomic_fetch_add(at, STEP_$1, RELAXED); }
#define F(T, ...) WRITABLE(G, T)
WORDS(F)

//: atom(?:ic)?_xchg
#define G(space, T, U) \
  DEFINE T $0(volatile space T *at, T x) { \
    return AS(T, __atomic_exchange_n((volatile space U *)at, AS(U, x), RELAXED)); \
  }
#define F(T, ...) WRITABLE(G, T, T)
WORDS(F) WRITABLE(G, float, uint)

//: atom(?:ic)?_cmpxchg
#define G(space, T) \
  DEFINE T $0(volatile space T *at, T old, T x) { \
    __atomic_compare_exchange_n(at, &old, x, false, RELAXED, RELAXED); \
    return old; \
  }
#define F(T, ...) WRITABLE(G, T)
WORDS(F)

//: atomic_(?:init|load|store|exchange|compare|fetch|flag).*
// OpenCL C 2.0. FORMS gives a function's parameters for order and scope, and the order that they mean.
#define FORMS(M, ...) M((), __ATOMIC_SEQ_CST, __VA_ARGS__)
#define FORMS_explicit(M, ...) \
  M((, memory_order order), order, __VA_ARGS__) M((, memory_order order, memory_scope scope), order, __VA_ARGS__)
#define IN_SPACES(...) WRITABLE(G, __VA_ARGS__)
#define LIST(...) __VA_ARGS__
// Each type, and the integer that holds its bits.
#define OBJECTS(M) M(int, int) M(uint, uint) M(long, long) M(ulong, ulong) M(float, uint) M(double, ulong)
#define AT(space, U) (volatile space U *)at

//: atomic_init
#define G(space, T) DEFINE void $0(volatile space atomic_##T *at, T x) { *AT(space, T) = x; }
#define F(T, U) WRITABLE(G, T)
OBJECTS(F)

//: atomic_load(_explicit)?
#define G(space, more, order, T, U) \
  DEFINE T $0(volatile space atomic_##T *at LIST more) { \
    FENCE(order); U old = __atomic_load_n(AT(space, U), RELAXED); FENCE(order); \
    return AS(T, old); \
  }
#define F(T, U) FORMS$1(IN_SPACES, T, U)
OBJECTS(F)

//: atomic_store(_explicit)?
#define G(space, more, order, T, U) \
  DEFINE void $0(volatile space atomic_##T *at, T x LIST more) { \
    FENCE(order); __atomic_store_n(AT(space, U), AS(U, x), RELAXED); FENCE(order); \
  }
#define F(T, U) FORMS$1(IN_SPACES, T, U)
OBJECTS(F)

//: atomic_exchange(_explicit)?
#define G(space, more, order, T, U) \
  DEFINE T $0(volatile space atomic_##T *at, T x LIST more) { \
    FENCE(order); U old = __atomic_exchange_n(AT(space, U), AS(U, x), RELAXED); FENCE(order); \
    return AS(T, old); \
  }
#define F(T, U) FORMS$1(IN_SPACES, T, U)
OBJECTS(F)

//: atomic_fetch_(add|sub|min|max|and|or|xor)(_explicit)?
#define G(space, more, order, T) \
  DEFINE T $0(volatile space atomic_##T *at, T x LIST more) { \
    FENCE(order); T old = __atomic_fetch_$1(AT(space, T), x, RELAXED); FENCE(order); \
    return old; \
  }
#define F(T, ...) FORMS$2(IN_SPACES, T)
WORDS(F)

//: atomic_compare_exchange_(?:strong|weak)(_explicit)?
// The order on failure is never the stronger one.
#define ORDERS FORMS
#define ORDERS_explicit(M, ...) \
  M((, memory_order order, memory_order failure), order, __VA_ARGS__) \
  M((, memory_order order, memory_order failure, memory_scope scope), order, __VA_ARGS__)
#define G(space, more, order, T, U) \
  DEFINE bool $0(volatile space atomic_##T *at, generic T *expected, T x LIST more) { \
    U old = AS(U, *expected); \
    FENCE(order); bool is_equal = __atomic_compare_exchange_n(AT(space, U), &old, AS(U, x), false, RELAXED, RELAXED); \
    FENCE(order); \
    if (!is_equal) \
      *expected = AS(T, old); \
    return is_equal; \
  }
#define F(T, U) ORDERS$1(IN_SPACES, T, U)
OBJECTS(F)

//: atomic_flag_test_and_set(_explicit)?
#define G(space, more, order, U) \
  DEFINE bool $0(volatile space atomic_flag *at LIST more) { \
    FENCE(order); U old = __atomic_exchange_n(AT(space, U), 1, RELAXED); FENCE(order); \
    return old; \
  }
FORMS$1(IN_SPACES, int)

//: atomic_flag_clear(_explicit)?
#define G(space, more, order, U) \
  DEFINE void $0(volatile space atomic_flag *at LIST more) { \
    FENCE(order); __atomic_store_n(AT(space, U), 0, RELAXED); FENCE(order); \
  }
FORMS$1(IN_SPACES, int)

//: atomic_work_item_fence
DEFINE void $0(cl_mem_fence_flags flags, memory_order order, memory_scope scope) { FENCE(order); }

//: work_group_barrier
DEFINE void $0(cl_mem_fence_flags flags) { barrier(flags); }
DEFINE void $0(cl_mem_fence_flags flags, memory_scope scope) {
  if (scope != memory_scope_work_group)
    mem_fence(flags);
  barrier(flags);
}

//: async_work_group_(?:strided_)?copy
// The work-items share the copy and make it at once. A vector of three is copied as one of four.
#define COPY(T, to_space, from_space, to_stride, from_stride) \
  typedef struct { _Alignas(T) char bytes[sizeof(T)]; } Element; \
  for (size_t k = get_local_linear_id(); k < count; k += get_local_size(0) * get_local_size(1) * get_local_size(2)) \
    ((to_space Element *)to)[k * to_stride] = ((const from_space Element *)from)[k * from_stride]; \
  return event;

//: async_work_group_copy
#define F(N, T, S, U) \
  DEFINE event_t $0(local T##N *to, const global T##N *from, size_t count, event_t event) { \
    COPY(T##N, local, global, 1, 1) \
  } \
  DEFINE event_t $0(global T##N *to, const local T##N *from, size_t count, event_t event) { \
    COPY(T##N, global, local, 1, 1) \
  }
NUMBERS(WIDTHS, F)

//: async_work_group_strided_copy
#define F(N, T, S, U) \
  DEFINE event_t $0(local T##N *to, const global T##N *from, size_t count, size_t stride, event_t event) { \
    COPY(T##N, local, global, 1, stride) \
  } \
  DEFINE event_t $0(global T##N *to, const local T##N *from, size_t count, size_t stride, event_t event) { \
    COPY(T##N, global, local, stride, 1) \
  }
NUMBERS(WIDTHS, F)

//: wait_group_events
DEFINE void $0(int count, generic event_t *events) { barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); }

//: prefetch
// It is only a hint.
#define F(N, T, S, U) DEFINE void prefetch(const global T##N *at, size_t count) {}
NUMBERS(WIDTHS, F)

//: __to_(global|local|private)
// A cast would do, but clang 19 aborts where it can see that the pointer is from another space.
#define IS_global __nvvm_isspacep_global
#define IS_local __nvvm_isspacep_shared
#define IS_private __nvvm_isspacep_local
#define FROM_GENERIC_global "cvta.to.global.u64 %0, %1;"
#define FROM_GENERIC_local "cvta.to.shared.u64 %0, %1;"
#define FROM_GENERIC_private "mov.u64 %0, %1;"
$1 void *$0(generic void *at) {
  ulong address = 0;
  if (IS_$1((private void *)at))
    __asm__(FROM_GENERIC_$1 : "=l"(address) : "l"(at));
  return ($1 void *)address;
}
