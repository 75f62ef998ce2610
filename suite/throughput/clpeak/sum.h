// The sum of the lanes of an OpenCL vector, as the type `scalar`.
#define SUM1(v) (scalar)(v)
#define SUM2(v) (SUM1(v.lo) + SUM1(v.hi))
#define SUM4(v) (SUM2(v.lo) + SUM2(v.hi))
#define SUM8(v) (SUM4(v.lo) + SUM4(v.hi))
#define SUM16(v) (SUM8(v.lo) + SUM8(v.hi))
