// A test double of libcuda and libnvrtc in one. It is no driver: its "cubin" is the source, which is compiled for
// the simulated card, and its PTX holds only declarations.
//
// With DOUBLE_BUSY set, another process holds every card in exclusive-process mode. NVRTC_MAJOR is set at build time.
//
// NVIDIA's headers are not free to distribute, so it is built on them only where they are installed.
#include "card.h"

#if __has_include(<cuda.h>) && __has_include(<nvrtc.h>)
#include <cuda.h>
#include <nvrtc.h>
#else
typedef int CUresult, nvrtcResult, CUdevice;
typedef unsigned long long CUdeviceptr;
typedef void *CUcontext, *CUmodule, *CUfunction, *CUstream, *nvrtcProgram;
enum CUfunction_attribute { CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES };
enum CUdevice_attribute {};
enum { NVRTC_SUCCESS, NVRTC_ERROR_INVALID_OPTION = 5, NVRTC_ERROR_COMPILATION };
#endif

#ifndef NVRTC_MAJOR
#define NVRTC_MAJOR 12
#endif

namespace {
const std::string MAGIC = "cubin of the test double\n";

struct Program {
  std::string source, log, ptx, cubin;
};

Program &program_of(nvrtcProgram handle) { return *(Program *)handle; }

nvrtcResult size_of(const std::string &text, size_t *size) {
  *size = text.size() + 1;
  return NVRTC_SUCCESS;
}

nvrtcResult copy_out(const std::string &text, char *to) {
  strcpy(to, text.c_str());
  return NVRTC_SUCCESS;
}

std::string declaration(const Kernel &kernel) {
  Dl_info info;
  dladdr(kernel.address, &info);
  std::string text = std::string(".visible .entry ") + info.dli_sname + "(";
  for (unsigned n = 0; n < kernel.parameters; n++)
    text += std::string(n ? "," : "") + "\n\t.param .b8 p" + std::to_string(n) + "[" + std::to_string(kernel.sizes[n]) + "]";
  return text + "\n)\n{\n\tret;\n}\n";
}
}  // namespace

