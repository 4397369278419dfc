# The libraries, their headers, the command, and the package for find_package(weft).

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/weft)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})

set(libraries weft)
if(TARGET weft-image-io)
  set_target_properties(weft-image-io PROPERTIES INSTALL_RPATH $ORIGIN)
  list(APPEND libraries weft-image-io)
endif()
set_target_properties(${libraries} PROPERTIES VERSION ${PROJECT_VERSION}
                                              SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
install(TARGETS ${libraries} EXPORT weft-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/weft TYPE INCLUDE)
if(TARGET weft-command)
  set_target_properties(weft-command PROPERTIES INSTALL_RPATH $ORIGIN/${bin_to_lib})
  install(TARGETS weft-command)
endif()

configure_file(cmake/weft-config.cmake.in weft-config.cmake @ONLY)
write_basic_package_version_file(weft-config-version.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT weft-targets NAMESPACE weft:: DESTINATION ${package_folder})
install(FILES ${PROJECT_BINARY_DIR}/weft-config.cmake ${PROJECT_BINARY_DIR}/weft-config-version.cmake
        DESTINATION ${package_folder})
