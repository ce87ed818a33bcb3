# A project of its own, built against an installed cuttle:
#   cmake -S . -B build -DCMAKE_PREFIX_PATH=<prefix> -DCMAKE_BUILD_TYPE=Release && cmake --build build && build/heat inp
cmake_minimum_required(VERSION 3.22)
project(heat LANGUAGES CXX)

find_package(cuttle REQUIRED)

add_executable(heat heat.cpp)
target_link_libraries(heat PRIVATE cuttle::accel)
cuttle_add_kernels(heat heat.cl)
