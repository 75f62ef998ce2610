; What clang puts around a block that holds a variable-length array, or an inlined call that has one.
declare ptr addrspace(${SPACE}) @llvm.stacksave.p${SPACE}()
declare void @llvm.stackrestore.p${SPACE}(ptr addrspace(${SPACE}))
declare hidden void @work()

define void @scope() {
  %mark = call ptr addrspace(${SPACE}) @llvm.stacksave.p${SPACE}()
  call void @work()
  call void @llvm.stackrestore.p${SPACE}(ptr addrspace(${SPACE}) %mark)
  ret void
}
