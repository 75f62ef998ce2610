// The runtime API of HIP and CUDA. Only device code is compiled, so declarations are enough.
// sections.rs explains the headings.

//: @Error_t @Error @MemcpyKind @FuncAttribute @DeviceAttribute_t @DeviceAttr
typedef int $0;

//: @Stream_t @Event_t @Graph_t @GraphExec_t hipModule_t hipFunction_t
typedef struct __$0 *$0;

//: @Success
constexpr int $0 = 0;

//: @MemcpyHostTo* @MemcpyDeviceTo* @MemcpyDefault @Error* @StreamDefault @StreamNonBlocking @EventDefault
//: @EventDisableTiming @HostMallocDefault @HostAllocDefault @MemAttachGlobal @FuncAttribute* @DevAttr* @DeviceAttribute*
constexpr int $0 = __LINE__;

//: @DeviceProp_t @DeviceProp
struct __Device$0 {
  char name[256], gcnArchName[256];
  size_t totalGlobalMem, sharedMemPerBlock;
  int major, minor, warpSize, multiProcessorCount, maxThreadsPerBlock, maxThreadsPerMultiProcessor, clockRate;
  int maxThreadsDim[3], maxGridSize[3];
};
typedef __Device$0 $0;

//: @GetErrorString @GetErrorName
const char *$0(int);

//: <<< __LAUNCHES
#ifdef __HIPCC_RTC__
// The host cannot construct hiprtc's own.
struct __dim3 {
  unsigned x, y, z;
  constexpr __dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  template <class T, class = decltype(T::x)> __device__ __dim3(const T &all) : x(all.x), y(all.y), z(all.z) {}
};
#define dim3 __dim3
#endif
// clang calls one of these, by the version that it takes the runtime for.
#define __CONFIGURE(name) extern "C" int name(dim3, dim3, size_t = 0, void * = nullptr);
__CONFIGURE(hipConfigureCall) __CONFIGURE(__hipPushCallConfiguration)
__CONFIGURE(cudaConfigureCall) __CONFIGURE(__cudaPushCallConfiguration)

//: hipLaunchKernelGGL HIP_KERNEL_NAME
#define __LAUNCHES
#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define hipLaunchKernelGGL(kernel, groups, threads, bytes, stream, ...) kernel<<<groups, threads, bytes, stream>>>(__VA_ARGS__)

//: __float2half __half2float
#ifdef __HIPCC_RTC__
// hiprtc has them only for the device.
__half __float2half(float);
float __half2float(__half);
#endif

//: HIP_SYMBOL
#define HIP_SYMBOL(name) name

//: @Malloc* @Free* @Memcpy* @Memset* @MemGetInfo @MemPrefetchAsync @HostMalloc @HostAlloc @HostFree @HostRegister
//: @HostUnregister @DeviceSynchronize @DeviceReset @DeviceGet* @DeviceSet* @GetDevice* @SetDevice* @GetLastError
//: @PeekAtLastError @GetSymbolAddress @StreamCreate* @StreamDestroy @StreamSynchronize @StreamWaitEvent @EventCreate*
//: @EventDestroy @EventRecord @EventSynchronize @EventElapsedTime @FuncSetAttribute @LaunchKernel @Occupancy*
//: @RuntimeGetVersion @DriverGetVersion hipInit
template <class... Arguments> int $0(Arguments &&...);
