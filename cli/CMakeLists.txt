find_package(CLI11 REQUIRED)

add_executable(weft-command)
weft_configure(weft-command)
weft_add_folders(weft-command .)
set_target_properties(weft-command PROPERTIES OUTPUT_NAME weft)
target_compile_definitions(weft-command PRIVATE WEFT_VERSION="${PROJECT_VERSION}")
target_link_libraries(weft-command PRIVATE weft::image_io CLI11::CLI11 fmt::fmt)
# Parsing options needs no speed, and CLI11 is slow to optimise.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
