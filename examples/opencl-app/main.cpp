// Squares numbers on the first OpenCL device, and checks the result.

#define CL_TARGET_OPENCL_VERSION 120
#ifdef __APPLE__
#include <OpenCL/cl.h>
#else
#include <CL/cl.h>
#endif

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <vector>

namespace {

const char *const usage = "usage: opencl-app [-h]\n\nSquares numbers on the first OpenCL device, and checks the result.\n";

const char *const kernel_source = R"(
__kernel void square(__global uint *numbers) {
  size_t i = get_global_id(0);
  numbers[i] *= numbers[i];
}
)";

void require(cl_int status, const char *action) {
  if (status != CL_SUCCESS) {
    std::fprintf(stderr, "opencl-app: cannot %s (OpenCL error %d)\n", action, status);
    std::exit(EXIT_FAILURE);
  }
}

cl_device_id first_device() {
  cl_uint count = 0;
  require(clGetPlatformIDs(0, nullptr, &count), "find a platform");
  std::vector<cl_platform_id> platforms(count);
  require(clGetPlatformIDs(count, platforms.data(), nullptr), "list the platforms");
  cl_device_id device = nullptr;
  cl_int status = CL_DEVICE_NOT_FOUND;
  for (size_t i = 0; i < platforms.size() && status != CL_SUCCESS; ++i) {
    status = clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
  }
  require(status, "find a device");
  return device;
}

void square(cl_device_id device, std::vector<cl_uint> &numbers) {
  cl_int status = CL_SUCCESS;
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status);
  require(status, "create a context");
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
  require(status, "create a queue");
  const char *source = kernel_source;
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, &status);
  require(status, "load the kernel");
  require(clBuildProgram(program, 1, &device, "", nullptr, nullptr), "build the kernel");
  cl_kernel kernel = clCreateKernel(program, "square", &status);
  require(status, "find the kernel");

  const size_t count = numbers.size();
  const size_t bytes = count * sizeof(cl_uint);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, bytes, numbers.data(), &status);
  require(status, "create a buffer");
  require(clSetKernelArg(kernel, 0, sizeof buffer, &buffer), "pass the buffer");
  require(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &count, nullptr, 0, nullptr, nullptr), "run the kernel");
  require(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes, numbers.data(), 0, nullptr, nullptr), "read the result");

  clReleaseMemObject(buffer);
  clReleaseKernel(kernel);
  clReleaseProgram(program);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
}

}  // namespace

int main(int argc, char **argv) {
  if (argc > 1) {
    const bool asked = argc == 2 && std::strcmp(argv[1], "-h") == 0;
    std::fputs(usage, asked ? stdout : stderr);
    return asked ? EXIT_SUCCESS : 2;
  }
  cl_device_id device = first_device();
  char name[1024] = "";
  require(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, nullptr), "name the device");

  std::vector<cl_uint> numbers(1024);
  std::iota(numbers.begin(), numbers.end(), 0);
  square(device, numbers);
  for (cl_uint i = 0; i < numbers.size(); ++i) {
    if (numbers[i] != i * i) {
      std::fprintf(stderr, "opencl-app: %s squares %u to %u\n", name, i, numbers[i]);
      return EXIT_FAILURE;
    }
  }
  std::printf("Squared %u numbers on %s.\n", static_cast<unsigned>(numbers.size()), name);
}
