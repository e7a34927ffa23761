set(GENERATED ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${GENERATED}/ir)

# Each layer is a shared library with no undefined symbols, so it cannot call a layer below it
# in this file.
function(weft_layer name folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(weft_${name} SHARED ${sources})
  target_include_directories(weft_${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${GENERATED})
  target_link_libraries(weft_${name} PUBLIC ${ARGN})
  target_link_options(weft_${name} PRIVATE -Wl,--no-undefined -Wl,-Bsymbolic-functions)
endfunction()

weft_layer(support support fmt::fmt)
weft_layer(math math weft_support gmpxx gmp)

weft_layer(ir ir weft_support)
add_custom_command(
  OUTPUT ${GENERATED}/ir/nodes.h ${GENERATED}/ir/nodes.cpp
  COMMAND weft-schemagen ${CMAKE_CURRENT_SOURCE_DIR}/ir/core.schema ${GENERATED}/ir/nodes.h
          ${GENERATED}/ir/nodes.cpp
  DEPENDS weft-schemagen ir/core.schema)
target_sources(weft_ir PRIVATE ${GENERATED}/ir/nodes.cpp)

weft_layer(pass pass weft_ir)
weft_layer(analysis analysis weft_pass weft_math)
weft_layer(transform transform weft_analysis isl)

# Loaded on demand: mapping LLVM would slow down every link and every -O0 compilation.
weft_layer(frontend_c frontend/c weft_ir)
find_library(CLANG_LIBRARY clang-cpp PATHS ${WEFT_LLVM}/lib NO_DEFAULT_PATH REQUIRED)
find_library(LLVM_LIBRARY LLVM-19 PATHS ${WEFT_LLVM}/lib REQUIRED)
target_include_directories(weft_frontend_c SYSTEM PRIVATE ${WEFT_LLVM}/include)
target_link_libraries(weft_frontend_c PRIVATE ${CLANG_LIBRARY} ${LLVM_LIBRARY})
target_compile_definitions(weft_frontend_c PRIVATE WEFT_CLANG_HEADERS="${WEFT_LLVM}/lib/clang/19/include")
target_compile_options(weft_frontend_c PRIVATE -O1 -Wno-nonnull)

weft_layer(frontend_fortran frontend/fortran weft_analysis)
file(GLOB flang_readers frontend/fortran/flang/*.cpp)
# Flang's headers are C++17, and slow to optimize.
set_source_files_properties(${flang_readers} PROPERTIES COMPILE_OPTIONS "-std=c++17;-O0")
target_include_directories(weft_frontend_fortran SYSTEM PRIVATE ${WEFT_LLVM}/include)
target_compile_definitions(weft_frontend_fortran PRIVATE FLANG_LITTLE_ENDIAN=1
                           WEFT_FLANG_MODULES="${WEFT_LLVM}/include/flang")
target_compile_options(weft_frontend_fortran PRIVATE -O1 -fvisibility=hidden)
target_link_directories(weft_frontend_fortran PRIVATE ${WEFT_LLVM}/lib)
target_link_libraries(weft_frontend_fortran PRIVATE FortranSemantics FortranEvaluate FortranParser
                      FortranCommon FortranDecimal LLVMFrontendOpenMP LLVMFrontendOpenACC
                      LLVMTargetParser LLVMSupport LLVMDemangle)
# Mapping all of LLVM would take as long as gfortran needs for a small file.
target_link_options(weft_frontend_fortran PRIVATE -Wl,--exclude-libs,ALL -Wl,--gc-sections)

weft_layer(emit emit weft_analysis)
foreach(part arithmetic environment threads memory openmp)
  set(header ${PROJECT_SOURCE_DIR}/runtime/${part}.h)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
  file(READ ${header} text)
  file(CONFIGURE OUTPUT ${GENERATED}/runtime/${part}.inc CONTENT "R\"runtime(@text@)runtime\"\n" @ONLY)
endforeach()

weft_layer(driver driver weft_transform weft_emit)
target_link_libraries(weft_driver PRIVATE nlohmann_json::nlohmann_json CLI11::CLI11 ${CMAKE_DL_LIBS})
target_compile_definitions(weft_driver PRIVATE WEFT_VERSION="${PROJECT_VERSION}")
add_dependencies(weft_driver weft_frontend_c weft_frontend_fortran)
