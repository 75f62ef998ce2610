// The part of the C++ library that a small program around a kernel uses. What runs only on the host is only declared,
// and what is `constexpr` runs on the device too. sections.rs explains the headings.

//: std
__IN_STD(size_t)

//: int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t intptr_t uintptr_t ptrdiff_t printf memcpy memset
__IN_STD($0)

//: integral_constant true_type false_type is_same* is_floating_point* is_integral* enable_if* conditional*
//: remove_reference* move forward swap
namespace std {
template <class T, T given> struct integral_constant {
  static constexpr T value = given;
  constexpr operator T() const { return given; }
};
using true_type = integral_constant<bool, true>;
using false_type = integral_constant<bool, false>;
template <class A, class B> struct is_same : integral_constant<bool, __is_same(A, B)> {};
template <class T> struct is_floating_point : integral_constant<bool, __is_floating_point(T)> {};
template <class T> struct is_integral : integral_constant<bool, __is_integral(T)> {};
template <class A, class B> constexpr bool is_same_v = __is_same(A, B);
template <class T> constexpr bool is_floating_point_v = __is_floating_point(T);
template <class T> constexpr bool is_integral_v = __is_integral(T);
template <bool, class = void> struct enable_if {};
template <class T> struct enable_if<true, T> { using type = T; };
template <bool holds, class T = void> using enable_if_t = typename enable_if<holds, T>::type;
template <bool, class A, class> struct conditional { using type = A; };
template <class A, class B> struct conditional<false, A, B> { using type = B; };
template <bool holds, class A, class B> using conditional_t = typename conditional<holds, A, B>::type;
template <class T> struct remove_reference { using type = T; };
template <class T> struct remove_reference<T &> { using type = T; };
template <class T> struct remove_reference<T &&> { using type = T; };
template <class T> using remove_reference_t = typename remove_reference<T>::type;
template <class T> constexpr remove_reference_t<T> &&move(T &&x) { return static_cast<remove_reference_t<T> &&>(x); }
template <class T> constexpr T &&forward(remove_reference_t<T> &x) { return static_cast<T &&>(x); }
template <class T> constexpr void swap(T &a, T &b) { T old = move(a); a = move(b); b = move(old); }
}

//: min max clamp
namespace std {
template <class T> constexpr const T &min(const T &a, const T &b) { return b < a ? b : a; }
template <class T> constexpr const T &max(const T &a, const T &b) { return a < b ? b : a; }
template <class T> constexpr const T &clamp(const T &x, const T &low, const T &high) { return x < low ? low : high < x ? high : x; }
}

//: numeric_limits
namespace std {
template <class T> struct numeric_limits {
  static_assert(__is_integral(T), "only integers, float and double have limits here");
  static constexpr T max() { return T(~0ull >> (64 - 8 * sizeof(T) + (T(-1) < 0))); }
  static constexpr T min() { return T(~max()); }
  static constexpr T lowest() { return min(); }
};
#define __LIMITS(T, NAME) \
  template <> struct numeric_limits<T> { \
    static constexpr T max() { return __##NAME##_MAX__; } \
    static constexpr T min() { return __##NAME##_MIN__; } \
    static constexpr T lowest() { return -max(); } \
    static constexpr T epsilon() { return __##NAME##_EPSILON__; } \
    static constexpr T infinity() { return __builtin_inf(); } \
    static constexpr T quiet_NaN() { return __builtin_nan(""); } \
  };
__LIMITS(float, FLT) __LIMITS(double, DBL)
}

//: pair make_pair
namespace std {
template <class A, class B> struct pair { A first; B second; };
template <class A, class B> constexpr pair<A, B> make_pair(A a, B b) { return {a, b}; }
}

//: array
namespace std {
template <class T, size_t count> struct array {
  T __items[count];
  constexpr size_t size() const { return count; }
#define __ACCESS(qualifier) \
  constexpr qualifier T &operator[](size_t at) qualifier { return __items[at]; } \
  constexpr qualifier T *data() qualifier { return __items; } \
  constexpr qualifier T *begin() qualifier { return __items; } \
  constexpr qualifier T *end() qualifier { return __items + count; }
  __ACCESS() __ACCESS(const)
};
}

//: vector
namespace std {
template <class T> struct vector {
  using value_type = T;
  vector();
  explicit vector(size_t, const T & = T());
  vector(initializer_list<T>);
  template <class From, class = decltype(*From())> vector(From, From);
  T &operator[](size_t) const, &at(size_t) const, &front() const, &back() const;
  T *data() const, *begin() const, *end() const;
  size_t size() const;
  bool empty() const, operator==(const vector &) const, operator!=(const vector &) const;
  void resize(size_t, const T & = T()), assign(size_t, const T &), reserve(size_t), push_back(const T &), clear();
  template <class... Arguments> T &emplace_back(Arguments &&...);
};
}

//: string to_string stoi runtime_error exception
namespace std {
struct string {
  string(const char * = "");
  const char *c_str() const;
  size_t size() const, length() const;
  bool empty() const;
  string &operator+=(const string &);
};
string operator+(const string &, const string &);
bool operator==(const string &, const string &), operator!=(const string &, const string &);
template <class T> string to_string(T);
int stoi(const string &);
struct exception { const char *what() const; };
struct runtime_error : exception { runtime_error(const string &); };
}

//: cout cerr endl ostream setw setprecision
namespace std {
struct ostream {};
template <class T> ostream &operator<<(ostream &, const T &);
extern ostream cout, cerr;
extern int endl, flush, hex, dec, fixed, scientific;
int setw(int), setprecision(int), setfill(char);
}

//: fill fill_n iota generate sort reverse transform for_each copy copy_n
namespace std { template <class... Arguments> void $0(Arguments &&...); }

//: accumulate equal max_element min_element
namespace std {
template <class From, class T, class... More> T accumulate(From, From, T, More...);
template <class... Arguments> bool equal(Arguments...);
template <class From> From max_element(From, From);
template <class From> From min_element(From, From);
}

//: unique_ptr make_unique
namespace std {
template <class T> struct unique_ptr { unique_ptr(T * = nullptr); T *get() const, *operator->() const, &operator*() const; };
template <class T> struct unique_ptr<T[]> { unique_ptr(T * = nullptr); T *get() const, &operator[](size_t) const; };
template <class T, class... Arguments> unique_ptr<T> make_unique(Arguments &&...);
}

//: mt19937 mt19937_64 default_random_engine random_device
namespace std { struct $0 { $0(unsigned long = 0); unsigned operator()(); }; }

//: uniform_real_distribution uniform_int_distribution normal_distribution
namespace std {
template <class T = double> struct $0 { $0(T = 0, T = 1); template <class Engine> T operator()(Engine &); };
}

//: chrono
namespace std { namespace chrono {
struct milli;
template <class T, class = void> struct duration {
  duration();
  template <class Other, class Unit> duration(duration<Other, Unit>);
  T count() const;
};
using nanoseconds = duration<long>;
using microseconds = nanoseconds;
using milliseconds = nanoseconds;
using seconds = nanoseconds;
struct steady_clock {
  struct time_point { nanoseconds operator-(time_point) const; };
  static time_point now();
};
using high_resolution_clock = steady_clock;
template <class To, class From> To duration_cast(From);
}
using chrono::milli;
}
