cmake_minimum_required(VERSION 3.16)
project(opencl-app CXX)

# One processor is arm64 on macOS and aarch64 on Linux. CI passes the name that it expects.
if(EXPECTED_PROCESSOR AND NOT CMAKE_SYSTEM_PROCESSOR STREQUAL EXPECTED_PROCESSOR)
  message(FATAL_ERROR "The processor is ${CMAKE_SYSTEM_PROCESSOR}, not ${EXPECTED_PROCESSOR}.")
endif()

add_executable(opencl-app main.cpp)
target_compile_features(opencl-app PRIVATE cxx_std_11)

find_package(OpenCL)
if(OpenCL_FOUND)
  target_link_libraries(opencl-app PRIVATE OpenCL::OpenCL)
else()
  # Under MSYS2 the search can fail although the linker finds the library.
  message(STATUS "Falling back to plain -lOpenCL")
  target_link_libraries(opencl-app PRIVATE OpenCL)
endif()
