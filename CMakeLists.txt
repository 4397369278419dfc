cmake_minimum_required(VERSION 3.25)
project(weft VERSION 0.1.0 DESCRIPTION "Portable GPU compute for C++20" LANGUAGES C CXX)

option(WEFT_VULKAN "Build the Vulkan device" ON)
option(WEFT_HOST "Build the host device (needs LLVM and oneTBB)" ON)
option(WEFT_IMAGE_IO "Build weft::image_io and the command (needs libvips)" ON)
option(WEFT_TESTS "Build the tests and examples" ${PROJECT_IS_TOP_LEVEL})
option(WEFT_BENCH "Build weft-bench" ${PROJECT_IS_TOP_LEVEL})

include(cmake/targets.cmake)

add_subdirectory(src)
if(WEFT_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples)
endif()
