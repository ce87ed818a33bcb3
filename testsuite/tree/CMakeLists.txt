# Rules for the source tree and the manual.
cuttle_test(tree COMMAND ${CUTTLE_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/test_tree.py LABELS tree)
if(TARGET cuttle)
  set(page ${PROJECT_SOURCE_DIR}/docs/variables.md)
  set(stale "echo 'Stale. Renew it: cuttle variables --markdown > docs/variables.md' && false")
  cuttle_test(tree.variables_page LABELS tree
              COMMAND sh -c "\"$0\" variables --markdown | diff \"$1\" - || (${stale})" $<TARGET_FILE:cuttle> ${page})
endif()
