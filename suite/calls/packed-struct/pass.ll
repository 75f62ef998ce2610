#include "../../include/each-value.ll"

%record = type ${RECORD}

define %record @advance(%record %record) noinline {
  %tag = extractvalue %record %record, 0
  %word = extractvalue %record %record, 1
  %step = zext i8 %tag to ${IN}
  %sum = add ${IN} %word, %step
  %result = insertvalue %record %record, ${IN} %sum, 1
  ret %record %result
}

define internal ${OUT} @apply(${IN} %word) alwaysinline {
  %record = insertvalue %record ${TAGGED}, ${IN} %word, 1
  %result = call %record @advance(%record %record)
  %sum = extractvalue %record %result, 1
  ret ${OUT} %sum
}
