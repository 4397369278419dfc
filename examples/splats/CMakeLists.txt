find_package(Vulkan REQUIRED)
find_program(WEFT_GLSLANG glslangValidator REQUIRED)

# The tests of weft/vulkan.hpp use it too.
add_library(example-gpu STATIC gpu.cpp)
weft_configure(example-gpu)
target_include_directories(example-gpu PUBLIC ..)
target_link_libraries(example-gpu PUBLIC weft::weft Vulkan::Vulkan)
# Zero is the default for every field of Vulkan's structs.
target_compile_options(example-gpu PUBLIC -Wno-missing-field-initializers)

foreach(shader sprite.vert sprite.frag)
  add_custom_command(OUTPUT ${shader}.inc DEPENDS ${shader} VERBATIM
                     COMMAND ${WEFT_GLSLANG} --quiet -V -x -o ${shader}.inc ${CMAKE_CURRENT_SOURCE_DIR}/${shader})
endforeach()
weft_job(splats main.cpp renderer.cpp sprite.vert.inc sprite.frag.inc)
target_include_directories(example-splats PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(example-splats PRIVATE example-gpu)
weft_test_on(lavapipe8 example-splats example-splats)
