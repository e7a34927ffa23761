add_executable(weft-schemagen schemagen/main.cpp schemagen/parse.cpp schemagen/generate.cpp)
target_link_libraries(weft-schemagen weft_support)

foreach(program weft weftcc weftfc)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} weft_driver)
endforeach()
