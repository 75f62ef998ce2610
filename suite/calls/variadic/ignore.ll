#include "call.ll"

define hidden i64 @total(i32 %count, ...) noinline {
  %total = zext i32 %count to i64
  ret i64 %total
}
