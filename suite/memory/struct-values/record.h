#include "../../include/portable.h"

STRUCT(Inner, uint items[3];)
STRUCT(Record, uint head; Inner inner; uint tail;)
