add_executable(test-vulkan)
weft_configure(test-vulkan)
# Compiled apart, since only one of them may see Vulkan's prototypes.
target_sources(test-vulkan PRIVATE failure_test.cpp interop_test.cpp)
target_compile_options(test-vulkan PRIVATE -O1)
target_link_libraries(test-vulkan PRIVATE weft-test-support example-gpu)
weft_test_on(lavapipe8 vulkan test-vulkan)
