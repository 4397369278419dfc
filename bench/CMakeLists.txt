find_package(CLI11 REQUIRED)

add_executable(weft-bench)
weft_configure(weft-bench)
weft_add_folders(weft-bench harness rows)
target_include_directories(weft-bench PRIVATE . ../examples)
target_link_libraries(weft-bench PRIVATE weft::weft CLI11::CLI11 fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
# Optimising CLI11 takes longer than compiling all the rest.
set_source_files_properties(harness/options.cpp PROPERTIES COMPILE_OPTIONS -O0)

foreach(subject algorithms images sort)
  add_executable(weft-sweep-${subject} sweep_${subject}.cpp)
  weft_configure(weft-sweep-${subject})
  target_include_directories(weft-sweep-${subject} PRIVATE . ../src)
  target_link_libraries(weft-sweep-${subject} PRIVATE weft::weft fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
endforeach()

add_executable(weft-soak soak.cpp)
weft_configure(weft-soak)
target_link_libraries(weft-soak PRIVATE weft::weft fmt::fmt)

if(WEFT_MPI)
  add_executable(weft-bench-mpi mpi.cpp)
  weft_configure(weft-bench-mpi)
  target_link_libraries(weft-bench-mpi PRIVATE weft::mpi fmt::fmt)
endif()

if(WEFT_BENCH_PEERS)
  add_subdirectory(peers)
endif()
if(WEFT_TESTS)
  weft_test_on_quickest_device(bench weft-bench --smoke-test --sizes odd)
endif()
