// OpenCL C's math functions. The approximate ones come from the vendor's library, whose error bounds are within
// OpenCL's. The `half_` and `native_` functions are the full ones.

//: (?:half_|native_)?(ceil|floor|trunc|rint|round|sqrt)
#define F(N, T, S, U) DEFINE T##N $0(T##N x) { return __builtin_elementwise_$1(x); }
FLOATS(WIDTHS, F)

//: fabs
#define F(N, T, S, U) DEFINE T##N fabs(T##N x) { return ABS(x); }
FLOATS(WIDTHS, F)

//: copysign
#define F(N, T, S, U) DEFINE T##N copysign(T##N x, T##N y) { return COPYSIGN(x, y); }
FLOATS(WIDTHS, F)

//: fma|mad
#define F(N, T, S, U) DEFINE T##N $0(T##N x, T##N y, T##N z) { return __builtin_elementwise_fma(x, y, z); }
FLOATS(WIDTHS, F)

//: (?:half|native)_divide
#define F(N, T, S, U) DEFINE T##N $0(T##N x, T##N y) { return x / y; }
FLOATS(WIDTHS, F)

//: (?:half|native)_recip
#define F(N, T, S, U) DEFINE T##N $0(T##N x) { return 1 / x; }
FLOATS(WIDTHS, F)

//: fmin
#define F(N, T, S, U) BINARY(fmin, T, T, T, lesser(x, y)) VECTORS(SCALAR_Y, fmin, T, T)
FLOATS(SCALAR, F)

//: fmax
#define F(N, T, S, U) BINARY(fmax, T, T, T, greater(x, y)) VECTORS(SCALAR_Y, fmax, T, T)
FLOATS(SCALAR, F)

//: minmag
#define F(N, T, S, U) BINARY(minmag, T, T, T, ABS(x) < ABS(y) ? x : ABS(y) < ABS(x) ? y : lesser(x, y))
FLOATS(SCALAR, F)

//: maxmag
#define F(N, T, S, U) BINARY(maxmag, T, T, T, ABS(x) > ABS(y) ? x : ABS(y) > ABS(x) ? y : greater(x, y))
FLOATS(SCALAR, F)

//: fdim
#define F(N, T, S, U) BINARY(fdim, T, T, T, x <= y ? 0 : x - y)
FLOATS(SCALAR, F)

//: nan
UNARY(nan, half, ushort, AS(half, (ushort)(x & 0x1ff | 0x7e00)))
UNARY(nan, float, uint, AS(float, x & 0x3fffff | 0x7fc00000))
UNARY(nan, double, ulong, AS(double, x & ~0ul >> 13 | 0xffful << 51))

//: nextafter
#define F(N, T, S, U) \
  BINARY(nextafter, T, T, T, \
         x != x || y != y ? x + y : x == y ? y \
         : x == 0 ? stepped(COPYSIGN(x, y), 1) : stepped(x, (x < y) == (x > 0) ? 1 : -1))
FLOATS(SCALAR, F)

//: ldexp
HELPER double power_of_two(int n) { return AS(double, (ulong)(n + 1023) << 52); }
// Only the last product can be inexact, so a denormal is rounded once.
HELPER double scaled(double x, int n) {
  int exponent;
  x = significand(x, &exponent);
  long sum = (long)exponent + n;
  int bounded = sum < -1100 ? -1100 : sum > 1100 ? 1100 : sum;
  return x * power_of_two(bounded / 2) * power_of_two(bounded - bounded / 2);
}
#define F(N, T, S, U) BINARY(ldexp, T, T, int, scaled(x, y)) VECTORS(SCALAR_Y, ldexp, T, int)
FLOATS(SCALAR, F)

//: i?logb
HELPER int $0_exponent(double x) { int exponent; significand(x, &exponent); return exponent - 1; }

//: ilogb
#define F(N, T, S, U) \
  UNARY(ilogb, int, T, x == 0 ? FP_ILOGB0 : x != x ? FP_ILOGBNAN : ABS(x) == INFINITY ? INT_MAX : $0_exponent(x))
FLOATS(SCALAR, F)

//: logb
#define F(N, T, S, U) UNARY(logb, T, T, x == 0 ? -INFINITY : ABS(x) < INFINITY ? $0_exponent(x) : ABS(x))
FLOATS(SCALAR, F)

//: (?:half_|native_)?(a?(?:sin|cos|tan)h?|sinpi|cospi|cbrt|rsqrt|erfc?|exp(?:2|10|m1)?|log(?:2|10|1p)?|[lt]gamma)
#define F(N, T, S, U) wide_##T VENDOR_##T($1)(wide_##T); UNARY($0, T, T, VENDOR_##T($1)(x))
FLOATS(SCALAR, F)

//: atan2|fmod|hypot|pow|remainder
#define F(N, T, S, U) wide_##T VENDOR_##T($0)(wide_##T, wide_##T); BINARY($0, T, T, T, VENDOR_##T($0)(x, y))
FLOATS(SCALAR, F)

//: (asin|acos|atan)pi
double VENDOR_double($1)(double);
#define F(N, T, S, U) UNARY($0, T, T, VENDOR_double($1)(x) / PI)
FLOATS(SCALAR, F)

//: atan2pi
double VENDOR_double(atan2)(double, double);
#define F(N, T, S, U) BINARY(atan2pi, T, T, T, VENDOR_double(atan2)(x, y) / PI)
FLOATS(SCALAR, F)

