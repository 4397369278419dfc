# Tests of the tests: each configuration is the device that it claims to be, and the checks around it can fail.

add_executable(test-checks probe.cpp)
weft_configure(test-checks)
find_package(Vulkan REQUIRED)
target_link_libraries(test-checks PRIVATE weft::weft Vulkan::Vulkan ${CMAKE_DL_LIBS})

foreach(size 4 8 16)
  weft_test_on(lavapipe${size} checks-subgroup test-checks subgroup ${size})
endforeach()
weft_test_on(minimal checks-subgroup test-checks subgroup 1)

set(expect_failure ${CMAKE_CURRENT_SOURCE_DIR}/expect_failure.sh)
weft_test_on(lavapipe8 checks-hazard ${expect_failure} SYNC-HAZARD $<TARGET_FILE:test-checks> hazard)
weft_test_on(lavapipe8 checks-module ${expect_failure} "spirv-val refused" $<TARGET_FILE:test-checks> module)
