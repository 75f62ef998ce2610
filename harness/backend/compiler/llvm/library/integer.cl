// OpenCL C's integer functions. `min`, `max` and `clamp` are with the common functions.

//: abs
#define F(N, T, S, U) UNARY(abs, U, T, x < 0 ? -(U)x : x)
INTEGERS(SCALAR, F)

//: abs_diff
#define F(N, T, S, U) BINARY(abs_diff, U, T, T, x > y ? (U)x - (U)y : (U)y - (U)x)
INTEGERS(SCALAR, F)

//: add_sat
#define F(N, T, S, U) \
  BINARY(add_sat, T, T, T, y > 0 && x > GREATEST(T) - y ? GREATEST(T) : y < 0 && x < LEAST(T) - y ? LEAST(T) : x + y)
INTEGERS(SCALAR, F)

//: sub_sat
#define F(N, T, S, U) \
  BINARY(sub_sat, T, T, T, y > 0 && x < LEAST(T) + y ? LEAST(T) : y < 0 && x > GREATEST(T) + y ? GREATEST(T) : x - y)
INTEGERS(SCALAR, F)

//: hadd
#define F(N, T, S, U) BINARY(hadd, T, T, T, (x >> 1) + (y >> 1) + (x & y & 1))
INTEGERS(SCALAR, F)

//: rhadd
#define F(N, T, S, U) BINARY(rhadd, T, T, T, (x >> 1) + (y >> 1) + ((x | y) & 1))
INTEGERS(SCALAR, F)

//: clz|ctz
#define F(N, T, S, U) UNARY($0, T, T, __builtin_$0g((U)x, BITS(T)))
INTEGERS(SCALAR, F)

//: popcount
#define F(N, T, S, U) UNARY(popcount, T, T, __builtin_popcountg((U)x))
INTEGERS(SCALAR, F)

//: rotate
#define F(N, T, S, U) BINARY(rotate, T, T, T, (U)x << ((U)y & BITS(T) - 1) | (U)x >> (-(U)y & BITS(T) - 1))
INTEGERS(SCALAR, F)

//: mul_hi|mad_hi|mad_sat
#define W(T, Wide) \
  HELPER Wide $0_product(T x, T y) { return (Wide)x * y; } \
  HELPER T $0_saturated(Wide w, T z) { return w + z > GREATEST(T) ? GREATEST(T) : w + z < LEAST(T) ? LEAST(T) : w + z; }
W(char, int) W(uchar, uint) W(short, int) W(ushort, uint) W(int, long) W(uint, ulong)
W(long, __int128) W(ulong, unsigned __int128)

//: mul_hi
#define F(N, T, S, U) BINARY(mul_hi, T, T, T, $0_product(x, y) >> BITS(T))
INTEGERS(SCALAR, F)

//: mad_hi
#define F(N, T, S, U) TERNARY(mad_hi, T, (U)($0_product(x, y) >> BITS(T)) + (U)z)
INTEGERS(SCALAR, F)

//: mad_sat
#define F(N, T, S, U) TERNARY(mad_sat, T, $0_saturated($0_product(x, y), z))
INTEGERS(SCALAR, F)

//: upsample
#define F(R, T, U) BINARY(upsample, R, T, U, (ulong)x << BITS(T) | y)
F(short, char, uchar) F(ushort, uchar, uchar) F(int, short, ushort) F(uint, ushort, ushort)
F(long, int, uint) F(ulong, uint, uint)

//: mul24
// The implementation defines the result for factors of more than 24 bits.
BINARY(mul24, int, int, int, (uint)x * y)
BINARY(mul24, uint, uint, uint, x * y)

//: mad24
TERNARY(mad24, int, (uint)x * y + z)
TERNARY(mad24, uint, x * y + z)
