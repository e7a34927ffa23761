set(GENERATED ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${GENERATED}/ir ${GENERATED}/backend)

# Headers take longer to compile than the code, so with CMAKE_UNITY_BUILD a folder is one unit.
# Private names must therefore differ within a folder.
function(group_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(source ${ARGN})
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# Each layer is a shared library with no undefined symbols, so it cannot call a layer below it
# in this file.
function(weft_layer name folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(weft_${name} SHARED ${sources})
  group_by_folder(weft_${name} ${sources})
  target_include_directories(weft_${name} PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR};${GENERATED}>")
  target_link_libraries(weft_${name} PUBLIC ${ARGN} PRIVATE fmt::fmt)
  # The sanitizers' run time comes with the program.
  target_link_options(weft_${name} PRIVATE -Wl,-Bsymbolic-functions
                      $<$<NOT:$<BOOL:${WEFT_FUZZ}>>:-Wl,--no-undefined>)
  set_target_properties(weft_${name} PROPERTIES EXPORT_NAME ${name})
  target_compile_features(weft_${name} PUBLIC cxx_std_23)
  install(TARGETS weft_${name} EXPORT Weft INCLUDES DESTINATION include/weft)
endfunction()

# Makes a file's text a string literal that C++ can include.
function(embed file literal)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} text)
  file(CONFIGURE OUTPUT ${GENERATED}/${literal} CONTENT "R\"embedded(@text@)embedded\"\n" @ONLY)
endfunction()

# Adds to a layer the node kinds of `path`.schema, which C++ includes as "`path`.nodes.h".
function(weft_extension layer path)
  cmake_path(GET path PARENT_PATH folder)
  file(MAKE_DIRECTORY ${GENERATED}/${folder})
  set(generated ${GENERATED}/${path}.nodes.h ${GENERATED}/${path}.nodes.cpp)
  add_custom_command(OUTPUT ${generated} COMMAND weft-schemagen ${CMAKE_CURRENT_SOURCE_DIR}/${path}.schema ${generated}
                     DEPENDS weft-schemagen ${path}.schema)
  target_sources(weft_${layer} PRIVATE ${generated})
endfunction()

weft_layer(support support)
weft_layer(math math weft_support)
target_link_libraries(weft_math PRIVATE gmpxx gmp)

weft_layer(schema schema weft_support)
embed(${CMAKE_CURRENT_SOURCE_DIR}/ir/core.schema schema/core.inc)

weft_layer(ir ir weft_math)
target_link_libraries(weft_ir PRIVATE weft_schema z)
add_custom_command(
  OUTPUT ${GENERATED}/ir/nodes.h ${GENERATED}/ir/nodes.cpp
  COMMAND weft-schemagen ${CMAKE_CURRENT_SOURCE_DIR}/ir/core.schema ${GENERATED}/ir/nodes.h
          ${GENERATED}/ir/nodes.cpp
  DEPENDS weft-schemagen ir/core.schema)
target_sources(weft_ir PRIVATE ${GENERATED}/ir/nodes.cpp)

weft_layer(pass pass weft_ir)
weft_layer(analysis analysis weft_pass)
weft_extension(analysis analysis/profile/counts)
weft_extension(analysis cxx/cxx)
weft_layer(transform transform weft_analysis)
target_link_libraries(weft_transform PRIVATE isl)
weft_layer(calculator calculator weft_analysis)

