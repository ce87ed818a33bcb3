# The ways in which users get cuttle. Each is tried outside the checkout.
set(script ${CMAKE_CURRENT_SOURCE_DIR}/install.sh)
set(folders ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
if(TARGET cuttle)
  cuttle_test(install.deb COMMAND ${script} deb ${folders} LABELS package)
  cuttle_test(install.clone COMMAND ${script} clone ${folders} LABELS package slow)
endif()
cuttle_test(install.fetch_content COMMAND ${script} fetch_content ${folders} LABELS package slow)
