find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

# One program for each folder of src: test_<folder>, from unit/<folder>/*.cpp.
foreach(folder basic accel grid ions hamiltonian scf td io)
  file(GLOB sources CONFIGURE_DEPENDS unit/${folder}/*.cpp)
  if(sources)
    add_executable(test_${folder} ${sources})
    cuttle_settings(test_${folder})
    target_include_directories(test_${folder} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
    target_link_libraries(test_${folder} PRIVATE cuttle_${folder} GTest::gmock GTest::gtest_main rapidcheck yaml-cpp
                          PkgConfig::FFTW PkgConfig::OPENBLAS)
    add_test(NAME ${folder} COMMAND test_${folder})
  endif()
endforeach()
