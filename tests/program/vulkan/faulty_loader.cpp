// A test double that passes every call on to the system's Vulkan loader, with faults that no driver makes on demand:
// an allocation of 1 MiB or more finds the device full, a dispatch of 77 groups loses the device without an error, and
// dispatches of 11, 12 and 13 groups, in that order, crash. With ONLY_CANARY set, so does every draw and every
// dispatch but the first, which creates the file that the variable names.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>

using Lookup = void *(*)(void *, const char *);
struct AllocateInfo { int type; const void *next; uint64_t size; };

static Lookup device_lookup;
static int (*allocate)(void *, const AllocateInfo *, void *, void *);
static void (*dispatch)(void *, uint32_t, uint32_t, uint32_t);
static int (*submit)(void *, uint32_t, const void *, uint64_t);
static void (*destroy)(void *, void *);
static bool lost;

static int allocate_or_fail(void *device, const AllocateInfo *info, void *allocator, void *memory) {
  const int out_of_device_memory = -2;
  return info->size >= 1 << 20 ? out_of_device_memory : allocate(device, info, allocator, memory);
}

namespace faulty {
static void stale_state(int *pointer) { *pointer = 0; }
}

static void dispatch_or_lose(void *commands, uint32_t x, uint32_t y, uint32_t z) {
  static uint32_t next = 11;
  if (x == next && ++next == 14) faulty::stale_state(nullptr);
  if (getenv("ONLY_CANARY") && !fopen(getenv("ONLY_CANARY"), "wx")) abort();
  lost |= x == 77;
  dispatch(commands, x, y, z);
}

// A submission of nothing still signals its fence.
static int submit_unless_lost(void *queue, uint32_t count, const void *submissions, uint64_t fence) {
  return submit(queue, lost ? 0 : count, submissions, fence);
}

static void destroy_and_recover(void *device, void *allocator) {
  lost = false;
  destroy(device, allocator);
}

template <typename Function> static void *replace(Function &saved, void *real, Function replacement) {
  saved = (Function)real;
  return (void *)replacement;
}

static void *look_up_in_device(void *device, const char *name) {
  void *real = device_lookup(device, name);
  if (!strcmp(name, "vkAllocateMemory")) return replace(allocate, real, allocate_or_fail);
  if (!strcmp(name, "vkCmdDispatch")) return replace(dispatch, real, dispatch_or_lose);
  if (!strcmp(name, "vkCmdDraw") && getenv("ONLY_CANARY")) return (void *)abort;
  if (!strcmp(name, "vkQueueSubmit")) return replace(submit, real, submit_unless_lost);
  if (!strcmp(name, "vkDestroyDevice")) return replace(destroy, real, destroy_and_recover);
  return real;
}

extern "C" void *vkGetInstanceProcAddr(void *instance, const char *name) {
  static Lookup lookup = (Lookup)dlsym(dlopen("libvulkan.so.1", RTLD_NOW), "vkGetInstanceProcAddr");
  void *real = lookup(instance, name);
  return strcmp(name, "vkGetDeviceProcAddr") ? real : replace(device_lookup, real, look_up_in_device);
}
