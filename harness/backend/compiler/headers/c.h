// The C library. What runs only on the host is only declared. sections.rs explains the headings.

//: int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t intptr_t uintptr_t ptrdiff_t ssize_t
typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned uint32_t;
#ifdef __HIPCC_RTC__
typedef long long int64_t;
typedef unsigned long long uint64_t;
#else
typedef long int64_t;
typedef unsigned long uint64_t;
#endif
typedef long intptr_t, ptrdiff_t, ssize_t;
typedef unsigned long uintptr_t;

//: INT8_M* INT16_M* INT32_M* INT64_M* UINT8_MAX UINT16_MAX UINT32_MAX UINT64_MAX SIZE_MAX INT64_C UINT64_C PRI*
#define INT8_MAX 127
#define INT8_MIN (-128)
#define UINT8_MAX 255
#define INT16_MAX 32767
#define INT16_MIN (-32768)
#define UINT16_MAX 65535
#define INT32_MAX 2147483647
#define INT32_MIN (-INT32_MAX - 1)
#define UINT32_MAX 4294967295u
#define INT64_MAX 9223372036854775807l
#define INT64_MIN (-INT64_MAX - 1)
#define UINT64_MAX 18446744073709551615ul
#define SIZE_MAX UINT64_MAX
#define INT64_C(digits) digits##l
#define UINT64_C(digits) digits##ul
#define PRId64 "ld"
#define PRIu64 "lu"
#define PRIx64 "lx"

//: CHAR_BIT INT_MAX INT_MIN UINT_MAX LONG_MAX LLONG_MAX ULLONG_MAX FLT_* DBL_*
#define CHAR_BIT 8
#define INT_MAX __INT_MAX__
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX (~0u)
#define LONG_MAX __LONG_MAX__
#define LLONG_MAX __LONG_LONG_MAX__
#define ULLONG_MAX (~0ull)
#define FLT_MAX __FLT_MAX__
#define FLT_MIN __FLT_MIN__
#define FLT_EPSILON __FLT_EPSILON__
#define DBL_MAX __DBL_MAX__
#define DBL_MIN __DBL_MIN__
#define DBL_EPSILON __DBL_EPSILON__

//: INFINITY NAN HUGE_VALF M_PI M_PI_2 M_E M_LN2 M_LOG2E M_SQRT2 M_SQRT1_2
#define INFINITY __builtin_inff()
#define HUGE_VALF __builtin_inff()
#define NAN __builtin_nanf("")
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_E 2.7182818284590452354
#define M_LN2 0.69314718055994530942
#define M_LOG2E 1.4426950408889634074
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440

//: NULL offsetof EXIT_SUCCESS EXIT_FAILURE RAND_MAX
#define NULL __null
#define offsetof __builtin_offsetof
#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define RAND_MAX 2147483647

//: assert
#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...) ((__VA_ARGS__) ? (void)0 : __builtin_trap())
#endif

//: printf
extern "C" int printf(const char *, ...);
#ifndef __HIPCC_RTC__
extern "C" __device__ int printf(const char *, ...);
#endif

//: FILE stdout stderr
struct FILE;
extern FILE *stdout, *stderr;

//: memcpy memset
void *memcpy(void *, const void *, size_t);
void *memset(void *, int, size_t);
#ifndef __HIPCC_RTC__
__BUILT_IN void *memcpy(void *to, const void *from, size_t bytes) { return __builtin_memcpy(to, from, bytes); }
__BUILT_IN void *memset(void *to, int byte, size_t bytes) { return __builtin_memset(to, byte, bytes); }
#endif

//: __IN_STD
namespace std {
template <class T> class initializer_list {
  const T *first;
  size_t count;
public:
  constexpr const T *begin() const { return first; }
  constexpr const T *end() const { return first + count; }
  constexpr size_t size() const { return count; }
};
}
#ifdef __HIPCC_RTC__
// hiprtc has a part of the namespace, which differs between its versions.
namespace __std { using std::initializer_list; }
#define std __std
#endif
#define __IN_STD(name) namespace std { using ::name; }

//: fprintf sprintf snprintf puts putchar fflush fclose fread fwrite atoi rand srand memcmp strcmp strncmp strlen free
template <class... Arguments> int $0(Arguments...);
__IN_STD($0)

//: malloc calloc realloc aligned_alloc
template <class... Arguments> void *$0(Arguments...);
__IN_STD($0)

//: exit abort
template <class... Arguments> [[noreturn]] void $0(Arguments...);
__IN_STD($0)

//: atof strtod drand48
template <class... Arguments> double $0(Arguments...);
__IN_STD($0)

//: atol atoll strtol strtoul strtoull time
template <class... Arguments> long $0(Arguments...);
__IN_STD($0)

//: getenv fopen
char *getenv(const char *);
FILE *fopen(const char *, const char *);

//: abs
template <class T> T abs(T);
__IN_STD(abs)

//: isnan isinf isfinite signbit
bool $0(float), $0(double);
__IN_STD($0)

//: fabsf? floorf? ceilf? truncf? rintf? roundf? sqrtf? cbrtf? fminf? fmaxf? copysignf? fmaf? sinf? cosf? tanf? asinf?
//: acosf? atanf? atan2f? sinhf? coshf? tanhf? asinhf? acoshf? atanhf? erff? erfcf? expf? exp2f? expm1f? logf? log2f?
//: log10f? log1pf? powf? fmodf? hypotf? ldexpf? nearbyintf? nextafterf? remainderf? tgammaf? lgammaf?
template <class T, class... More> auto $0(T x, More...) -> decltype(x + 0.0f);
float $0f(float, float = 0, float = 0);
__IN_STD($0) __IN_STD($0f)
