# cuttle-plot runs on the system's Python if that has its modules, which is where packages put them.
execute_process(COMMAND /usr/bin/python3 -c "import matplotlib, yaml" RESULT_VARIABLE lacks_modules OUTPUT_QUIET ERROR_QUIET)
file(READ cuttle-plot script)
if(NOT lacks_modules)
  string(REPLACE "#!/usr/bin/env python3" "#!/usr/bin/python3" script "${script}")
endif()
file(WRITE ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/cuttle-plot "${script}")
file(CHMOD ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/cuttle-plot
     PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS cuttle-plot)
install(PROGRAMS ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/cuttle-plot TYPE BIN)
