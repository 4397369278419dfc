pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

add_library(weft)
add_library(weft::weft ALIAS weft)
weft_configure(weft)
weft_add_folders(weft ir trace runtime api algorithms)
set_target_properties(weft PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(weft PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> PRIVATE .)
target_link_libraries(weft PRIVATE fmt::fmt PkgConfig::xxhash Threads::Threads ${CMAKE_DL_LIBS})

add_subdirectory(image)
if(WEFT_VULKAN)
  add_subdirectory(backend/vulkan)
endif()
