# cuttle_add_kernels(target file...), for programs that use cuttle::accel.
# Makes each kernel file available to the target as a string literal: `#include "heat.cl.inc"` for heat.cl.
function(cuttle_add_kernels target)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}_kernels)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/Embed.cmake)
  foreach(file IN LISTS ARGN)
    get_filename_component(path ${file} ABSOLUTE)
    get_filename_component(name ${file} NAME)
    add_custom_command(OUTPUT ${folder}/${name}.inc DEPENDS ${path} ${script} VERBATIM
                       COMMAND ${CMAKE_COMMAND} -DINPUT=${path} -DOUTPUT=${folder}/${name}.inc -P ${script})
    target_sources(${target} PRIVATE ${folder}/${name}.inc)
  endforeach()
  target_include_directories(${target} PRIVATE ${folder})
endfunction()
