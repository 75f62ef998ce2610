#include "../../include/ray.h"

void main() {
  rayQueryEXT query;
  START(query, rays[ID], gl_RayFlagsTerminateOnFirstHitEXT, 0xff);
  while (rayQueryProceedEXT(query)) {}
  result[ID] = int(HAS_HIT(query));
}
