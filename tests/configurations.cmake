# The devices that every test program runs on.

function(weft_test_on_every_device name program)
  add_test(NAME ${name} COMMAND ${program} ${ARGN})
endfunction()