extern "C" {

nvrtcResult nvrtcVersion(int *major, int *minor) { return *major = NVRTC_MAJOR, *minor = 6, NVRTC_SUCCESS; }
nvrtcResult nvrtcGetNumSupportedArchs(int *count) { return *count = 2, NVRTC_SUCCESS; }
nvrtcResult nvrtcGetSupportedArchs(int *list) { return list[0] = 70, list[1] = 90, NVRTC_SUCCESS; }

nvrtcResult nvrtcCreateProgram(nvrtcProgram *handle, const char *source, const char *, int, const char *const *,
                               const char *const *) {
  *handle = (nvrtcProgram) new Program{source};
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram *handle) {
  delete &program_of(*handle);
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram handle, int count, const char *const *options) {
  Program &program = program_of(handle);
  if (count < 1 || strstr(options[0], "--gpu-architecture=sm_") != options[0]) return NVRTC_ERROR_INVALID_OPTION;
  if (program.source.find("canary") == std::string::npos && unlink(state("crash").c_str()) == 0) abort();
  Module module = compile(program.source);
  int turn = open(state("compiler").c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0600);
  flock(turn, LOCK_EX);
  usleep(1000 * atoi(variable("DOUBLE_COMPILE_MS").c_str()));
  close(turn);
  append(state("compiles"), access(state("busy").c_str(), F_OK) == 0 ? "busy\n" : "idle\n");
  if (!module.library) return program.log = "error: the host compiler refused it", NVRTC_ERROR_COMPILATION;
  for (const Kernel *kernel = kernels_of(module); kernel->address; kernel++) program.ptx += declaration(*kernel);
  program.cubin = MAGIC + program.source;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram handle, size_t *size) { return size_of(program_of(handle).log, size); }
nvrtcResult nvrtcGetProgramLog(nvrtcProgram handle, char *to) { return copy_out(program_of(handle).log, to); }
nvrtcResult nvrtcGetPTXSize(nvrtcProgram handle, size_t *size) { return size_of(program_of(handle).ptx, size); }
nvrtcResult nvrtcGetPTX(nvrtcProgram handle, char *to) { return copy_out(program_of(handle).ptx, to); }
nvrtcResult nvrtcGetCUBINSize(nvrtcProgram handle, size_t *size) { return size_of(program_of(handle).cubin, size); }
nvrtcResult nvrtcGetCUBIN(nvrtcProgram handle, char *to) { return copy_out(program_of(handle).cubin, to); }

CUresult cuGetErrorName(CUresult error, const char **name) {
  *name = int(error) == TRAPPED ? "CUDA_ERROR_LAUNCH_FAILED" : "an error";
  return CUresult(OK);
}

CUresult cuInit(unsigned flags) { return CUresult(flags ? INVALID_VALUE : cards("sm_").empty() ? NO_DEVICE : OK); }
CUresult cuDriverGetVersion(int *version) { return *version = 12040, CUresult(OK); }
CUresult cuDeviceGetCount(int *count) { return *count = cards("sm_").size(), CUresult(OK); }
// A handle is not its ordinal, so that confusing the two shows.
CUresult cuDeviceGet(CUdevice *device, int ordinal) { return *device = ordinal + 100, CUresult(OK); }
CUresult cuDeviceGetName(char *name, int length, CUdevice device) {
  return snprintf(name, length, "CUDA test double%s", cards("sm_").at(device - 100).model.c_str()), CUresult(OK);
}
CUresult cuDeviceTotalMem_v2(size_t *bytes, CUdevice) { return *bytes = MEMORY_BYTES, CUresult(OK); }

CUresult cuDeviceGetPCIBusId(char *id, int length, CUdevice device) {
  snprintf(id, length, "%s", cards("sm_").at(device - 100).location.c_str());
  // The real driver writes capitals.
  for (; *id; id++) *id = toupper(*id);
  return CUresult(OK);
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
  int capability = atoi(cards("sm_").at(device - 100).arch.c_str() + 3);
  // By the numbers of CU_DEVICE_ATTRIBUTE_*: block and grid sizes, shared memory, multiprocessors, capability.
  std::map<int, int> values = {{2, MAX_THREADS},   {3, MAX_THREADS},   {4, 64},           {5, MAX_GROUPS[0]},
                               {6, MAX_GROUPS[1]}, {7, MAX_GROUPS[2]}, {8, SHARED_BYTES}, {16, 7},
                               {75, capability / 10}, {76, capability % 10}};
  return values.count(attribute) ? (*value = values[attribute], CUresult(OK)) : CUresult(INVALID_VALUE);
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
  if (getenv("DOUBLE_BUSY")) return CUresult(BUSY);
  *context = (CUcontext) new Card(cards("sm_").at(device - 100));
  return CUresult(OK);
}

CUresult cuCtxSetCurrent(CUcontext context) { return current_card = *(Card *)context, CUresult(OK); }

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
  if (current_card.arch.empty()) return CUresult(NO_CONTEXT);
  if (const char *target = getenv("DOUBLE_TWINS") ? strstr((const char *)image, "\n.target sm_") : nullptr) {
    if (atoi(target + strlen("\n.target sm_")) > atoi(current_card.arch.c_str() + 3)) return CUresult(INVALID_IMAGE);
    append(state("loaded"), (const char *)image);
    return *module = (CUmodule) new Module(twins_of((const char *)image)), CUresult(OK);
  }
  if (strncmp((const char *)image, MAGIC.c_str(), MAGIC.size()) != 0) return CUresult(INVALID_IMAGE);
  *module = (CUmodule) new Module(compile((const char *)image + MAGIC.size()));
  return CUresult(OK);
}

CUresult cuModuleUnload(CUmodule module) {
  if (!queue.empty()) abort();
  delete (Module *)module;
  return CUresult(OK);
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *symbol) {
  *function = (CUfunction)find(*(Module *)module, symbol);
  return CUresult(*function ? OK : NOT_FOUND);
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction) {
  if (attribute == CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES) return *value = static_shared(), CUresult(OK);
  *value = MAX_THREADS;
  return CUresult(attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? OK : INVALID_VALUE);
}

CUresult cuLaunchKernel(CUfunction handle, unsigned gx, unsigned gy, unsigned gz, unsigned tx, unsigned ty, unsigned tz,
                        unsigned shared, CUstream stream, void **list, void **extra) {
  if (stream || extra) return CUresult(INVALID_VALUE);
  const Function &function = *(Function *)handle;
  std::vector<char> arguments(function.kernel->bytes);
  for (unsigned n = 0; n < function.kernel->parameters; n++)
    memcpy(&arguments[function.kernel->offsets[n]], list[n], function.kernel->sizes[n]);
  return CUresult(submit({function, {gx, gy, gz}, {tx, ty, tz}, shared, arguments}));
}

CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t size) { return CUresult(allocate((void **)address, size)); }
CUresult cuMemFree_v2(CUdeviceptr address) { return CUresult(release((void *)address)); }
CUresult cuMemcpyHtoD_v2(CUdeviceptr to, const void *from, size_t size) { return CUresult(copy((void *)to, from, size, (void *)to)); }
CUresult cuMemcpyDtoH_v2(void *to, CUdeviceptr from, size_t size) { return CUresult(copy(to, (void *)from, size, (void *)from)); }
CUresult cuCtxSynchronize() { return CUresult(wait_for_card()); }
}
