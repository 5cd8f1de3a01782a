# The `opencl` recipe exports OPENCL_CFLAGS and OPENCL_LIBS. The default is for building by hand.
OPENCL_LIBS ?= $(if $(filter Darwin,$(shell uname)),-framework OpenCL,-lOpenCL)
CXXFLAGS ?= -O2 -Wall -Wextra

build/opencl-app: main.cpp
	mkdir -p build
	$(CXX) -std=c++11 $(CXXFLAGS) $(OPENCL_CFLAGS) $< $(OPENCL_LIBS) -o $@
