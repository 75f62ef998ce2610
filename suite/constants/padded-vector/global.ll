#include "../../include/global-bytes.ll"

@subject = addrspace(1) global ${TYPE} ${VALUE}
