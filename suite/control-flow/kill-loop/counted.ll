; Each turn kills the pixels left of an edge that moves. The loop ends after some turns.
define amdgpu_ps void @counted(i32 inreg %turns, float %x) {
start:
  br label %loop

loop:
  %turn = phi i32 [ 0, %start ], [ %next, %loop ]
  %edge = sitofp i32 %turn to float
  %lives = fcmp oge float %x, %edge
  call void @llvm.amdgcn.kill(i1 %lives)
  %next = add i32 %turn, 1
  %again = icmp slt i32 %next, %turns
  br i1 %again, label %loop, label %paint

paint:
  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float 1.0, float 0.0, float 0.0, float 1.0, i1 true, i1 true)
  ret void
}

declare void @llvm.amdgcn.kill(i1)
declare void @llvm.amdgcn.exp.f32(i32, i32, float, float, float, float, i1, i1)
