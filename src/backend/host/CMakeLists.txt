find_package(TBB REQUIRED)

# Only LLVM's headers are used here: its library is opened at run time, from the place where it is found now.
find_program(WEFT_LLVM_CONFIG NAMES llvm-config-22 llvm-config REQUIRED DOC "The llvm-config of LLVM 22 or newer")
execute_process(COMMAND ${WEFT_LLVM_CONFIG} --version --includedir --link-shared --libfiles
                OUTPUT_VARIABLE llvm OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
string(REPLACE "\n" ";" llvm "${llvm}")
list(POP_FRONT llvm llvm_version llvm_headers llvm_library)
if(llvm_version VERSION_LESS 22)
  message(FATAL_ERROR "The host device needs LLVM 22 or newer, and ${WEFT_LLVM_CONFIG} is ${llvm_version}. "
                      "Set WEFT_LLVM_CONFIG, or WEFT_HOST=OFF.")
endif()
file(REAL_PATH ${llvm_library} llvm_library)
set_property(GLOBAL PROPERTY weft_llvm_version ${llvm_version})

weft_add_folders(weft .)
target_link_libraries(weft PRIVATE TBB::tbb)
target_include_directories(weft SYSTEM PRIVATE ${llvm_headers})
set_property(SOURCE llvm.cpp TARGET_DIRECTORY weft APPEND PROPERTY COMPILE_DEFINITIONS
             WEFT_LLVM_LIBRARY="${llvm_library}")
set_property(SOURCE ../../api/devices.cpp TARGET_DIRECTORY weft APPEND PROPERTY COMPILE_DEFINITIONS WEFT_HOST)

# Cached machine code must not outlive the code that generated it.
file(GLOB_RECURSE generator *.cpp *.hpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${generator})
foreach(source IN LISTS generator)
  file(MD5 ${source} hash)
  string(MD5 generator_hash ${generator_hash}${hash})
endforeach()
set_property(SOURCE jit.cpp TARGET_DIRECTORY weft APPEND PROPERTY COMPILE_DEFINITIONS
             WEFT_HOST_SOURCES_HASH="${generator_hash}")
