// A test double of an OpenCL driver that loads, and whose one platform fails to list its devices.
#include <stdio.h>
#include <string.h>

enum { OUT_OF_RESOURCES = -5, PLATFORM_ICD_SUFFIX = 0x920, PLATFORM_EXTENSIONS = 0x904, PLATFORM_NAME = 0x902 };

static int platform_info(void *platform, unsigned which, size_t room, char *text, size_t *size) {
  const char *answer = which == PLATFORM_EXTENSIONS   ? "cl_khr_icd"
                       : which == PLATFORM_ICD_SUFFIX ? "DOUBLE"
                       : which == PLATFORM_NAME       ? "Failing test double"
                                                      : "OpenCL 1.2";
  if (text) snprintf(text, room, "%s", answer);
  if (size) *size = strlen(answer) + 1;
  return 0;
}

static int device_ids(void) { return OUT_OF_RESOURCES; }

// The start of `cl_icd_dispatch`, and the platform, which begins with a pointer to it.
static void *dispatch[256] = {nullptr, (void *)platform_info, (void *)device_ids}, *platform = dispatch;

static int platform_ids(unsigned room, void **platforms, unsigned *count) {
  if (platforms) platforms[0] = &platform;
  if (count) *count = 1;
  return 0;
}

extern "C" void *clGetExtensionFunctionAddress(const char *name) {
  if (strcmp(name, "clIcdGetPlatformIDsKHR") == 0) return (void *)platform_ids;
  return strcmp(name, "clGetPlatformInfo") == 0 ? (void *)platform_info : nullptr;
}
