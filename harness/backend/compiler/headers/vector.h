// The operators of HIP's vector types. sections.rs explains the headings.

//: char2 char3 char4 uchar2 uchar3 uchar4 short2 short3 short4 ushort2 ushort3 ushort4 int2 int3 int4 uint2 uint3 uint4
//: long2 long3 long4 ulong2 ulong3 ulong4 longlong2 longlong3 longlong4 ulonglong2 ulonglong3 ulonglong4
//: float2 float3 float4 double2 double3 double4 make_*
// CUDA has none. They are templates, so that a source's own operators are preferred.
#if (!$IS_CUDA || defined(__HIP__)) && __cplusplus >= 201402
template <class V, int N> struct __Elements {
  typedef decltype(V::x) One;
  One at[N];
  __BOTH __Elements(const V &all) { __builtin_memcpy(at, &all, sizeof at); }
  __BOTH __Elements(One each) { for (One &one : at) one = each; }
  template <class F> __BOTH V with(const __Elements &other, F combine) {
    V all;
    for (int i = 0; i < N; i++) at[i] = combine(at[i], other.at[i]);
    __builtin_memcpy(&all, at, sizeof at);
    return all;
  }
};
template <class V> struct __Vector {};
#define __IS_VECTOR(V, N) template <> struct __Vector<V> { typedef __Elements<V, N> All; };
#define __ARE_VECTORS(name) __IS_VECTOR(name##2, 2) __IS_VECTOR(name##3, 3) __IS_VECTOR(name##4, 4)
__ARE_VECTORS(char) __ARE_VECTORS(uchar) __ARE_VECTORS(short) __ARE_VECTORS(ushort) __ARE_VECTORS(int)
__ARE_VECTORS(uint) __ARE_VECTORS(longlong) __ARE_VECTORS(ulonglong) __ARE_VECTORS(float) __ARE_VECTORS(double)
__IS_VECTOR(long2, 2) __IS_VECTOR(long3, 3) __IS_VECTOR(long4, 4) __ARE_VECTORS(ulong)
#define __OF_VECTOR template <class V, class All = typename __Vector<V>::All> __BOTH
#define __ELEMENTWISE(op) \
  __OF_VECTOR V operator op(const V &a, const typename __Vector<V>::All &b) { \
    return All(a).with(b, [](auto x, auto y) { return x op y; }); \
  } \
  __OF_VECTOR V operator op(typename __Vector<V>::All::One a, const V &b) { \
    return All(a).with(b, [](auto x, auto y) { return x op y; }); \
  } \
  __OF_VECTOR V &operator op##=(V &a, const typename __Vector<V>::All &b) { return a = a op b; }
__ELEMENTWISE(+) __ELEMENTWISE(-) __ELEMENTWISE(*) __ELEMENTWISE(/) __ELEMENTWISE(%)
__ELEMENTWISE(&) __ELEMENTWISE(|) __ELEMENTWISE(^) __ELEMENTWISE(<<) __ELEMENTWISE(>>)
__OF_VECTOR V operator-(const V &a) { return All(a).with(a, [](auto x, auto) { return -x; }); }
__OF_VECTOR V operator~(const V &a) { return All(a).with(a, [](auto x, auto) { return ~x; }); }
__OF_VECTOR V &operator++(V &a) { return a += 1; }
__OF_VECTOR V &operator--(V &a) { return a -= 1; }
__OF_VECTOR V operator++(V &a, int) { V old = a; ++a; return old; }
__OF_VECTOR V operator--(V &a, int) { V old = a; --a; return old; }
__OF_VECTOR bool operator==(const V &a, const typename __Vector<V>::All &b) {
  bool same = true;
  All(a).with(b, [&](auto x, auto y) { return same &= x == y; });
  return same;
}
__OF_VECTOR bool operator!=(const V &a, const typename __Vector<V>::All &b) { return !(a == b); }
#endif
