# Compiles and runs every C++ example in the README and in docs/.

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)

if(NOT WEFT_HOST)
  list(FILTER pages EXCLUDE REGEX /devices.md$)
endif()

if(NOT WEFT_VULKAN)
  list(FILTER pages EXCLUDE REGEX /vulkan.md$)
endif()

add_executable(test-docs)
weft_configure(test-docs)
foreach(page IN LISTS pages)
  cmake_path(GET page STEM name)
  add_custom_command(OUTPUT ${name}.cpp DEPENDS ${page} extract.awk VERBATIM
                     COMMAND awk -v name=${name} -v output=${name}.cpp -f ${CMAKE_CURRENT_SOURCE_DIR}/extract.awk
                             ${page})
  target_sources(test-docs PRIVATE ${name}.cpp)
endforeach()

# An example may name a result only to show its type.
target_compile_options(test-docs PRIVATE -O0 -Wno-unused)
target_compile_definitions(test-docs PRIVATE WEFT_SCRATCH_FOLDER="${CMAKE_CURRENT_BINARY_DIR}/scratch")
target_link_libraries(test-docs PRIVATE weft-test-support $<TARGET_NAME_IF_EXISTS:weft::image_io>
                                        $<TARGET_NAME_IF_EXISTS:example-gpu>)
weft_test_on_one_device(docs test-docs)
