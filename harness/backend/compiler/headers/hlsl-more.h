// The functions of HLSL's library beyond hlsl.h. sections.rs explains the headings.

//: length distance
template <typename T> T length(T x) { return abs(x); }
template <typename T, int lanes> T length(vector<T, lanes> x) { return sqrt(dot(x, x)); }
template <typename T> T distance(T a, T b) { return length(a - b); }
template <typename T, int lanes> T distance(vector<T, lanes> a, vector<T, lanes> b) { return length(a - b); }

//: reflect
template <typename T> T reflect(T ray, T normal) { return ray - 2 * normal * dot(ray, normal); }

//: faceforward
template <typename T> T faceforward(T normal, T ray, T surface) { return dot(ray, surface) < 0 ? normal : -normal; }

//: smoothstep
template <typename Edge, typename T> T smoothstep(Edge low, Edge high, T x) {
  T share = saturate((x - low) / (high - low));
  return share * share * (3 - 2 * share);
}

//: fmod
template <typename T, typename Divisor> T fmod(T x, Divisor y) { return x - y * trunc(x / y); }

//: ldexp
template <typename T> T ldexp(T x, T power) { return x * exp2(power); }

//: sincos
template <typename T> void sincos(T x, out T sine, out T cosine) { sine = sin(x); cosine = cos(x); }

//: isinf isnan
#if __has_builtin(__builtin_hlsl_elementwise_$0)
__LANEWISE(hlsl_elementwise_$0, $0, bool)
#endif

//: ddx_coarse ddy_coarse ddx_fine ddy_fine
#if __has_builtin(__builtin_hlsl_elementwise_$0)
__OWN($0)
#endif

//: ddx ddy
#if __has_builtin(__builtin_hlsl_elementwise_$0_coarse)
__UNARY(hlsl_elementwise_$0_coarse, $0)
#endif

//: clip
template <typename T> __ALIAS(hlsl_elementwise_clip) void clip(T);

//: WaveActiveMin
#if __has_builtin(__builtin_hlsl_wave_active_min)
template <typename T> __CONVERGENT(hlsl_wave_active_min) T WaveActiveMin(T);
#endif

//: WaveGetLaneCount
#if __has_builtin(__builtin_hlsl_wave_get_lane_count)
__CONVERGENT(hlsl_wave_get_lane_count) uint WaveGetLaneCount();
#endif

//: mul transpose
#if __clang_major__ >= 22
#define __MATRIX template <typename T, int rows, int columns>
#define __EACH(at, count) for (int at = 0; at < count; at++)
__MATRIX vector<T, rows> mul(matrix<T, rows, columns> m, vector<T, columns> v) {
  vector<T, rows> sum = 0;
  __EACH(r, rows) __EACH(c, columns) sum[r] += m[r][c] * v[c];
  return sum;
}
__MATRIX vector<T, columns> mul(vector<T, rows> v, matrix<T, rows, columns> m) {
  vector<T, columns> sum = 0;
  __EACH(r, rows) __EACH(c, columns) sum[c] += v[r] * m[r][c];
  return sum;
}
template <typename T, int rows, int inner, int columns>
matrix<T, rows, columns> mul(matrix<T, rows, inner> a, matrix<T, inner, columns> b) {
  matrix<T, rows, columns> sum = 0;
  __EACH(r, rows) __EACH(c, columns) __EACH(k, inner) sum[r][c] += a[r][k] * b[k][c];
  return sum;
}
__MATRIX matrix<T, columns, rows> transpose(matrix<T, rows, columns> m) {
  matrix<T, columns, rows> turned;
  __EACH(r, rows) __EACH(c, columns) turned[c][r] = m[r][c];
  return turned;
}
#endif
