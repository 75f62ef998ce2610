// A fake of glslang's library of limits, which hangs if the variable FAULT is `hang`, and otherwise aborts.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

extern "C" const void *glslang_default_resource() {
  while (strcmp(getenv("FAULT"), "hang") == 0) pause();
  fputs("the fake aborts\n", stderr);
  abort();
}
