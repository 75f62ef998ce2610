#include "../../include/global-bytes.ll"

@subject = addrspace(1) constant ${TYPE} ${VALUE}
