# What ../try-package builds.
cmake_minimum_required(VERSION 3.20)
project(samples LANGUAGES CXX CUDA)
find_package(CUDAToolkit REQUIRED)
add_executable(squares squares.cu)
add_executable(libraries libraries.cpp)
target_link_libraries(libraries PRIVATE CUDA::cudart CUDA::cublas CUDA::cufft CUDA::curand)