//: tanpi
double VENDOR_double(sinpi)(double), VENDOR_double(cospi)(double);
#define F(N, T, S, U) UNARY(tanpi, T, T, VENDOR_double(sinpi)(x) / VENDOR_double(cospi)(x))
FLOATS(SCALAR, F)

//: pown
double VENDOR_double(pow)(double, double);
#define F(N, T, S, U) BINARY(pown, T, T, int, VENDOR_double(pow)(x, y))
FLOATS(SCALAR, F)

//: (?:half_|native_)?powr
// It is exp(y log x), so it has no value where that product has none.
#define F(N, T, S, U) \
  wide_##T VENDOR_##T(pow)(wide_##T, wide_##T); \
  BINARY($0, T, T, T, \
         !(x >= 0) || y != y || y == 0 && (x == 0 || x == INFINITY) || x == 1 && ABS(y) == INFINITY \
             ? NAN : VENDOR_##T(pow)(ABS(x), y))
FLOATS(SCALAR, F)

//: rootn
double VENDOR_double(pow)(double, double), VENDOR_double(log)(double);
HELPER double root(double x, int n) {
  if (n == 0 || x < 0 && n % 2 == 0)
    return NAN;
  double inverse = 1.0 / n, result = VENDOR_double(pow)(ABS(x), inverse);
  // The rounding error of 1 / n is magnified by log x.
  if (result > 0 && result < INFINITY)
    result += result * (__builtin_fma(-inverse, n, 1) / n * VENDOR_double(log)(ABS(x)));
  return n % 2 ? COPYSIGN(result, x) : result;
}
#define F(N, T, S, U) BINARY(rootn, T, T, int, root(x, y))
FLOATS(SCALAR, F)

//: fract|modf|frexp|sincos|lgamma_r|remquo
// These store a second result, of type R. Each defines $0_lane, which stores it in private memory.
#define STORING(lane, index, f) (first lane = f(x lane, &one), second lane = one)
#define STORES(space, N, T, R) \
  DEFINE T##N $0(T##N x, space R##N *to) { \
    T##N first; R##N second; R one; \
    EACH##N(STORING, $0_lane); \
    *to = second; \
    return first; \
  }
#define STORES_SAME(N, T, S, U) WRITABLE(STORES, N, T, T)
#define STORES_INT(N, T, S, U) WRITABLE(STORES, N, T, int)

//: fract
#define F(N, T, S, U) \
  HELPER T fract_lane(T x, private T *whole) { \
    *whole = FLOOR(x); \
    T part = x - *whole; \
    return x == 0 || ABS(x) == INFINITY ? COPYSIGN((T)0, x) : part == 1 ? stepped(part, -1) : part; \
  }
FLOATS(SCALAR, F)
FLOATS(WIDTHS, STORES_SAME)

//: modf
#define F(N, T, S, U) \
  HELPER T modf_lane(T x, private T *whole) { \
    *whole = TO_INTEGER(x); \
    return COPYSIGN(ABS(x) == INFINITY ? (T)0 : x - *whole, x); \
  }
FLOATS(SCALAR, F)
FLOATS(WIDTHS, STORES_SAME)

//: frexp
#define frexp_lane significand
FLOATS(WIDTHS, STORES_INT)

//: sincos
#define F(N, T, S, U) \
  wide_##T VENDOR_##T(sin)(wide_##T), VENDOR_##T(cos)(wide_##T); \
  HELPER T sincos_lane(T x, private T *cosine) { *cosine = VENDOR_##T(cos)(x); return VENDOR_##T(sin)(x); }
FLOATS(SCALAR, F)
FLOATS(WIDTHS, STORES_SAME)

//: lgamma_r
// The sign is 0 at zero and at the negative integers.
#define F(N, T, S, U) \
  wide_##T VENDOR_##T(lgamma)(wide_##T); \
  HELPER T lgamma_r_lane(T x, private int *sign) { \
    *sign = x > 0 ? 1 : !(FLOOR(x) < x) ? 0 : FLOOR(FLOOR(x) / 2) * 2 == FLOOR(x) ? 1 : -1; \
    return VENDOR_##T(lgamma)(x); \
  }
FLOATS(SCALAR, F)
FLOATS(WIDTHS, STORES_INT)

//: remquo
// OpenCL asks for seven bits of the quotient, and libdevice's remquo promises three. Every step here is exact.
double VENDOR_double(fmod)(double, double);
HELPER double remquo_lane(double x, double y, private int *quotient) {
  double divisor = ABS(y), rest = VENDOR_double(fmod)(ABS(x), 128 * divisor);
  int low = 0;
  for (int bit = 64; bit; bit /= 2)
    if (rest >= bit * divisor)
      rest -= bit * divisor, low += bit;
  if (2 * rest > divisor || 2 * rest == divisor && low % 2)
    rest -= divisor, low++;
  *quotient = (x < 0) != (y < 0) ? -(low % 128) : low % 128;
  return AS(long, x) < 0 ? -rest : rest;
}
#define DIVIDING(lane, index, f) (first lane = f(x lane, y lane, &one), second lane = one)
#define DIVIDES(space, N, T) \
  DEFINE T##N remquo(T##N x, T##N y, space int##N *to) { \
    T##N first; int##N second; int one; \
    EACH##N(DIVIDING, remquo_lane); \
    *to = second; \
    return first; \
  }
#define F(N, T, S, U) WRITABLE(DIVIDES, N, T)
FLOATS(WIDTHS, F)
