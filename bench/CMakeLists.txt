find_package(CLI11 REQUIRED)

add_executable(weft-bench)
weft_configure(weft-bench)
weft_add_folders(weft-bench harness rows)
target_include_directories(weft-bench PRIVATE . ../examples)
target_link_libraries(weft-bench PRIVATE weft::weft CLI11::CLI11 fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
# Optimising CLI11 takes longer than compiling all the rest.
set_source_files_properties(harness/options.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_executable(weft-sweep-blur sweep_blur.cpp)
weft_configure(weft-sweep-blur)
target_include_directories(weft-sweep-blur PRIVATE ../src)
target_link_libraries(weft-sweep-blur PRIVATE weft::weft fmt::fmt Threads::Threads)

if(WEFT_BENCH_PEERS)
  add_subdirectory(peers)
endif()
if(WEFT_TESTS)
  weft_test_on_one_device(bench weft-bench --smoke-test --sizes odd)
endif()

add_executable(weft-sweep-algorithms sweep_algorithms.cpp)
weft_configure(weft-sweep-algorithms)
target_include_directories(weft-sweep-algorithms PRIVATE ../src)
target_link_libraries(weft-sweep-algorithms PRIVATE weft::weft fmt::fmt Threads::Threads)

add_executable(weft-sweep-sort sweep_sort.cpp)
weft_configure(weft-sweep-sort)
target_include_directories(weft-sweep-sort PRIVATE ../src)
target_link_libraries(weft-sweep-sort PRIVATE weft::weft fmt::fmt Threads::Threads)

add_executable(weft-sweep-selection sweep_selection.cpp)
weft_configure(weft-sweep-selection)
target_include_directories(weft-sweep-selection PRIVATE . ../src)
target_link_libraries(weft-sweep-selection PRIVATE weft::weft fmt::fmt Threads::Threads)
