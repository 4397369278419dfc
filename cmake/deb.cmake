# One Debian package of all that is installed.

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The Weft project" CACHE STRING "The maintainer that the Debian package names")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Kernels written once, in C++ or WGSL, run on any Vulkan GPU or on the CPU.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})

# dpkg-shlibdeps does not see the libraries that are opened at run time.
if(WEFT_HOST)
  get_property(llvm_version GLOBAL PROPERTY weft_llvm_version)
  string(REGEX MATCH "^[0-9]+" llvm_major ${llvm_version})
  set(CPACK_DEBIAN_PACKAGE_DEPENDS libllvm${llvm_major})
endif()
if(WEFT_VULKAN)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libvulkan1)
endif()

include(CPack)
