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

# The front ends are loaded on demand, and hold only the parts of LLVM that they use: mapping its
# shared libraries takes as long as the host needs for a small file.
function(take_from_llvm target)
  target_include_directories(${target} SYSTEM PRIVATE ${WEFT_LLVM}/include)
  target_link_directories(${target} PRIVATE ${WEFT_LLVM}/lib)
  target_link_libraries(${target} PRIVATE ${ARGN} LLVMTargetParser LLVMSupport LLVMDemangle z zstd)
  target_compile_options(${target} PRIVATE -O1 -fvisibility=hidden)
  target_link_options(${target} PRIVATE -Wl,--exclude-libs,ALL,--gc-sections,-z,pack-relative-relocs)
endfunction()
weft_layer(frontend_c frontend/c weft_ir)
take_from_llvm(weft_frontend_c clangFrontend clangDriver clangParse clangSerialization clangSema
               clangAPINotes clangEdit clangAnalysis clangASTMatchers clangAST clangLex clangSupport
               clangBasic LLVMFrontendOpenMP LLVMFrontendHLSL LLVMWindowsDriver LLVMOption
               LLVMProfileData LLVMObject LLVMCore LLVMRemarks LLVMBitstreamReader LLVMMCParser LLVMMC LLVMBinaryFormat)
target_compile_definitions(weft_frontend_c PRIVATE WEFT_CLANG_HEADERS="${WEFT_LLVM}/lib/clang/19/include")
target_compile_options(weft_frontend_c PRIVATE -Wno-nonnull)

weft_layer(frontend_fortran frontend/fortran weft_analysis)
file(GLOB flang_readers frontend/fortran/flang/*.cpp)
# Flang's headers are C++17, and slow to optimize.
set_source_files_properties(${flang_readers} PROPERTIES COMPILE_OPTIONS "-std=c++17;-O0")

target_compile_definitions(weft_frontend_fortran PRIVATE FLANG_LITTLE_ENDIAN=1
                           WEFT_FLANG_MODULES="${WEFT_LLVM}/include/flang")
take_from_llvm(weft_frontend_fortran FortranSemantics FortranEvaluate FortranParser FortranCommon
               FortranDecimal LLVMFrontendOpenMP LLVMFrontendOpenACC)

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
