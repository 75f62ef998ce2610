// The simulated cards behind the HIP and CUDA test doubles. They run kernels on the host, and refuse every
// misuse that they can see. Error codes are those that HIP and CUDA share.
//
//   DOUBLE_CARDS      the cards, as `gfx90a@0000:03:00.0 gfx1030@0000:04:00.0`. A model's name may follow, as in
//                     `sm_90@0000:05:00.0=H200`
//   DOUBLE_STATE      a folder for what outlives a process:
//     launches          gains the card's location for each launch, and `overlap` if the card was busy
//     wedged            while it exists, every launch fails
//     busy              exists while a launch runs
//     compiles          gains, for each compile by NVRTC, whether a card was `busy` or `idle` when it ended
//     crash             the next compile by NVRTC of anything but the canary removes it and aborts
//     loaded            gains each PTX that was loaded
//   DOUBLE_TWINS      HIP source. The cards cannot run PTX or a code object, so for one that an offline compiler made
//                     they run the kernels of this source that have the same names
//   DOUBLE_WEDGES     if set, a kernel that traps creates `wedged`
//   DOUBLE_LAUNCH_MS  how long a launch keeps its card busy
//   DOUBLE_COMPILE_MS how long a compile by NVRTC takes. They take turns, so that the number of cores does not matter
//   DOUBLE_FREE_BYTES the largest allocation that succeeds, as if another job held the rest of the card
//   DOUBLE_STATIC_SHARED  the bytes of static shared memory that every kernel has
//
// A trap also adds a line to the file that GAUNTLET_KERNEL_LOG names, as a kernel driver would to its log.
#pragma once
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <ucontext.h>
#include <unistd.h>

#include <map>
#include <string>
#include <vector>

#include "kernel.h"

