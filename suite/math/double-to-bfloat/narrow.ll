#include "../bfloat-rounding/narrow.ll"
