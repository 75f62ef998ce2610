#include "../../include/ray.h"

void main() {
  rayQueryEXT query;
  START(query, rays[ID], gl_RayFlagsNoneEXT, 0xff);
  while (rayQueryProceedEXT(query)) {}
  result[ID] = HAS_HIT(query) ? rayQueryGetIntersectionPrimitiveIndexEXT(query, true) : -1;
}
