include(CMakeFindDependencyMacro)
find_dependency(OpenMP COMPONENTS CXX)
include(${CMAKE_CURRENT_LIST_DIR}/cuttle-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/AddKernels.cmake)
