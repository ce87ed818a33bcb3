cuttle_module(grid cuttle_accel PkgConfig::FFTW PkgConfig::OPENBLAS)
cuttle_module(states cuttle_grid)
cuttle_module(ions cuttle_grid pugixml::pugixml PkgConfig::OPENBLAS PkgConfig::LIBXC ${SPGLIB_LIBRARY})
# gemmi's headers are slow to compile, so its users stay units of their own.
target_include_directories(cuttle_ions SYSTEM PRIVATE ${GEMMI_INCLUDE_DIR})
if(GEMMI_LIBRARY)
  target_link_libraries(cuttle_ions PUBLIC ${GEMMI_LIBRARY})
endif()
set_source_files_properties(ions/gemmi_calls.cpp ions/cif_blocks.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                            SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS -O1)
set_property(SOURCE ions/cif_blocks.cpp APPEND PROPERTY COMPILE_OPTIONS -std=c++17)
cuttle_module(hamiltonian cuttle_states cuttle_ions PkgConfig::LIBXC)
cuttle_module(terms ${CMAKE_DL_LIBS} cuttle_hamiltonian)
# simple-dftd3 is loaded at run time: from where it is now, or else by its name.
find_library(DFTD3_LIBRARY s-dftd3)
set_source_files_properties(terms/d3_library.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_DEFINITIONS
                            CUTTLE_DFTD3_LIBRARY="$<IF:$<BOOL:${DFTD3_LIBRARY}>,${DFTD3_LIBRARY},libs-dftd3.so.1>")
cuttle_module(scf cuttle_hamiltonian)
cuttle_module(td cuttle_scf)
cuttle_module(response cuttle_hamiltonian)
cuttle_module(io cuttle_accel PkgConfig::HDF5 ZLIB::ZLIB yaml-cpp)
cuttle_module(octopus cuttle_terms cuttle_scf cuttle_td cuttle_response cuttle_io)

# All of the above, as one shared library.
file(GLOB sources CONFIGURE_DEPENDS solver/*.cpp)
set(folders grid states ions hamiltonian terms scf td response io octopus)
list(TRANSFORM folders REPLACE ".+" "$<TARGET_OBJECTS:cuttle_\\0>" OUTPUT_VARIABLE objects)
add_library(cuttle_solver SHARED ${sources} ${objects})
add_library(cuttle::solver ALIAS cuttle_solver)
cuttle_settings(cuttle_solver)
target_include_directories(cuttle_solver PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/solver/include>)
target_link_libraries(cuttle_solver PUBLIC cuttle_accel PRIVATE cuttle_octopus)

cuttle_module(main cuttle_solver)

# The commit is read when CMake runs, which a new commit makes it do.
set(CUTTLE_COMMIT unknown)
find_package(Git QUIET)
if(GIT_FOUND AND EXISTS ${PROJECT_SOURCE_DIR}/.git)
  execute_process(COMMAND ${GIT_EXECUTABLE} rev-parse --short=12 HEAD WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
                  OUTPUT_VARIABLE CUTTLE_COMMIT OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(EXISTS ${PROJECT_SOURCE_DIR}/.git/logs/HEAD)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/.git/logs/HEAD)
  endif()
endif()
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/embedded/version.inc CONTENT "\"@PROJECT_VERSION@\", \"@CUTTLE_COMMIT@\"\n")

add_executable(cuttle-pseudos main/program/pseudos_main.cpp main/program/bundle.cpp main/program/pseudos.cpp)
cuttle_settings(cuttle-pseudos)
target_link_libraries(cuttle-pseudos PRIVATE cuttle_main CLI11::CLI11 PkgConfig::FETCH)

add_executable(cuttle main/program/main.cpp)
cuttle_settings(cuttle)
target_link_libraries(cuttle PRIVATE cuttle_main CLI11::CLI11)
add_dependencies(cuttle cuttle-pseudos)
