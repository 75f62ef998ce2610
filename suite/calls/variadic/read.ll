target datalayout = "${amd ? 'A5' : ''}"

#include "call.ll"

declare void @llvm.va_start.p0(ptr)
declare void @llvm.va_end.p0(ptr)

; On both targets a va_list points at the next argument, and clang reads through it.
; Arguments of 8 bytes have no padding.
define hidden i64 @total(i32 %count, ...) noinline {
  %stack = alloca ptr, addrspace(${amd ? 5 : 0})
  %list = ${amd ? 'addrspacecast ptr addrspace(5)' : 'bitcast ptr'} %stack to ptr
  call void @llvm.va_start.p0(ptr %list)
  %next = load ptr, ptr %list
  %rest = load { double, i64, double }, ptr %next, align 4
  call void @llvm.va_end.p0(ptr %list)
  %a = extractvalue { double, i64, double } %rest, 0
  %b = extractvalue { double, i64, double } %rest, 1
  %c = extractvalue { double, i64, double } %rest, 2
  %difference = fsub double %a, %c
  %whole = fptosi double %difference to i64
  %total = add i64 %whole, %b
  ret i64 %total
}
