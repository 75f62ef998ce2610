; An id copied into both lanes of a vector that stays whole: it is stored as well as used in a multiply-add.
; Typed pointers, which every llc parses.
define amdgpu_kernel void @splat(<2 x i32> addrspace(1)* %seeds, <2 x i32> addrspace(1)* %sums, <2 x i32> %scale, i32 %bias) {
  %id = call i32 @llvm.r600.read.${intrinsic}.x()
  %biased = add i32 %id, %bias
  %low = insertelement <2 x i32> undef, i32 ${lane}, i32 0
  %both = insertelement <2 x i32> %low, i32 ${lane}, i32 1
  %seed.at = getelementptr <2 x i32>, <2 x i32> addrspace(1)* %seeds, i32 %id
  store <2 x i32> %both, <2 x i32> addrspace(1)* %seed.at, align 8
  %product = mul <2 x i32> %both, %scale
  %sum = add <2 x i32> %product, %both
  %sum.at = getelementptr <2 x i32>, <2 x i32> addrspace(1)* %sums, i32 %id
  store <2 x i32> %sum, <2 x i32> addrspace(1)* %sum.at, align 8
  ret void
}

declare i32 @llvm.r600.read.${intrinsic}.x()
