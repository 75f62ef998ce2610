#include "../../include/ray.h"

void main() {
  rayQueryEXT query;
  START(query, rays[0], gl_RayFlagsNoneEXT, ID | ~ID << 8);
  while (rayQueryProceedEXT(query)) {}
  result[ID] = HAS_HIT(query) ? rayQueryGetIntersectionInstanceIdEXT(query, true) : -1;
}
