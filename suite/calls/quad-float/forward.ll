#include "../../include/forward.ll"
