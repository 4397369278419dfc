# The libraries, their headers, the command, and the files for find_package, pkg-config and CPack.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/weft)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})

# Installs a library if it was built. PUBLIC and PRIVATE name the pkg-config modules that its headers and its code use.
function(weft_install_library target description)
  if(NOT TARGET ${target})
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 2 uses "" "" "PUBLIC;PRIVATE")
  set_target_properties(${target} PROPERTIES VERSION ${PROJECT_VERSION} INSTALL_RPATH $ORIGIN
                                             SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  install(TARGETS ${target} EXPORT ${target}-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT ${target}-targets NAMESPACE weft:: DESTINATION ${package_folder})

  if(NOT BUILD_SHARED_LIBS)
    list(APPEND uses_PUBLIC ${uses_PRIVATE})
  endif()
  list(JOIN uses_PUBLIC ", " modules)
  configure_file(cmake/weft.pc.in ${target}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${target}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

if(WEFT_HOST)
  set(host_modules tbb)
endif()
weft_install_library(weft "${PROJECT_DESCRIPTION}" PRIVATE fmt libxxhash ${host_modules})
weft_install_library(weft-image-io "Image files for Weft" PUBLIC weft PRIVATE vips-cpp)
weft_install_library(weft-mpi "Weft's algorithms across MPI ranks" PUBLIC weft mpi-cxx)
install(DIRECTORY include/weft TYPE INCLUDE)
if(TARGET weft-command)
  set_target_properties(weft-command PROPERTIES INSTALL_RPATH $ORIGIN/${bin_to_lib})
  install(TARGETS weft-command)
endif()

configure_file(cmake/weft-config.cmake.in weft-config.cmake @ONLY)
write_basic_package_version_file(weft-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/weft-config.cmake ${PROJECT_BINARY_DIR}/weft-config-version.cmake
        DESTINATION ${package_folder})

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/deb.cmake)
endif()