# A plug-in fits only the headers that it was built with.
file(GLOB_RECURSE interface CONFIGURE_DEPENDS ir/core.schema support/*.h math/*.h ir/*.h pass/*.h analysis/*.h transform/*.h
     backend/quads.h backend/flow/*.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${interface})
foreach(header ${interface})
  file(SHA1 ${header} part)
  string(SHA1 digest "${digest}${part}")
endforeach()
string(SUBSTRING ${digest} 0 10 digest)
file(CONFIGURE OUTPUT ${GENERATED}/pass/interface.h
     CONTENT "#pragma once\n#define WEFT_INTERFACE \"${PROJECT_VERSION}+${digest}\"\n")
install(DIRECTORY support math ir pass analysis transform backend
        ${GENERATED}/ir ${GENERATED}/pass ${GENERATED}/analysis ${GENERATED}/cxx ${GENERATED}/backend
        DESTINATION include/weft FILES_MATCHING PATTERN *.h PATTERN *.schema
        PATTERN files EXCLUDE PATTERN isl_loops.h EXCLUDE)

# The front ends are loaded on demand, and hold only the parts of LLVM that they use: mapping its
# shared libraries takes as long as the host needs for a small file.
function(take_from_llvm target)
  target_include_directories(${target} SYSTEM PRIVATE ${WEFT_LLVM}/include)
  target_link_directories(${target} PRIVATE ${WEFT_LLVM}/lib)
  target_link_libraries(${target} PRIVATE ${ARGN} LLVMTargetParser LLVMSupport LLVMDemangle z zstd)
  target_compile_options(${target} PRIVATE -O1 -fvisibility=hidden)
  target_link_options(${target} PRIVATE -Wl,--exclude-libs,ALL,--gc-sections,-z,pack-relative-relocs)
endfunction()
# What a front end reads at run time goes with Weft, which then needs no LLVM package.
function(bundle name folder pattern)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/lib/weft)
  file(CREATE_LINK ${folder} ${PROJECT_BINARY_DIR}/lib/weft/${name} SYMBOLIC)
  file(GLOB files ${folder}/${pattern})
  install(FILES ${files} DESTINATION lib/weft/${name})
endfunction()
bundle(clang ${WEFT_LLVM}/lib/clang/22/include *.h)
install(FILES /usr/share/doc/libclang-22-dev/copyright DESTINATION share/doc/weft RENAME copyright.llvm OPTIONAL)

weft_layer(frontend_c frontend/c weft_analysis)
file(GLOB cxx_readers CONFIGURE_DEPENDS frontend/cxx/*.cpp)
target_sources(weft_frontend_c PRIVATE ${cxx_readers})
group_by_folder(weft_frontend_c ${cxx_readers})
take_from_llvm(weft_frontend_c clangDriver clangFrontend clangOptions clangParse clangSerialization clangSema
               clangAPINotes clangEdit clangAnalysisLifetimeSafety clangAnalysis clangASTMatchers clangAST clangLex clangSupport
               clangBasic LLVMFrontendOpenMP LLVMFrontendHLSL LLVMFrontendDirective LLVMWindowsDriver LLVMOption
               LLVMProfileData LLVMObject LLVMCore LLVMRemarks LLVMBitstreamReader LLVMMCParser LLVMMC LLVMBinaryFormat)
target_compile_options(weft_frontend_c PRIVATE -Wno-nonnull)

weft_layer(frontend_fortran frontend/fortran weft_analysis)
file(GLOB flang_readers frontend/fortran/flang/*.cpp)
# Flang's headers are C++17, and slow to optimize.
set_source_files_properties(${flang_readers} PROPERTIES COMPILE_OPTIONS "-std=c++17;-O0")
target_compile_definitions(weft_frontend_fortran PRIVATE FLANG_LITTLE_ENDIAN=1)
bundle(flang ${WEFT_LLVM}/include/flang *.mod)
take_from_llvm(weft_frontend_fortran FortranSemantics FortranEvaluate FortranParser FortranSupport
               FortranDecimal LLVMFrontendOpenMP LLVMFrontendOpenACC LLVMFrontendDirective)
target_link_libraries(weft_frontend_fortran PRIVATE mpc mpfr quadmath)

weft_layer(emit emit weft_analysis)
embed(${PROJECT_SOURCE_DIR}/runtime/guards.hpp runtime/guards.inc)
foreach(part arithmetic environment thread_pool threads memory openmp narrow profile)
  embed(${PROJECT_SOURCE_DIR}/runtime/${part}.h runtime/${part}.inc)
endforeach()

weft_layer(backend backend weft_transform)
weft_extension(backend backend/stored/quadruples)
add_custom_command(
  OUTPUT ${GENERATED}/backend/analyses.h
  COMMAND weft-flowgen ${CMAKE_CURRENT_SOURCE_DIR}/backend/optimize/analyses.flow ${GENERATED}/backend/analyses.h
  DEPENDS weft-flowgen backend/optimize/analyses.flow)
target_sources(weft_backend PRIVATE ${GENERATED}/backend/analyses.h)

weft_layer(driver driver weft_backend weft_emit)
target_link_libraries(weft_driver PRIVATE nlohmann_json::nlohmann_json)
add_dependencies(weft_driver weft_frontend_c weft_frontend_fortran)

find_library(WEFT_LIBZIP zip REQUIRED)
weft_layer(frontend_java frontend/java weft_pass)
weft_extension(frontend_java frontend/java/java)
target_link_libraries(weft_frontend_java PRIVATE ${WEFT_LIBZIP})

weft_layer(java java weft_frontend_java weft_driver)
embed(${PROJECT_SOURCE_DIR}/runtime/java.h runtime/java.inc)
embed(${CMAKE_CURRENT_SOURCE_DIR}/java/Kernels.java runtime/java_kernels.inc)

embed(${CMAKE_CURRENT_SOURCE_DIR}/commands/region_view.html commands/region_view.inc)
weft_layer(commands commands weft_java weft_calculator)
target_link_libraries(weft_commands PRIVATE nlohmann_json::nlohmann_json CLI11::CLI11 edit)
target_compile_definitions(weft_driver PUBLIC $<BUILD_INTERFACE:WEFT_VERSION="${PROJECT_VERSION}">)
