#pragma once
#include "check.h"
template <class T> __device__ T scaled(T x) { return x * T(FACTOR); }
