cmake_minimum_required(VERSION 4.4)
project(Weft VERSION 0.1.0 LANGUAGES C CXX)

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "Weft needs GCC 16 or later, and ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}")
endif()

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
option(CMAKE_UNITY_BUILD "Compile each folder as one unit" ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_INSTALL_RPATH $ORIGIN/../lib $ORIGIN/../lib/weft)
set(CMAKE_LINK_DEPENDS_NO_SHARED ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

set(WEFT_LLVM /usr/lib/llvm-22 CACHE PATH "Where LLVM, Clang and Flang 22 are installed")

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

# std::format would add some three seconds to each file that uses it.
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)

add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers
                    -fno-semantic-interposition)

option(WEFT_FUZZ "Build the fuzzers, with Clang" OFF)
if(WEFT_FUZZ)
  add_compile_options(-w -g1 -fsanitize=fuzzer-no-link,address)
  add_link_options(-fsanitize=address)
endif()

add_subdirectory(src)
add_subdirectory(tools)
enable_testing()
add_subdirectory(tests)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(WeftConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT Weft NAMESPACE Weft:: FILE WeftTargets.cmake DESTINATION lib/cmake/Weft)
install(FILES cmake/WeftConfig.cmake ${PROJECT_BINARY_DIR}/WeftConfigVersion.cmake DESTINATION lib/cmake/Weft)
install(DIRECTORY docs examples DESTINATION share/doc/weft)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION share/doc/weft)
install(DIRECTORY share/ DESTINATION share)
include(cmake/Packages.cmake)
