# Compiles and runs every C++ example in the README and in docs/.

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)

# Makes NAME.cpp of the page, and adds it to a test program.
function(weft_add_page target page)
  cmake_path(GET page STEM name)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/extract.awk)
  add_custom_command(OUTPUT ${name}.cpp DEPENDS ${page} ${script} VERBATIM
                     COMMAND awk -v name=${name} -v output=${name}.cpp -f ${script} ${page})
  target_sources(${target} PRIVATE ${name}.cpp)
  # An example may name a result only to show its type.
  set_source_files_properties(${name}.cpp PROPERTIES COMPILE_OPTIONS "-O0;-Wno-unused" COMPILE_DEFINITIONS
                                                     WEFT_SCRATCH_FOLDER="${CMAKE_CURRENT_BINARY_DIR}/scratch")
endfunction()

# test-mpi runs this one.
list(FILTER pages EXCLUDE REGEX /distributed.md$)

if(NOT WEFT_HOST)
  list(FILTER pages EXCLUDE REGEX /devices.md$)
endif()

if(NOT WEFT_IMAGE_IO)
  list(FILTER pages EXCLUDE REGEX /images.md$)
endif()

if(NOT WEFT_VULKAN)
  list(FILTER pages EXCLUDE REGEX /vulkan.md$)
endif()

add_executable(test-docs)
weft_configure(test-docs)
foreach(page IN LISTS pages)
  weft_add_page(test-docs ${page})
endforeach()
target_link_libraries(test-docs PRIVATE weft-test-support $<TARGET_NAME_IF_EXISTS:weft::image_io>
                                        $<TARGET_NAME_IF_EXISTS:example-gpu>)
weft_test_on_one_device(docs test-docs)
