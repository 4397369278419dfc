# One test for each case in cases.cpp, which passes if the compiler refuses it with the right words.

set(cases ${CMAKE_CURRENT_SOURCE_DIR}/cases.cpp)
set(header ${CMAKE_CURRENT_BINARY_DIR}/precompiled.hpp)
set(compile ${CMAKE_CXX_COMPILER} -std=c++23 -w -I${PROJECT_SOURCE_DIR}/include)
set(check ${compile} -fsyntax-only -include ${header} ${cases})

file(CONFIGURE OUTPUT ${header} CONTENT "#include <weft/weft.hpp>\n")
add_test(NAME compile-errors.header COMMAND ${compile} -x c++-header ${header} -o ${header}.gch)
set_tests_properties(compile-errors.header PROPERTIES FIXTURES_SETUP precompiled)
add_test(NAME compile-errors.control COMMAND ${check})
set_tests_properties(compile-errors.control PROPERTIES FIXTURES_REQUIRED precompiled)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${cases})
file(STRINGS ${cases} lines REGEX "^#ifn?def ")
foreach(line IN LISTS lines)
  string(REGEX MATCH "def ([a-z_]+) +// (.+)" matched "${line}")
  add_test(NAME compile-errors.${CMAKE_MATCH_1} COMMAND ${check} -D${CMAKE_MATCH_1})
  set_tests_properties(compile-errors.${CMAKE_MATCH_1} PROPERTIES FIXTURES_REQUIRED precompiled
                       ENVIRONMENT LC_ALL=C PASS_REGULAR_EXPRESSION "error.*(${CMAKE_MATCH_2})")
endforeach()
