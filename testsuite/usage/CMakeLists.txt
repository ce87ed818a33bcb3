# The programs as a user runs them: from the PATH, in a folder outside the checkout.
set(CUTTLE_ASE_PYTHON python3 CACHE STRING "A Python with ASE 3.23 or later, for the test of ASE's calculator")
set(environment "PATH=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}:$ENV{PATH}" PYTHONDONTWRITEBYTECODE=1)
set(here ${CMAKE_CURRENT_SOURCE_DIR})

cuttle_test(usage.plot COMMAND python3 ${here}/test_plot.py LABELS host ENVIRONMENT ${environment})
cuttle_test(usage.ase COMMAND ${CUTTLE_ASE_PYTHON} ${here}/test_ase.py LABELS slow ENVIRONMENT ${environment})
cuttle_test(usage.ground_state COMMAND python3 ${here}/test_tutorials.py -k ground_state LABELS host
            ENVIRONMENT ${environment})
foreach(tutorial absorption_spectrum silicon_bands node_benchmark)
  cuttle_test(usage.${tutorial} COMMAND python3 ${here}/test_tutorials.py -k ${tutorial} LABELS slow
              ENVIRONMENT ${environment})
endforeach()
