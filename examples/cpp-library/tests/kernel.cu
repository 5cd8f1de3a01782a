#include <moments/moments.hpp>

__global__ void summarize(const double *values, int count, moments::Summary *parts) {
  moments::Summary part;
  for (int index = threadIdx.x; index < count; index += blockDim.x) part.add(values[index]);
  parts[threadIdx.x] = part;
}
