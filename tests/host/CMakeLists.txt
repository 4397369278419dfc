add_executable(test-host)
weft_configure(test-host)
weft_add_folders(test-host .)
target_compile_options(test-host PRIVATE -O1)
target_link_libraries(test-host PRIVATE weft-test-support)

foreach(configuration host ${x86_limits} test4 test128)
  weft_test_on(${configuration} accesses test-host --gtest_filter=Accesses.*)
endforeach()
# These open their own devices.
weft_test_on_one_device(host test-host --gtest_filter=-Accesses.*)
if(WEFT_VULKAN)
  set_property(SOURCE device_test.cpp PROPERTY COMPILE_DEFINITIONS WEFT_VULKAN)
endif()
