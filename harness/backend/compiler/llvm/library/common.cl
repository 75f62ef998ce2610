// OpenCL C's common, geometric and relational functions, and the shuffles.

//: min
#define F(N, T, S, U) BINARY(min, T, T, T, y < x ? y : x) VECTORS(SCALAR_Y, min, T, T)
NUMBERS(SCALAR, F)

//: max
#define F(N, T, S, U) BINARY(max, T, T, T, x < y ? y : x) VECTORS(SCALAR_Y, max, T, T)
NUMBERS(SCALAR, F)

//: clamp
#define F(N, T, S, U) TERNARY(clamp, T, x < y ? y : x > z ? z : x)
INTEGERS(SCALAR, F)
#define F(N, T, S, U) TERNARY(clamp, T, lesser(greater(x, y), z))
FLOATS(SCALAR, F)
#define F(N, T, S, U) DEFINE T##N clamp(T##N x, T y, T z) { return clamp(x, (T##N)y, (T##N)z); }
NUMBERS(VECTORS, F)

//: degrees
#define F(N, T, S, U) DEFINE T##N degrees(T##N x) { return x * (T)(180 / PI); }
FLOATS(WIDTHS, F)

//: radians
#define F(N, T, S, U) DEFINE T##N radians(T##N x) { return x * (T)(PI / 180); }
FLOATS(WIDTHS, F)

//: mix
#define F(N, T, S, U) DEFINE T##N mix(T##N x, T##N y, T##N z) { return x + (y - x) * z; }
FLOATS(WIDTHS, F)
#define F(N, T, S, U) DEFINE T##N mix(T##N x, T##N y, T z) { return mix(x, y, (T##N)z); }
FLOATS(VECTORS, F)

//: step
#define F(N, T, S, U) BINARY(step, T, T, T, y < x ? 0 : 1)
FLOATS(SCALAR, F)
#define F(N, T, S, U) DEFINE T##N step(T x, T##N y) { return step((T##N)x, y); }
FLOATS(VECTORS, F)

//: smoothstep
#define F(N, T, S, U) \
  HELPER T hermite(T t) { return t * t * (3 - 2 * t); } \
  TERNARY(smoothstep, T, hermite(lesser(greater((z - x) / (y - x), (T)0), (T)1)))
FLOATS(SCALAR, F)
#define F(N, T, S, U) DEFINE T##N smoothstep(T x, T y, T##N z) { return smoothstep((T##N)x, (T##N)y, z); }
FLOATS(VECTORS, F)

//: sign
#define F(N, T, S, U) UNARY(sign, T, T, x > 0 ? 1 : x < 0 ? -1 : x == 0 ? x : 0)
FLOATS(SCALAR, F)

//: cross
#define F(N, T, S, U) \
  DEFINE T##3 cross(T##3 x, T##3 y) { return x.yzx * y.zxy - x.zxy * y.yzx; } \
  DEFINE T##4 cross(T##4 x, T##4 y) { return (T##4)(cross(x.xyz, y.xyz), 0); }
FLOATS(SCALAR, F)

