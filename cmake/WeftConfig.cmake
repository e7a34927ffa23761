# For find_package(Weft). docs/plugins.md describes what it defines.
include(${CMAKE_CURRENT_LIST_DIR}/WeftTargets.cmake)

# weft_add_plugin(NAME SOURCE... [SCHEMA FILE.schema]) builds NAME.so.
function(weft_add_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 plugin "" SCHEMA "")
  add_library(${name} MODULE ${plugin_UNPARSED_ARGUMENTS})
  set_target_properties(${name} PROPERTIES PREFIX "" CXX_VISIBILITY_PRESET hidden CXX_SCAN_FOR_MODULES OFF)
  target_link_libraries(${name} PRIVATE Weft::transform)
  target_link_options(${name} PRIVATE -Wl,--no-undefined)
  if(NOT plugin_SCHEMA)
    return()
  endif()
  cmake_path(ABSOLUTE_PATH plugin_SCHEMA)
  cmake_path(GET plugin_SCHEMA STEM stem)
  set(generated ${CMAKE_CURRENT_BINARY_DIR}/${stem}.nodes)
  add_custom_command(
    OUTPUT ${generated}.h ${generated}.cpp
    COMMAND Weft::weft-schemagen ${plugin_SCHEMA} ${generated}.h ${generated}.cpp
    DEPENDS ${plugin_SCHEMA} Weft::weft-schemagen
    VERBATIM)
  target_sources(${name} PRIVATE ${generated}.cpp)
  target_include_directories(${name} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()
