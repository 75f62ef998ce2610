// A test double of libamdhip64, built on the real headers. It is no driver: the real hiprtc, which it links, makes
// each code object, and loading one compiles the same source for the simulated card.
//
// With DOUBLE_WRONG_ARCH set, hiprtc is told to compile for gfx900 whatever it was asked. With DOUBLE_NO_DOUBLES
// set, the cards report no double precision.
#define __HIP_PLATFORM_AMD__
#include <elf.h>
#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>

#if HIP_VERSION_MAJOR >= 6
// The function with the plain name keeps HIP 5's structure.
#include <hip/hip_deprecated.h>
#undef hipGetDeviceProperties
#undef hipDeviceProp_t
#define hipDeviceProp_t hipDeviceProp_tR0000
#endif

#include <fstream>

#include "card.h"

#define REAL(function) ((decltype(&function))dlsym(RTLD_NEXT, #function))

static_assert(int(hipErrorNoDevice) == NO_DEVICE && int(hipErrorInvalidImage) == INVALID_IMAGE &&
              int(hipErrorNotFound) == NOT_FOUND && int(hipErrorLaunchFailure) == TRAPPED);

namespace {
std::map<hiprtcProgram, std::string> sources;
std::string last_option;

// The file that holds the first option and the source of a code object that hiprtc made. Another process may load it.
std::string origin_of(const void *image) {
  const Elf64_Ehdr &header = *(const Elf64_Ehdr *)image;
  std::string code((const char *)image, header.e_shoff + header.e_shnum * header.e_shentsize);
  return state("code-" + std::to_string(std::hash<std::string>()(code)));
}
}  // namespace

extern "C" {

hiprtcResult hiprtcCreateProgram(hiprtcProgram *program, const char *source, const char *name, int count,
                                 const char **headers, const char **names) {
  hiprtcResult result = REAL(hiprtcCreateProgram)(program, source, name, count, headers, names);
  sources[*program] = source;
  return result;
}

hiprtcResult hiprtcCompileProgram(hiprtcProgram program, int count, const char **options) {
  const char *wrong = "--offload-arch=gfx900";
  last_option = options[0];
  if (getenv("DOUBLE_WRONG_ARCH")) return REAL(hiprtcCompileProgram)(program, 1, &wrong);
  return REAL(hiprtcCompileProgram)(program, count, options);
}

hiprtcResult hiprtcGetCode(hiprtcProgram program, char *code) {
  hiprtcResult result = REAL(hiprtcGetCode)(program, code);
  std::string draft = origin_of(code) + "." + std::to_string(getpid());
  append(draft, last_option + "\n" + sources[program]);
  rename(draft.c_str(), origin_of(code).c_str());
  return result;
}

const char *hipGetErrorName(hipError_t error) { return error == hipErrorLaunchFailure ? "hipErrorLaunchFailure" : "an error"; }

hipError_t hipInit(unsigned flags) { return hipError_t(flags ? INVALID_VALUE : cards("gfx").empty() ? NO_DEVICE : OK); }

hipError_t hipGetDeviceCount(int *count) {
  *count = cards("gfx").size();
  return hipSuccess;
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int device) {
  *properties = {};
  strcpy(properties->name, ("HIP test double" + cards("gfx").at(device).model).c_str());
  strcpy(properties->gcnArchName, cards("gfx").at(device).arch.c_str());
  properties->totalGlobalMem = MEMORY_BYTES;
  properties->sharedMemPerBlock = SHARED_BYTES;
  properties->maxThreadsPerBlock = MAX_THREADS;
  properties->multiProcessorCount = 7;
  properties->warpSize = 64;
  hipDeviceArch_t &arch = properties->arch;
  arch.hasGlobalInt64Atomics = arch.hasSharedInt64Atomics = arch.hasWarpVote = arch.hasWarpBallot = arch.hasWarpShuffle = 1;
  arch.hasDoubles = !getenv("DOUBLE_NO_DOUBLES");
  for (int axis = 0; axis < 3; axis++)
    properties->maxThreadsDim[axis] = MAX_THREADS, properties->maxGridSize[axis] = MAX_GROUPS[axis];
  return hipSuccess;
}

hipError_t hipDeviceGetPCIBusId(char *id, int length, int device) {
  snprintf(id, length, "%s", cards("gfx").at(device).location.c_str());
  return hipSuccess;
}

hipError_t hipSetDevice(int device) {
  current_card = cards("gfx").at(device);
  return hipSuccess;
}

hipError_t hipModuleLoadData(hipModule_t *module, const void *image) {
  if (memcmp(image, ELFMAG, SELFMAG) != 0) return hipErrorInvalidImage;
  std::string option, source;
  if (std::ifstream origin(origin_of(image)); getline(origin, option) && getline(origin, source, '\0')) {
    if (option != "--offload-arch=" + current_card.arch) return hipErrorNoBinaryForGpu;
    Module *loaded = new Module(compile(source));
    *module = (hipModule_t)loaded;
    return loaded->library ? hipSuccess : hipErrorNotSupported;
  }
  const Elf64_Ehdr &header = *(const Elf64_Ehdr *)image;
  if (header.e_type != ET_DYN || !getenv("DOUBLE_TWINS")) return hipErrorInvalidImage;
  std::string code((const char *)image, header.e_shoff + header.e_shnum * header.e_shentsize);
  std::string processor = current_card.arch.substr(0, current_card.arch.find(':'));
  if (code.find("-" + processor) == std::string::npos) return hipErrorNoBinaryForGpu;
  *module = (hipModule_t) new Module(twins_of(code));
  return hipSuccess;
}

hipError_t hipModuleUnload(hipModule_t module) {
  if (!queue.empty()) abort();
  delete (Module *)module;
  return hipSuccess;
}

hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *symbol) {
  *function = (hipFunction_t)find(*(Module *)module, symbol);
  return *function ? hipSuccess : hipErrorNotFound;
}

hipError_t hipFuncGetAttribute(int *value, hipFunction_attribute attribute, hipFunction_t) {
  if (attribute == HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES) return *value = static_shared(), hipSuccess;
  *value = MAX_THREADS;
  return attribute == HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? hipSuccess : hipErrorInvalidValue;
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned gx, unsigned gy, unsigned gz, unsigned tx, unsigned ty,
                                 unsigned tz, unsigned shared, hipStream_t stream, void **list, void **extra) {
  if (stream || list || extra[0] != HIP_LAUNCH_PARAM_BUFFER_POINTER || extra[2] != HIP_LAUNCH_PARAM_BUFFER_SIZE ||
      extra[4] != HIP_LAUNCH_PARAM_END)
    return hipErrorInvalidValue;
  char *start = (char *)extra[1], *end = start + *(size_t *)extra[3];
  return hipError_t(submit({*(Function *)function, {gx, gy, gz}, {tx, ty, tz}, shared, {start, end}}));
}

hipError_t hipMalloc(void **address, size_t size) { return hipError_t(allocate(address, size)); }
hipError_t hipFree(void *address) { return hipError_t(release(address)); }
hipError_t hipMemcpyHtoD(hipDeviceptr_t to, void *from, size_t size) { return hipError_t(copy(to, from, size, to)); }
hipError_t hipMemcpyDtoH(void *to, hipDeviceptr_t from, size_t size) { return hipError_t(copy(to, from, size, from)); }
hipError_t hipDeviceSynchronize() { return hipError_t(wait_for_card()); }
}
