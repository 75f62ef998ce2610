// OpenCL C's conversions, and its loads and stores of vectors and of half.

//: convert_(u?(?:char|short|int|long))(2|3|4|8|16)?(_sat)?(_rt[ezpn])?
#define NARROWED(T, x) x
#define NARROWED_sat(T, x) \
  (x < 0 ? (long)x < (long)LEAST(T) ? LEAST(T) : (T)x : (ulong)x > GREATEST(T) ? GREATEST(T) : (T)x)
#define F(N, T, S, U) HELPER $1 $0_lane(T x) { return NARROWED$3($1, x); }
INTEGERS(SCALAR, F)
// Without `_sat` the implementation defines the result of a float that is out of range, so both forms saturate.
#define F(N, T, S, U) \
  HELPER $1 $0_lane(T x) { \
    x = TO_INTEGER$4(x); \
    return x != x ? 0 : x <= (T)LEAST($1) ? LEAST($1) : x >= (T)GREATEST($1) ? GREATEST($1) : ($1)x; \
  }
FLOATS(SCALAR, F)
#define F(N, T, S, U) DEFINE $1##N $0(T##N x) { return ($1##N)(EACH##N(OF_X, $0_lane)); }
#define WIDTH(M, ...) M($2, __VA_ARGS__)
NUMBERS(WIDTH, F)

//: convert_(half|float|double)(2|3|4|8|16)?(_rt[ezpn])?
#define F(N, T, S, U) \
  HELPER $1 $0_lane(T x) { \
    $1 nearest = x; \
    ulong size = x < 0 ? -(ulong)x : x; \
    bool is_beyond = ABS(nearest) >= 0x1p64f || (ulong)ABS(nearest) > size; \
    bool is_short = !is_beyond && (ulong)ABS(nearest) < size; \
    return stepped(nearest, correction(MODE$3, x < 0, is_beyond, is_short)); \
  }
INTEGERS(SCALAR, F)
#define F(N, T, S, U) HELPER $1 $0_lane(T x) { return stepped(($1)x, correction(MODE$3, ($1)x, x)); }
FLOATS(SCALAR, F)
#define F(N, T, S, U) DEFINE $1##N $0(T##N x) { return ($1##N)(EACH##N(OF_X, $0_lane)); }
#define WIDTH(M, ...) M($2, __VA_ARGS__)
NUMBERS(WIDTH, F)

//: vload(2|3|4|8|16)
#define LOAD(lane, index, first) from[first + index]
#define G(space, T) DEFINE T##$1 $0(size_t offset, const space T *from) { return (T##$1)(EACH$1(LOAD, offset * $1)); }
#define F(N, T, S, U) READABLE(G, T)
NUMBERS(SCALAR, F)

//: vstore(2|3|4|8|16)
#define STORE(lane, index, first) to[first + index] = x lane
#define G(space, T) DEFINE void $0(T##$1 x, size_t offset, space T *to) { EACH$1(STORE, offset * $1); }
#define F(N, T, S, U) WRITABLE(G, T)
NUMBERS(SCALAR, F)

//: v(?:load|store)a?_half.*
// The halves from one offset to the next. An aligned vector of three takes the room of four.
#define STRIDE(N) (N + 0 ? N + 0 : 1)
#define STRIDEa(N) (N + 0 == 3 ? 4 : STRIDE(N))

//: vload(a)?_half(2|3|4|8|16)?
#define LOAD(lane, index, first) (float)from[first + index]
#define G(space, T) \
  DEFINE T $0(size_t offset, const space half *from) { return (T)(EACH$2(LOAD, offset * STRIDE$1($2))); }
READABLE(G, float$2)

//: vstore(a)?_half(2|3|4|8|16)?(_rt[ezpn])?
#define STORE(lane, index, first) to[first + index] = $0_lane(x lane)
#define G(space, T) DEFINE void $0(T x, size_t offset, space half *to) { EACH$2(STORE, offset * STRIDE$1($2)); }
#define F(N, T, S, U) \
  HELPER half $0_lane(T x) { return stepped((half)x, correction(MODE$3, (half)x, x)); } \
  WRITABLE(G, T##N)
#define WIDTH(M, ...) M($2, __VA_ARGS__)
FULL_FLOATS(WIDTH, F)
