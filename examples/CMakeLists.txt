# Each program checks its own result, so each is also a test.
foreach(name saxpy pixels reduction matmul mandelbrot nbody)
  add_executable(example-${name} ${name}.cpp)
  weft_configure(example-${name})
  target_link_libraries(example-${name} PRIVATE weft::weft)
  weft_test_on_every_device(example-${name} example-${name})
endforeach()
