target datalayout = "${amd ? 'A5' : ''}"

@shared = addrspace(3) global [4 x i32] undef
@before = addrspace(1) global ${SOURCE} undef
@after = addrspace(1) global ${RESULT} undef

define hidden void @cast(${SOURCE} addrspace(1)* %in, ${RESULT} addrspace(1)* %out) noinline {
  %pointers = load ${SOURCE}, ${SOURCE} addrspace(1)* %in
  %cast = addrspacecast ${SOURCE} %pointers to ${RESULT}
  store ${RESULT} %cast, ${RESULT} addrspace(1)* %out
  ret void
}

; Points each lane at a word that holds 100 plus the lane's number, and reads the words through the cast pointers.
define ${amd ? 'amdgpu' : 'ptx'}_kernel void @run(i32 addrspace(1)* %out) {
entry:
  %stack = alloca [4 x i32], addrspace(${amd ? 5 : 0})
  %generic = ${amd ? 'addrspacecast [4 x i32] addrspace(5)*' : 'bitcast [4 x i32]*'} %stack to [4 x i32]*
  %sources = bitcast ${SOURCE} addrspace(1)* @before to i32 addrspace(${FROM})* addrspace(1)*
  %results = bitcast ${RESULT} addrspace(1)* @after to i32 addrspace(${TO})* addrspace(1)*
  br label %point

point:
  %j = phi i32 [ 0, %entry ], [ %j.next, %point ]
  %word = getelementptr [4 x i32], [4 x i32] addrspace(${FROM})* ${FROM == 3 ? '@shared' : '%generic'}, i32 0, i32 %j
  %mark = add i32 %j, 100
  store i32 %mark, i32 addrspace(${FROM})* %word
  %source = getelementptr i32 addrspace(${FROM})*, i32 addrspace(${FROM})* addrspace(1)* %sources, i32 %j
  store i32 addrspace(${FROM})* %word, i32 addrspace(${FROM})* addrspace(1)* %source
  %j.next = add i32 %j, 1
  %pointed = icmp eq i32 %j.next, ${N}
  br i1 %pointed, label %convert, label %point

convert:
  call void @cast(${SOURCE} addrspace(1)* @before, ${RESULT} addrspace(1)* @after)
  br label %follow

follow:
  %k = phi i32 [ 0, %convert ], [ %k.next, %follow ]
  %result = getelementptr i32 addrspace(${TO})*, i32 addrspace(${TO})* addrspace(1)* %results, i32 %k
  %pointer = load i32 addrspace(${TO})*, i32 addrspace(${TO})* addrspace(1)* %result
  %seen = load i32, i32 addrspace(${TO})* %pointer
  %slot = getelementptr i32, i32 addrspace(1)* %out, i32 %k
  store i32 %seen, i32 addrspace(1)* %slot
  %k.next = add i32 %k, 1
  %followed = icmp eq i32 %k.next, ${N}
  br i1 %followed, label %done, label %follow

done:
  ret void
}
