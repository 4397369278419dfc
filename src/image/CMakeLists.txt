file(GLOB sources CONFIGURE_DEPENDS *.cpp kernels/*.cpp)
weft_add_sources(weft ${sources})

if(WEFT_IMAGE_IO)
  pkg_check_modules(vips REQUIRED IMPORTED_TARGET GLOBAL vips-cpp>=8.14)

  add_library(weft-image-io)
  add_library(weft::image_io ALIAS weft-image-io)
  weft_configure(weft-image-io)
  weft_add_folders(weft-image-io io)
  set_target_properties(weft-image-io PROPERTIES POSITION_INDEPENDENT_CODE ON EXPORT_NAME image_io)
  target_include_directories(weft-image-io PRIVATE ..)
  target_link_libraries(weft-image-io PUBLIC weft::weft PRIVATE fmt::fmt PkgConfig::vips)
endif()
