find_package(GTest REQUIRED)

add_library(weft-test-support STATIC)
weft_configure(weft-test-support)
weft_add_folders(weft-test-support support)
target_include_directories(weft-test-support PUBLIC . ../src)
target_link_libraries(weft-test-support PUBLIC weft::weft GTest::gtest_main GTest::gmock fmt::fmt)

# Makes build/bin/test-NAME from the folder NAME, and runs it on each of the configurations in configurations.cmake.
# Further arguments are libraries to link.
include(configurations.cmake)
function(weft_test_folder name)
  add_executable(test-${name})
  weft_configure(test-${name})
  weft_add_folders(test-${name} ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${name})
  target_compile_options(test-${name} PRIVATE -O1)
  target_link_libraries(test-${name} PRIVATE weft-test-support ${ARGN})
  weft_test_on_every_device(${name} test-${name})
endfunction()

weft_test_folder(runtime)
weft_test_folder(algorithms)
weft_test_folder(image)
if(WEFT_IMAGE_IO)
  add_subdirectory(cli)
endif()

if(WEFT_VULKAN)
  add_subdirectory(checks)
endif()
weft_test_on_one_device(package ${CMAKE_CURRENT_SOURCE_DIR}/package/use_package.sh ${PROJECT_BINARY_DIR} g++ clang++-19)
