cmake_minimum_required(VERSION 3.22)
project(cuttle VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Accelerator layer and real-space DFT/TDDFT solver")

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(GNUInstallDirs)
include(Options)
include(Dependencies)
include(Targets)

add_subdirectory(src/basic)
add_subdirectory(src/accel)
if(CUTTLE_SOLVER)
  add_subdirectory(src)
endif()
if(CUTTLE_TESTS)
  enable_testing()
  add_subdirectory(testsuite)
endif()
