# Install rules and the CMake package. The installed tree may be moved: its parts find each other by relative paths.
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/cuttle)
get_property(modules GLOBAL PROPERTY CUTTLE_MODULES)

set(libraries basic accel)
if(TARGET cuttle_solver)
  list(APPEND libraries solver)
endif()
foreach(library IN LISTS libraries)
  # Scripts that pack programs for GPU nodes take libcu* for CUDA's own libraries, and leave them out.
  set_target_properties(cuttle_${library} PROPERTIES OUTPUT_NAME ${library}_cuttle EXPORT_NAME ${library}
                        VERSION ${PROJECT_VERSION}
                        SOVERSION ${PROJECT_VERSION_MAJOR})
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/src/${library}/include/ TYPE INCLUDE)
endforeach()
list(TRANSFORM libraries PREPEND cuttle_)
set_target_properties(${libraries} ${modules} PROPERTIES INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON)
if(TARGET cuttle_cuda)
  # It is linked against the toolkit's stub of the driver, which must never be found at run time.
  set_target_properties(cuttle_cuda PROPERTIES INSTALL_RPATH_USE_LINK_PATH OFF BUILD_WITH_INSTALL_RPATH ON)
endif()

install(TARGETS ${libraries} EXPORT cuttle INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
foreach(module IN LISTS modules)
  set(component main)
  if(module MATCHES ^cuttle_cuda)
    set(component cuda)
  endif()
  install(TARGETS ${module} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT ${component})
endforeach()
if(TARGET cuttle)
  file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(cuttle cuttle-pseudos PROPERTIES INSTALL_RPATH $ORIGIN/${bin_to_lib}
                        INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS cuttle cuttle-pseudos)
  install(FILES README.md configure-options.md TYPE DOC)
  install(DIRECTORY docs examples TYPE DOC)
endif()

install(EXPORT cuttle NAMESPACE cuttle:: FILE cuttle-targets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(${PROJECT_BINARY_DIR}/cuttle-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_SOURCE_DIR}/cmake/cuttle-config.cmake ${PROJECT_BINARY_DIR}/cuttle-config-version.cmake
        DESTINATION ${package_folder})
install(FILES ${PROJECT_SOURCE_DIR}/cmake/AddKernels.cmake ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
        DESTINATION ${package_folder})

include(${CMAKE_CURRENT_LIST_DIR}/AddKernels.cmake)
