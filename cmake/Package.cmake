# Debian packages, by `cpack` in the build folder. The CUDA modules make one of their own, whose dependencies are not
# worked out: NVIDIA's driver and toolkit come in too many ways, and cuttle runs without them.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The cuttle developers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)

set(CPACK_DEBIAN_MAIN_PACKAGE_NAME cuttle)
set(CPACK_DEBIAN_MAIN_DESCRIPTION "The program, its plotting tool, and the accelerator library with its headers.")
set(CPACK_DEBIAN_MAIN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
set(CPACK_DEBIAN_MAIN_PACKAGE_DEPENDS "libopenblas0-openmp, openmpi-bin, python3")
set(CPACK_DEBIAN_MAIN_PACKAGE_RECOMMENDS "python3-matplotlib, python3-yaml")
set(CPACK_DEBIAN_MAIN_PACKAGE_SUGGESTS "cuttle-cuda, opencl-icd")

set(CPACK_DEBIAN_CUDA_PACKAGE_NAME cuttle-cuda)
set(CPACK_DEBIAN_CUDA_DESCRIPTION "The CUDA back end. To be used, it needs NVIDIA's driver and CUDA toolkit.")
set(CPACK_DEBIAN_CUDA_PACKAGE_DEPENDS "cuttle (= ${PROJECT_VERSION})")

include(CPack)
