// The macros that come from the headers of HIP and CUDA, and not from a compiler. sections.rs explains the headings.
// A source that tests an undefined version would lose its code in silence. The versions are those of the pins.

//: HIP_VERSION*
#if !$IS_CUDA || defined(__HIP__)
#ifndef HIP_VERSION_MAJOR
#define HIP_VERSION_MAJOR 6
#endif
#ifndef HIP_VERSION_MINOR
#define HIP_VERSION_MINOR 3
#endif
#ifndef HIP_VERSION_PATCH
#define HIP_VERSION_PATCH 42134
#endif
#ifndef HIP_VERSION
#define HIP_VERSION (HIP_VERSION_MAJOR * 10000000 + HIP_VERSION_MINOR * 100000 + HIP_VERSION_PATCH)
#endif
#endif

//: CUDA_VERSION CUDART_VERSION __CUDACC_VER_*
#if $IS_CUDA || !defined(__HIP__)
#ifndef __CUDACC_VER_MAJOR__
#define __CUDACC_VER_MAJOR__ 12
#endif
#ifndef __CUDACC_VER_MINOR__
#define __CUDACC_VER_MINOR__ 9
#endif
#ifndef __CUDACC_VER_BUILD__
#define __CUDACC_VER_BUILD__ 86
#endif
#ifndef CUDA_VERSION
#define CUDA_VERSION (__CUDACC_VER_MAJOR__ * 1000 + __CUDACC_VER_MINOR__ * 10)
#endif
#ifndef CUDART_VERSION
#define CUDART_VERSION CUDA_VERSION
#endif
#endif

//: hipThreadIdx_* hipBlockIdx_* hipBlockDim_* hipGridDim_*
#define hipThreadIdx_x (threadIdx.x)
#define hipThreadIdx_y (threadIdx.y)
#define hipThreadIdx_z (threadIdx.z)
#define hipBlockIdx_x (blockIdx.x)
#define hipBlockIdx_y (blockIdx.y)
#define hipBlockIdx_z (blockIdx.z)
#define hipBlockDim_x (blockDim.x)
#define hipBlockDim_y (blockDim.y)
#define hipBlockDim_z (blockDim.z)
#define hipGridDim_x (gridDim.x)
#define hipGridDim_y (gridDim.y)
#define hipGridDim_z (gridDim.z)
