cmake_minimum_required(VERSION 3.21)
project(moments CXX)
option(MOMENTS_CUDA "Also compile the library for a GPU" OFF)

# It sets no CMAKE_CXX_STANDARD, which would override the cell's `std`.
add_library(moments INTERFACE)
target_include_directories(moments INTERFACE include)

enable_testing()
find_package(Threads REQUIRED)
add_executable(moments-test tests/moments.cpp)
target_link_libraries(moments-test moments Threads::Threads)
add_test(NAME moments COMMAND moments-test)

# Hosted runners have no GPU, so the kernel is only compiled.
if(MOMENTS_CUDA)
  enable_language(CUDA)
  add_library(moments-kernel OBJECT tests/kernel.cu)
  target_link_libraries(moments-kernel moments)
endif()
