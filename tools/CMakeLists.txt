add_executable(weft-schemagen schemagen/main.cpp schemagen/generate.cpp)
target_link_libraries(weft-schemagen weft_schema fmt::fmt)

add_executable(weft-flowgen flowgen.cpp)
target_link_libraries(weft-flowgen weft_support fmt::fmt)

add_executable(weft weft.cpp)
target_link_libraries(weft weft_commands)
foreach(program weftcc weftc++ weftfc)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} weft_driver)
endforeach()

install(TARGETS weft weftcc weftc++ weftfc weft-schemagen weft-flowgen EXPORT Weft)
