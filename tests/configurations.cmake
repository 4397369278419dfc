# The devices that every test program runs on.

# weft_add_configuration(NAME DEVICE [VARIABLE=VALUE...])
function(weft_add_configuration name device)
  set_property(GLOBAL APPEND PROPERTY weft_configurations ${name})
  set_property(GLOBAL PROPERTY weft_environment_${name} WEFT_DEVICE=${device} WEFT_TEST_DEVICES=${device} ${ARGN})
endfunction()

# weft_test_on(CONFIGURATION NAME PROGRAM [ARGUMENT...]) adds the test NAME.CONFIGURATION. PROGRAM may be a target.
function(weft_test_on configuration name program)
  if(TARGET ${program})
    set(program $<TARGET_FILE:${program}>)
  endif()
  get_property(environment GLOBAL PROPERTY weft_environment_${configuration})
  add_test(NAME ${name}.${configuration} COMMAND ${PROJECT_SOURCE_DIR}/tests/checks/run_checked.sh ${program} ${ARGN})
  set_tests_properties(${name}.${configuration} PROPERTIES ENVIRONMENT "${environment}")
endfunction()

# The same on the first configuration, for a test that is not about devices.
function(weft_test_on_one_device name program)
  get_property(configurations GLOBAL PROPERTY weft_configurations)
  list(GET configurations 0 first)
  weft_test_on(${first} ${name} ${program} ${ARGN})
endfunction()

# The same on the host device if there is one, since that compiles fastest.
function(weft_test_on_quickest_device name program)
  if(WEFT_HOST)
    weft_test_on(host ${name} ${program} ${ARGN})
  else()
    weft_test_on_one_device(${name} ${program} ${ARGN})
  endif()
endfunction()

function(weft_test_on_each_back_end name program)
  get_property(configurations GLOBAL PROPERTY weft_configurations)
  list(FILTER configurations INCLUDE REGEX "^(lavapipe8|host)$")
  foreach(configuration IN LISTS configurations)
    weft_test_on(${configuration} ${name} ${program} ${ARGN})
  endforeach()
endfunction()

function(weft_test_on_every_device name program)
  get_property(configurations GLOBAL PROPERTY weft_configurations)
  foreach(configuration IN LISTS configurations)
    weft_test_on(${configuration} ${name} ${program} ${ARGN})
  endforeach()
endfunction()

if(WEFT_VULKAN)
  find_file(WEFT_LAVAPIPE NAMES lvp_icd.${CMAKE_SYSTEM_PROCESSOR}.json lvp_icd.json PATH_SUFFIXES share/vulkan/icd.d
            REQUIRED)
  # Nearly all of a test's time here is the driver's compiling, so tests share the driver's own cache.
  function(weft_add_lavapipe name device vector_bits)
    weft_add_configuration(${name} ${device} VK_DRIVER_FILES=${WEFT_LAVAPIPE} LP_NATIVE_VECTOR_WIDTH=${vector_bits}
                           MESA_SHADER_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/mesa-cache-${vector_bits})
  endfunction()
  # A subgroup is one of lavapipe's vectors of 32-bit lanes.
  weft_add_lavapipe(lavapipe8 vulkan 256)
  weft_add_lavapipe(lavapipe4 vulkan 128)
  weft_add_lavapipe(lavapipe16 vulkan 512)
  weft_add_lavapipe(minimal vulkan,minimal 256)
endif()

if(WEFT_HOST)
  set(x86_limits)
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    set(x86_limits avx2 sse2)
  endif()
  weft_add_configuration(host host)
  foreach(isa IN LISTS x86_limits)
    weft_add_configuration(${isa} host,isa=${isa})
  endforeach()
  weft_add_configuration(testcpu host,test=cpu)
  foreach(size 1 4 32 64 128)
    weft_add_configuration(test${size} host,test,subgroup=${size},seed=${size})
  endforeach()
endif()
