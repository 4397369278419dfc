add_executable(test-mpi)
weft_configure(test-mpi)
weft_add_folders(test-mpi .)
weft_add_page(test-mpi ${PROJECT_SOURCE_DIR}/docs/distributed.md)
target_compile_options(test-mpi PRIVATE -O0)
target_link_libraries(test-mpi PRIVATE weft-test-support weft::mpi)

set(launch ${CMAKE_CURRENT_SOURCE_DIR}/launch.sh ${MPIEXEC_EXECUTABLE})
foreach(ranks 1 2 3 5)
  weft_test_on_each_back_end(mpi-${ranks} ${launch} ${ranks} $<TARGET_FILE:test-mpi>)
endforeach()
weft_test_on_quickest_device(mpi-sort-file ${CMAKE_CURRENT_SOURCE_DIR}/sort_file.sh ${launch} 3
                             $<TARGET_FILE:example-mpi-sort-file>)
# A rank that waits gives up its core, and beside another busy test it is slow to get it back.
get_directory_property(tests TESTS)
set_tests_properties(${tests} PROPERTIES RUN_SERIAL ON)
