file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(cuttle_basic SHARED ${sources})
cuttle_settings(cuttle_basic)
target_include_directories(cuttle_basic PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(cuttle_basic PRIVATE MPI::MPI_CXX yaml-cpp)

# The definitions of the input variables, and a list of them all for variables.cpp.
file(GLOB definitions CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/share/variables/*.yaml)
cuttle_embed(cuttle_basic ${definitions})
list(TRANSFORM definitions REPLACE "^.*/([^/]+)$" "{\"\\1\",\n#include \"share/variables/\\1.inc\"\n},\n")
list(JOIN definitions "" definitions)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/embedded/share/variables/all.inc CONTENT "@definitions@" @ONLY)
