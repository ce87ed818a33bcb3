add_executable(failing_job failing_job.cpp)
cuttle_test_settings(failing_job)
target_link_libraries(failing_job PRIVATE cuttle_basic)
cuttle_test(mpi_failures COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/failures.sh $<TARGET_FILE:failing_job> ${TEST_MPIRUN}
            LABELS host mpi)
