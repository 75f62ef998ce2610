#include "../../include/ray.h"
layout(binding = 3) readonly buffer Flags { uint flags[]; };

void main() {
  rayQueryEXT query;
  START(query, rays[ID], flags[ID], 1u << ID % 4);
  int found = 0;
  while (rayQueryProceedEXT(query)) {
    found++;
    rayQueryConfirmIntersectionEXT(query);
  }
  if (HAS_HIT(query)) found += 100 + 10 * int(rayQueryGetIntersectionFrontFaceEXT(query, true));
  result[ID] = found;
}
