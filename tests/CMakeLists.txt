find_package(GTest REQUIRED)
file(GLOB unit_tests CONFIGURE_DEPENDS unit/*.cpp)
add_executable(weft-unit-tests ${unit_tests})
target_link_libraries(weft-unit-tests weft_calculator weft_emit isl GTest::gtest_main)
add_test(NAME unit COMMAND weft-unit-tests)

add_test(NAME lit COMMAND ${WEFT_LLVM}/bin/lit -sv
                          -Dbuild=${PROJECT_BINARY_DIR} -Dllvm=${WEFT_LLVM} ${CMAKE_CURRENT_SOURCE_DIR}/lit)

set(pages tutorial plugins tools calculator transformations backend profiles cxx java)
list(TRANSFORM pages REPLACE .+ ${PROJECT_SOURCE_DIR}/docs/\\0.md)
add_test(NAME docs COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/tools/run_docs.py ${PROJECT_BINARY_DIR} ${pages})

function(weft_comparison name)
  add_test(NAME ${name} COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/tools/compare.py ${ARGN})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT WEFT_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
endfunction()

file(GLOB hazards CONFIGURE_DEPENDS hazards/*.c)
file(GLOB programs CONFIGURE_DEPENDS ../bench/programs/* ../examples/*.c)
file(GLOB fortran_hazards CONFIGURE_DEPENDS hazards/*.f*)
weft_comparison(hazards ${hazards} --least-modelled 0.9 --least-transformed 0.7)
weft_comparison(fortran-hazards ${fortran_hazards} --least-modelled 0.9 --least-transformed 0.7)
file(GLOB cxx_hazards CONFIGURE_DEPENDS hazards/*.cpp)
weft_comparison(cxx-hazards ${cxx_hazards} --flags=-O2 --least-transformed 0.9)
weft_comparison(programs ${programs} --least-transformed 1)
weft_comparison(random-nests --random 0:150 --gcc-flags=-O0 --least-transformed 0.5)
weft_comparison(random-nests-baseline-isa --random 200:240 --flags=-O2 --least-transformed 0.4)
weft_comparison(random-nests-whole-program --random 300:330 --weft-flags=--weft-backend=c
                --gcc-flags=-O0 --least-transformed 0.4)
weft_comparison(random-fortran --fortran 0:80 --gcc-flags=-O0 --least-transformed 0.5)
weft_comparison(random-passes --random 400:440 --gcc-flags=-O0
  --weft-flags=--weft-passes=fuse,interchange,skew,tile,unroll-and-jam,distribute,reverse)
function(weft_transformation name)
  add_test(NAME ${name} COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/tools/transform.py ${ARGN})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT WEFT_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
endfunction()
weft_transformation(source-passes --scopes 0:12 --each --sequences 4 --least-changed 4)
weft_transformation(source-passes-on-hazards ${hazards} ${fortran_hazards} --fortran 0:6 --sequences 2)
weft_comparison(csmith --csmith 1:20 --flags=-O1 --timeout 1 --weft-flags=--weft-backend=c)

add_test(NAME java-hazards COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/tools/java_hazards.py)
add_test(NAME java-base COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/tools/read_java_base.py --every 25)
set_tests_properties(java-hazards java-base PROPERTIES ENVIRONMENT WEFT_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY})

file(GLOB native_hazards CONFIGURE_DEPENDS hazards/*.c hazards/*.f)
list(FILTER native_hazards EXCLUDE REGEX "-omp.c$|gnu-extensions.c$")
file(GLOB fortran_77_hazards CONFIGURE_DEPENDS hazards/*.f)
list(APPEND native_hazards ${CMAKE_CURRENT_SOURCE_DIR}/hazards/constant-powers.f90
     ${CMAKE_CURRENT_SOURCE_DIR}/hazards/large-local-arrays.f90)
foreach(target x86_64 mipsel alpha)
  set(triple ${target}-linux-gnu)
  set(cross --target ${triple} ${fortran_77_hazards})
  if(target STREQUAL x86_64)
    set(cross ${native_hazards})
  endif()
  weft_comparison(native-${target} ${cross} --csmith 1:12 --random 0:8 --flags=-O2 --gcc-flags=-O0 --timeout 1
                  --weft-flags=--weft-backend=native)
  add_test(NAME signatures-${target} COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/tools/signatures.py 0:45 --target ${triple})
  set_tests_properties(signatures-${target} PROPERTIES ENVIRONMENT WEFT_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
endforeach()

# Without WEFT_FUZZ it is only compiled, so that it keeps up with the code.
add_library(weft_fuzz_entry OBJECT fuzz/fuzzer.cpp ../src/commands/script.cpp)
target_link_libraries(weft_fuzz_entry weft_calculator z)
if(WEFT_FUZZ)
  add_executable(weft-fuzzer)
  target_link_libraries(weft-fuzzer weft_fuzz_entry -fsanitize=fuzzer)
endif()

# Likewise; the lit tests build the examples against an installed copy.
set(repeat_nodes ${CMAKE_CURRENT_BINARY_DIR}/repeat.nodes)
add_custom_command(
  OUTPUT ${repeat_nodes}.h ${repeat_nodes}.cpp
  COMMAND weft-schemagen ${PROJECT_SOURCE_DIR}/examples/repeat/repeat.schema ${repeat_nodes}.h ${repeat_nodes}.cpp
  DEPENDS weft-schemagen ../examples/repeat/repeat.schema)
file(GLOB examples ../examples/*/*.cpp lit/native/Inputs/*.cpp)
add_library(weft_examples OBJECT ${examples} ${repeat_nodes}.cpp)
target_include_directories(weft_examples PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(weft_examples weft_transform)
set_target_properties(weft_examples weft_fuzz_entry weft-unit-tests PROPERTIES UNITY_BUILD OFF)
