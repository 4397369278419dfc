# Only headers: the loader is opened at run time, so that a machine without it still works.
find_path(WEFT_VULKAN_HEADERS vulkan/vulkan_core.h REQUIRED)
find_package(SPIRV-Headers REQUIRED)

weft_add_folders(weft .)
target_include_directories(weft SYSTEM PRIVATE ${WEFT_VULKAN_HEADERS})
target_link_libraries(weft PRIVATE $<BUILD_INTERFACE:SPIRV-Headers::SPIRV-Headers>)
set_property(SOURCE ../../api/devices.cpp TARGET_DIRECTORY weft APPEND PROPERTY COMPILE_DEFINITIONS WEFT_VULKAN)