//: dot|(?:fast_)?(?:length|distance|normalize)
#define POINTS(M, ...) M(, __VA_ARGS__) M(2, __VA_ARGS__) M(3, __VA_ARGS__) M(4, __VA_ARGS__)
#define PRODUCT(lane, index, sum) sum += x lane * y lane
// A power of two brings the squares into range, where their sum would overflow or lose bits.
HELPER float $0_scale(float sum) { return sum == INFINITY ? 0x1p-66f : sum < 0x1p-102f ? 0x1p100f : 1; }
HELPER double $0_scale(double sum) { return sum == INFINITY ? 0x1p-514 : sum < 0x1p-968 ? 0x1p600 : 1; }
#define F(N, T, S, U) \
  HELPER T $0_dot(T##N x, T##N y) { T sum = -0.0f; EACH##N(PRODUCT, sum); return sum; } \
  HELPER T $0_length(T##N x) { T scale = $0_scale($0_dot(x, x)); return SQRT($0_dot(x * scale, x * scale)) / scale; }
FULL_FLOATS(POINTS, F)

//: dot
#define F(N, T, S, U) DEFINE T dot(T##N x, T##N y) { T sum = -0.0f; EACH##N(PRODUCT, sum); return sum; }
FLOATS(POINTS, F)

//: (?:fast_)?length
#define F(N, T, S, U) DEFINE T $0(T##N x) { return $0_length(x); }
FULL_FLOATS(POINTS, F)

//: (?:fast_)?distance
#define F(N, T, S, U) DEFINE T $0(T##N x, T##N y) { return $0_length(x - y); }
FULL_FLOATS(POINTS, F)

//: (?:fast_)?normalize
// Beside an infinite lane, the finite ones count as zero.
#define F(N, T, S, U) \
  DEFINE T##N $0(T##N x) { \
    x *= $0_scale($0_dot(x, x)); \
    if ($0_dot(x, x) == INFINITY) \
      x = COPYSIGN(ABS(x) == (T)INFINITY ? (T##N)1 : (T##N)0, x); \
    T sum = $0_dot(x, x); \
    return sum == 0 ? x : x / SQRT(sum); \
  }
FULL_FLOATS(POINTS, F)

//: is(?:equal|notequal|greater|greaterequal|less|lessequal|lessgreater|ordered|unordered)
// A comparison has the type and the values that these functions return: 1 for a scalar, and -1 in a lane.
#define TEST_isequal x == y
#define TEST_isnotequal x != y
#define TEST_isgreater x > y
#define TEST_isgreaterequal x >= y
#define TEST_isless x < y
#define TEST_islessequal x <= y
#define TEST_islessgreater (x < y) | (x > y)
#define TEST_isordered (x == x) & (y == y)
#define TEST_isunordered (x != x) | (y != y)
#define F(N, T, S, U) DEFINE __typeof__((T##N)0 == 0) $0(T##N x, T##N y) { return TEST_$0; }
FLOATS(WIDTHS, F)

//: isfinite|isinf|isnan|isnormal|signbit
#define LEAST_NORMAL(T) sizeof(T) == 2 ? 0x1p-14 : sizeof(T) == 4 ? FLT_MIN : DBL_MIN
#define TEST_isfinite(T, S) ABS(x) < (T)INFINITY
#define TEST_isinf(T, S) ABS(x) == (T)INFINITY
#define TEST_isnan(T, S) x != x
#define TEST_isnormal(T, S) (ABS(x) < (T)INFINITY) & (ABS(x) >= (T)(LEAST_NORMAL(T)))
#define TEST_signbit(T, S) AS(S, x) < (S)0
#define F(N, T, S, U) DEFINE __typeof__((T##N)0 == 0) $0(T##N x) { return TEST_$0(T, S##N); }
FLOATS(WIDTHS, F)

//: any|all
#define JOIN_any(lane, index, joined) joined |= x lane
#define JOIN_all(lane, index, joined) joined &= x lane
#define F(N, T, S, U) \
  DEFINE int $0(T##N x) { T joined = *(private T *)&x; EACH##N(JOIN_$0, joined); return joined < 0; }
SIGNED(WIDTHS, F)

//: bitselect
#define F(N, T, S, U) \
  DEFINE T##N bitselect(T##N x, T##N y, T##N z) { \
    return AS(T##N, (U##N)(AS(U##N, x) & ~AS(U##N, z) | AS(U##N, y) & AS(U##N, z))); \
  }
NUMBERS(WIDTHS, F)

//: select
// The operator tests a scalar against zero and a lane by its top bit, as the function does.
#define F(N, T, S, U) \
  DEFINE T##N select(T##N x, T##N y, S##N z) { return z ? y : x; } \
  DEFINE T##N select(T##N x, T##N y, U##N z) { return AS(S##N, z) ? y : x; }
NUMBERS(WIDTHS, F)

//: shuffle2?
#define POWERS(M, ...) M(2, __VA_ARGS__) M(4, __VA_ARGS__) M(8, __VA_ARGS__) M(16, __VA_ARGS__)
#define F(N, T, S, U) FROM(2, N, T, U) FROM(4, N, T, U) FROM(8, N, T, U) FROM(16, N, T, U)

//: shuffle
#define PICK(lane, index, M) x[mask lane & M - 1]
#define FROM(M, N, T, U) DEFINE T##N shuffle(T##M x, U##N mask) { return (T##N)(EACH##N(PICK, M)); }
NUMBERS(POWERS, F)

//: shuffle2
#define PICK(lane, index, M) (mask lane & M ? y : x)[mask lane & M - 1]
#define FROM(M, N, T, U) DEFINE T##N shuffle2(T##M x, T##M y, U##N mask) { return (T##N)(EACH##N(PICK, M)); }
NUMBERS(POWERS, F)
