# C++ shares the library of the C front end.
weft_extension(analysis cxx/cxx)
file(GLOB cxx_readers CONFIGURE_DEPENDS frontend/cxx/*.cpp)
target_sources(weft_frontend_c PRIVATE ${cxx_readers})
# Clang's headers take far longer to compile than these files, so they are compiled together.
set_target_properties(weft_frontend_c PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
set_source_files_properties(${cxx_readers} PROPERTIES UNITY_GROUP cxx)
target_link_libraries(weft_frontend_c PUBLIC weft_analysis)
embed(${PROJECT_SOURCE_DIR}/runtime/guards.hpp runtime/guards.inc)
install(DIRECTORY ${GENERATED}/cxx DESTINATION include/weft FILES_MATCHING PATTERN *.h)

add_executable(weftc++ ${PROJECT_SOURCE_DIR}/tools/weftc++.cpp)
target_link_libraries(weftc++ weft_driver)
install(TARGETS weftc++ EXPORT Weft)
