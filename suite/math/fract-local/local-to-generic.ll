; The pointer cast of generic.cl on its own, for a 4 x 4 x 4 work-group.
; The volatile store stops the compiler from folding the cast away. READ is the pointer that is read back.
; Expected: whole[n] = floor(x[n]). Typed pointers, for old and new llc alike.
target triple = "amdgcn-amd-amdhsa"

@shelf = internal addrspace(3) global [64 x <2 x float>] undef, align 8

define amdgpu_kernel void @local_to_generic(<2 x float> addrspace(1)* %whole, <2 x float> addrspace(1)* %x) {
  %ix = call i32 @llvm.amdgcn.workitem.id.x()
  %iy = call i32 @llvm.amdgcn.workitem.id.y()
  %iz = call i32 @llvm.amdgcn.workitem.id.z()
  %plane = mul i32 %iz, 4
  %row = add i32 %plane, %iy
  %row.start = mul i32 %row, 4
  %n = add i32 %row.start, %ix
  %x.at = getelementptr <2 x float>, <2 x float> addrspace(1)* %x, i32 %n
  %value = load <2 x float>, <2 x float> addrspace(1)* %x.at, align 8
  %floor = call <2 x float> @llvm.floor.v2f32(<2 x float> %value)
  %slot = getelementptr [64 x <2 x float>], [64 x <2 x float>] addrspace(3)* @shelf, i32 0, i32 %n
  %generic = addrspacecast <2 x float> addrspace(3)* %slot to <2 x float>*
  store volatile <2 x float> %floor, <2 x float>* %generic, align 8
  %narrowed = addrspacecast <2 x float>* %generic to <2 x float> addrspace(3)*
  %back = load volatile <2 x float>, <2 x float> addrspace(3)* ${READ}, align 8
  %whole.at = getelementptr <2 x float>, <2 x float> addrspace(1)* %whole, i32 %n
  store <2 x float> %back, <2 x float> addrspace(1)* %whole.at, align 8
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.workitem.id.y()
declare i32 @llvm.amdgcn.workitem.id.z()
declare <2 x float> @llvm.floor.v2f32(<2 x float>)
