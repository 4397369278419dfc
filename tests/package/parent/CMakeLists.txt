# A project with Weft as a part, which must be left as it was.
cmake_minimum_required(VERSION 4.4)
project(parent LANGUAGES CXX)

function(list_settings result)
  foreach(name BUILD_TYPE CXX_FLAGS CXX_FLAGS_RELEASE CXX_STANDARD CXX_EXTENSIONS RUNTIME_OUTPUT_DIRECTORY)
    list(APPEND settings "${name}=${CMAKE_${name}}")
  endforeach()
  set(${result} "${settings}" PARENT_SCOPE)
endfunction()

list_settings(before)
include(FetchContent)
FetchContent_Declare(weft SOURCE_DIR ${CMAKE_CURRENT_SOURCE_DIR}/../../..)
FetchContent_MakeAvailable(weft)
list_settings(after)

if(NOT before STREQUAL after)
  message(FATAL_ERROR "Weft changed ${before} to ${after}.")
endif()
if(TARGET weft-test-support OR TARGET weft-bench)
  message(FATAL_ERROR "Weft added its tests or its benchmark.")
endif()

add_executable(kernels ../kernels.cpp)
target_link_libraries(kernels PRIVATE weft::weft)
