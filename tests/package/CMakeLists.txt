# A user's project. use_package.sh builds a copy of it against an installed Weft.
cmake_minimum_required(VERSION 4.4)
project(user LANGUAGES CXX)

find_package(weft 0.1 QUIET COMPONENTS no_such_part)
if(weft_FOUND OR TARGET weft::image_io)
  message(FATAL_ERROR "A component was found that does not exist, or that was not asked for.")
endif()
find_package(weft 0.1 REQUIRED OPTIONAL_COMPONENTS image_io)
if(DEFINED MPI_FOUND)
  message(FATAL_ERROR "MPI was looked for, though its component was not asked for.")
endif()

add_executable(kernels kernels.cpp)
target_compile_options(kernels PRIVATE -O2 -Wall -Wextra -Wconversion -Werror)
target_link_libraries(kernels PRIVATE weft::weft)

if(TARGET weft::image_io)
  add_executable(pictures pictures.cpp)
  target_link_libraries(pictures PRIVATE weft::image_io)
endif()
