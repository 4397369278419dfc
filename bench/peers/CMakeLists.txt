# Makes build/bin/weft-peer-NAME.so from the folder NAME, on the platform `host` or `cuda`.
# Further arguments are libraries to link. The target weft-peers builds every module whose libraries were found.
add_custom_target(weft-peers)
function(weft_peer_module name platform)
  set(target weft-peer-${name})
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp ${name}/*.cu)
  add_library(${target} MODULE ${platform}_platform.cpp ${sources})
  weft_configure(${target})
  target_include_directories(${target} PRIVATE ..)
  target_link_libraries(${target} PRIVATE ${ARGN})
  target_compile_options(${target} PRIVATE -O3)
  if(platform STREQUAL host)
    target_compile_options(${target} PRIVATE -march=native)
  endif()
  set_target_properties(${target} PROPERTIES PREFIX "" CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden
                                             LIBRARY_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:weft-bench>)
  add_dependencies(weft-peers ${target})
endfunction()

weft_peer_module(host host)

include(CheckLanguage)
check_language(CUDA)
if(CMAKE_CUDA_COMPILER)
  set(CMAKE_CUDA_ARCHITECTURES native CACHE STRING "The cards that the CUDA peers are built for")
  set(CMAKE_CUDA_STANDARD 17)
  enable_language(CUDA)
  find_package(CUDAToolkit REQUIRED)
  weft_peer_module(cuda cuda CUDA::cudart_static)
  # Vulkan may flush denormals, so CUDA may too.
  target_compile_options(weft-peer-cuda PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-ftz=true>)

  find_path(WEFT_NPP_HEADERS nppi_filtering_functions.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
  find_library(WEFT_NPP_FILTERS nppif HINTS ${CUDAToolkit_LIBRARY_DIR})
  if(WEFT_NPP_HEADERS AND WEFT_NPP_FILTERS)
    weft_peer_module(npp cuda CUDA::cudart_static ${WEFT_NPP_FILTERS})
    target_include_directories(weft-peer-npp SYSTEM PRIVATE ${WEFT_NPP_HEADERS})
  endif()
endif()
