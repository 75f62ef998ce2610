// What the sections of the library share. It follows the prelude, and is compiled as OpenCL C 2.0.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL FP_CONTRACT OFF
#define DEFINE __attribute__((overloadable))
#define HELPER static inline __attribute__((overloadable))
#define AS(T, x) __builtin_astype(x, T)

// A list of types calls W(M, T, S, U), where S and U are the signed and the unsigned integer of T's size.
#define SIGNED(W, M) W(M, char, char, uchar) W(M, short, short, ushort) W(M, int, int, uint) W(M, long, long, ulong)
#define UNSIGNED(W, M) \
  W(M, uchar, char, uchar) W(M, ushort, short, ushort) W(M, uint, int, uint) W(M, ulong, long, ulong)
#define INTEGERS(W, M) SIGNED(W, M) UNSIGNED(W, M)
#define FULL_FLOATS(W, M) W(M, float, int, uint) W(M, double, long, ulong)
#define FLOATS(W, M) W(M, half, short, ushort) FULL_FLOATS(W, M)
#define NUMBERS(W, M) INTEGERS(W, M) FLOATS(W, M)

// A list of widths calls M(N, T, S, U). The N of a scalar is empty.
#define SCALAR(M, ...) M(, __VA_ARGS__)
#define VECTORS(M, ...) M(2, __VA_ARGS__) M(3, __VA_ARGS__) M(4, __VA_ARGS__) M(8, __VA_ARGS__) M(16, __VA_ARGS__)
#define WIDTHS(M, ...) M(, __VA_ARGS__) VECTORS(M, __VA_ARGS__)

// The address spaces that a function may write to, and read from. On NVPTX a private pointer has the name and the
// representation of a generic one.
#ifdef __AMDGCN__
#define WRITABLE(M, ...) M(generic, __VA_ARGS__)
#define READABLE WRITABLE
#else
#define WRITABLE(M, ...) M(generic, __VA_ARGS__) M(global, __VA_ARGS__) M(local, __VA_ARGS__)
#define READABLE(M, ...) WRITABLE(M, __VA_ARGS__) M(constant, __VA_ARGS__)
#endif

// EACH##N(M, a) lists M(selector, index, a) for the lanes of a vector.
#define EACH(M, a) M(, 0, a)
#define EACH2(M, a) M(.s0, 0, a), M(.s1, 1, a)
#define EACH3(M, a) EACH2(M, a), M(.s2, 2, a)
#define EACH4(M, a) EACH3(M, a), M(.s3, 3, a)
#define EACH8(M, a) EACH4(M, a), M(.s4, 4, a), M(.s5, 5, a), M(.s6, 6, a), M(.s7, 7, a)
#define EACH16(M, a) \
  EACH8(M, a), M(.s8, 8, a), M(.s9, 9, a), M(.sa, 10, a), M(.sb, 11, a), M(.sc, 12, a), M(.sd, 13, a), M(.se, 14, a), \
      M(.sf, 15, a)
#define OF_X(lane, index, f) f(x lane)
#define OF_XY(lane, index, f) f(x lane, y lane)
#define OF_XYZ(lane, index, f) f(x lane, y lane, z lane)

// The scalar function f with a result of type R, and its vector forms, which apply it to each lane.
#define LANES1(N, f, R, X) DEFINE R##N f(X##N x) { return (R##N)(EACH##N(OF_X, f)); }
#define LANES2(N, f, R, X, Y) DEFINE R##N f(X##N x, Y##N y) { return (R##N)(EACH##N(OF_XY, f)); }
#define LANES3(N, f, T) DEFINE T##N f(T##N x, T##N y, T##N z) { return (T##N)(EACH##N(OF_XYZ, f)); }
#define UNARY(f, R, X, value) DEFINE R f(X x) { return value; } VECTORS(LANES1, f, R, X)
#define BINARY(f, R, X, Y, value) DEFINE R f(X x, Y y) { return value; } VECTORS(LANES2, f, R, X, Y)
#define TERNARY(f, T, value) DEFINE T f(T x, T y, T z) { return value; } VECTORS(LANES3, f, T)
// The form of a binary function whose second argument is one scalar for all lanes.
#define SCALAR_Y(N, f, T, Y) DEFINE T##N f(T##N x, Y y) { return f(x, (Y##N)y); }

#define BITS(T) (8 * (int)sizeof(T))
#define GREATEST(T) ((T)(~0ul >> (64 - BITS(T) + ((T)-1 < 0))))
#define LEAST(T) ((T)~GREATEST(T))
#define PI 0x1.921fb54442d18p+1

#define ABS __builtin_elementwise_abs
#define COPYSIGN __builtin_elementwise_copysign
#define FLOOR __builtin_elementwise_floor
#define SQRT __builtin_elementwise_sqrt
HELPER half lesser(half x, half y) { return __builtin_fminf(x, y); }
HELPER float lesser(float x, float y) { return __builtin_fminf(x, y); }
HELPER double lesser(double x, double y) { return __builtin_fmin(x, y); }
HELPER half greater(half x, half y) { return __builtin_fmaxf(x, y); }
HELPER float greater(float x, float y) { return __builtin_fmaxf(x, y); }
HELPER double greater(double x, double y) { return __builtin_fmax(x, y); }

// The name of a function in the vendor's library, and the type that it takes. half goes through float.
#define VENDOR_half VENDOR_float
typedef float wide_half, wide_float;
typedef double wide_double;
#ifdef __AMDGCN__
#define VENDOR_float(name) __ocml_##name##_f32
#define VENDOR_double(name) __ocml_##name##_f64
#else
#define VENDOR_float(name) __nv_##name##f
#define VENDOR_double(name) __nv_##name
#endif

// The float that is this many steps further from zero.
#define F(N, T, S, U) HELPER T stepped(T x, int steps) { return AS(T, (U)(AS(U, x) + steps)); }
FLOATS(SCALAR, F)

// frexp. A denormal is made normal first.
HELPER double significand(double x, private int *exponent) {
  *exponent = 0;
  if (x == 0 || !(ABS(x) < INFINITY))
    return x;
  int shift = ABS(x) < DBL_MIN ? 54 : 0;
  ulong bits = AS(ulong, shift ? x * 0x1p54 : x);
  *exponent = (int)(bits >> 52 & 0x7ff) - 1022 - shift;
  return AS(double, bits & ~(0x7fful << 52) | 1022ul << 52);
}

// The rounding modes, by the suffix of a function's name. No suffix rounds to nearest even, or else to an integer
// toward zero.
enum { MODE, MODE_rte = MODE, MODE_rtz, MODE_rtp, MODE_rtn };
#define TO_INTEGER __builtin_elementwise_trunc
#define TO_INTEGER_rte __builtin_elementwise_rint
#define TO_INTEGER_rtz TO_INTEGER
#define TO_INTEGER_rtp __builtin_elementwise_ceil
#define TO_INTEGER_rtn FLOOR

// The steps from `nearest`, which is x rounded to nearest, to x rounded in this mode.
HELPER int correction(int mode, bool is_negative, bool is_beyond, bool is_short) {
  return mode == MODE_rte ? 0 : mode == (is_negative ? MODE_rtn : MODE_rtp) ? is_short : -is_beyond;
}
HELPER int correction(int mode, double nearest, double x) {
  return correction(mode, x < 0, ABS(nearest) > ABS(x), ABS(nearest) < ABS(x));
}
