// AMD's warp functions take no mask, and NVIDIA's need one. These macros are for calls that the whole warp makes.
#ifdef __AMDGCN__
#define WHOLE(function, ...) function(__VA_ARGS__)
#else
#define WHOLE(function, ...) function##_sync(~0u, __VA_ARGS__)
#endif
