#pragma once
#include "scale.h"
inline void check(int status, const char *what) {
  if (status != 0) { fprintf(stderr, "%s failed\n", what); std::exit(EXIT_FAILURE); }
}