namespace {

enum { OK = 0, INVALID_VALUE = 1, NO_MEMORY = 2, BUSY = 46, NO_DEVICE = 100, INVALID_IMAGE = 200, NO_CONTEXT = 201, NOT_FOUND = 500, TRAPPED = 719 };
const int MAX_THREADS = 1024, SHARED_BYTES = 49152, MAX_GROUPS[] = {2147483647, 65535, 65535};
const size_t MEMORY_BYTES = 1 << 30;

std::string variable(const char *name) { return getenv(name) ? getenv(name) : ""; }
int static_shared() { return atoi(variable("DOUBLE_STATIC_SHARED").c_str()); }
std::string state(const std::string &name) { return variable("DOUBLE_STATE") + "/" + name; }

void append(const std::string &path, const std::string &text) {
  if (FILE *file = fopen(path.c_str(), "a")) {
    fputs(text.c_str(), file);
    fclose(file);
  }
}

struct Card {
  std::string arch, location, model;
};

// Those of the cards whose processor begins with `family`.
std::vector<Card> cards(const char *family) {
  std::vector<Card> found;
  std::string list = variable("DOUBLE_CARDS");
  char arch[64], location[64];
  for (int at = 0, used; sscanf(&list[at], " %63[^@]@%63s%n", arch, location, &used) == 2; at += used)
    if (strstr(arch, family) == arch) {
      char *model = strchr(location, '=');
      if (model) *model = 0;
      found.push_back({arch, location, model ? std::string(" ") + (model + 1) : ""});
    }
  return found;
}

struct Module {
  void *library;
  bool has_barriers;
  // What an offline compiler made.
  std::string image;
};

struct Function {
  Module module;
  const Kernel *kernel;
};

// The library is null if the source does not compile. Libraries are kept between processes.
Module compile(const std::string &source) {
  std::string library = BUILD_FOLDER "/kernel-" + std::to_string(std::hash<std::string>()(source));
  if (access(library.c_str(), F_OK) != 0) {
    std::string own = library + "." + std::to_string(getpid());
    append(own + ".hip", source);
    if (system(("'" SOURCE_FOLDER "/compile-kernel' '" + own + ".hip' '" + own + "'").c_str()) == 0)
      rename(own.c_str(), library.c_str());
    unlink((own + ".hip").c_str());
  }
  return {dlopen(library.c_str(), RTLD_NOW), source.find("__syncthreads") != std::string::npos};
}

Module twins_of(const std::string &image) {
  Module module = compile(variable("DOUBLE_TWINS"));
  module.image = image;
  return module;
}

const Kernel *kernels_of(const Module &module) { return (const Kernel *)dlsym(module.library, "kernels"); }

Function *find(const Module &module, const char *symbol) {
  if (!module.image.empty() && module.image.find(symbol) == std::string::npos) return nullptr;
  for (const Kernel *kernel = kernels_of(module); kernel->address; kernel++)
    if (kernel->address == dlsym(module.library, symbol)) return new Function{module, kernel};
  return nullptr;
}

struct Launch {
  Function function;
  Index groups, threads;
  unsigned shared_bytes;
  std::vector<char> arguments;
};

Card current_card;
std::map<char *, size_t> allocations;
// Launches are asynchronous: they run at the next wait.
std::vector<Launch> queue;
// As on a real card, a fault lasts for the life of the process.
int fault;
ucontext_t scheduler, *running;
bool at_barrier;

void trap() {
  fault = TRAPPED;
  append(variable("GAUNTLET_KERNEL_LOG"), "amdgpu " + current_card.location + ": amdgpu: GPU reset begin!\n");
  if (getenv("DOUBLE_WEDGES")) append(state("wedged"), "");
}

void barrier() {
  at_barrier = true;
  swapcontext(running, &scheduler);
}

void run_thread() { queue[0].function.kernel->run(*queue[0].function.kernel, queue[0].arguments.data()); }

Index index_in(Index size, size_t n) { return {unsigned(n % size.x), unsigned(n / size.x % size.y), unsigned(n / size.x / size.y)}; }

void run_group(const Launch &launch, Thread &current) {
  size_t count = launch.threads.x * launch.threads.y * launch.threads.z;
  if (!launch.function.module.has_barriers) {
    for (size_t n = 0; n < count; n++) current.thread = index_in(launch.threads, n), run_thread();
    return;
  }
  static char stacks[MAX_THREADS][1 << 16];
  std::vector<ucontext_t> threads(count);
  for (size_t n = 0; n < count; n++) {
    getcontext(&threads[n]);
    threads[n].uc_stack = {stacks[n], 0, sizeof stacks[n]};
    threads[n].uc_link = &scheduler;
    makecontext(&threads[n], run_thread, 0);
  }
  for (size_t ended = 0; ended < count;) {
    for (size_t n = 0; n < count; n++) {
      if (!threads[n].uc_link) continue;
      current.thread = index_in(launch.threads, n), running = &threads[n], at_barrier = false;
      swapcontext(&scheduler, running);
      if (!at_barrier) threads[n].uc_link = nullptr, ended++;
    }
  }
}

int wait_for_card() {
  for (; !queue.empty(); queue.erase(queue.begin())) {
    const Launch &launch = queue[0];
    if (access(state("wedged").c_str(), F_OK) == 0) fault = TRAPPED;
    if (fault) continue;
    int busy = open(state(current_card.location).c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0600);
    append(state("launches"), current_card.location + (flock(busy, LOCK_EX | LOCK_NB) == 0 ? "\n" : " overlap\n"));
    append(state("busy"), "");
    usleep(1000 * atoi(variable("DOUBLE_LAUNCH_MS").c_str()));
    unlink(state("busy").c_str());
    std::vector<char> shared(launch.shared_bytes);
    Thread &current = *(Thread *)dlsym(launch.function.module.library, "current");
    current = {{}, {}, launch.threads, launch.groups, shared.data(), shared.size(), barrier, trap};
    for (size_t n = 0; n < size_t(launch.groups.x) * launch.groups.y * launch.groups.z && !fault; n++)
      current.block = index_in(launch.groups, n), run_group(launch, current);
    close(busy);
  }
  return fault;
}

int submit(Launch launch) {
  size_t threads = size_t(launch.threads.x) * launch.threads.y * launch.threads.z;
  if (threads == 0 || threads > MAX_THREADS || static_shared() + launch.shared_bytes > SHARED_BYTES) return INVALID_VALUE;
  if (launch.groups.y > MAX_GROUPS[1] || launch.groups.z > MAX_GROUPS[2]) return INVALID_VALUE;
  if (launch.arguments.size() != launch.function.kernel->bytes) return INVALID_VALUE;
  queue.push_back(launch);
  return fault;
}

int allocate(void **address, size_t size) {
  if (current_card.arch.empty()) return NO_CONTEXT;
  if (getenv("DOUBLE_FREE_BYTES") && size > strtoull(getenv("DOUBLE_FREE_BYTES"), nullptr, 10)) return NO_MEMORY;
  if (size == 0 || posix_memalign(address, 256, size) != 0) return INVALID_VALUE;
  allocations[(char *)*address] = size;
  return fault;
}

int release(void *address) {
  // The caller ignores the result, so misuse must show another way.
  if (!queue.empty() || allocations.erase((char *)address) == 0) abort();
  free(address);
  return fault;
}

// `on_card` is the one of the two ends that must lie within an allocation.
int copy(void *to, const void *from, size_t size, const void *on_card) {
  auto found = allocations.upper_bound((char *)on_card);
  if (found == allocations.begin()) return INVALID_VALUE;
  found--;
  if ((const char *)on_card + size > found->first + found->second) return INVALID_VALUE;
  if (wait_for_card() == OK) memcpy(to, from, size);
  return fault;
}

}  // namespace
