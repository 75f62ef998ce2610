target datalayout = "A5"

#include "../../include/each-value.ll"

define internal i32 @apply(<4 x i32> %links) alwaysinline {
  %table = alloca [4 x i32], align 16, addrspace(5)
  store <4 x i32> %links, ptr addrspace(5) %table
  %second = getelementptr [4 x i32], ptr addrspace(5) %table, i32 0, i32 1
  %loaded = load i32, ptr addrspace(5) %second
  %extracted = extractelement <4 x i32> %links, i32 1
  %linked = getelementptr [4 x i32], ptr addrspace(5) %table, i32 0, i32 ${LINK}
  %found = load i32, ptr addrspace(5) %linked
  ret i32 %found
}
