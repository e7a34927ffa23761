find_package(GTest REQUIRED)
file(GLOB unit_tests CONFIGURE_DEPENDS unit/*.cpp)
add_executable(weft-unit-tests ${unit_tests})
target_link_libraries(weft-unit-tests weft_analysis weft_emit isl GTest::gtest_main)
add_test(NAME unit COMMAND weft-unit-tests)

add_test(NAME lit COMMAND python3 ${WEFT_LLVM}/build/utils/lit/lit.py -sv
                          -Dbuild=${PROJECT_BINARY_DIR} -Dllvm=${WEFT_LLVM} ${CMAKE_CURRENT_SOURCE_DIR}/lit)

function(weft_comparison name)
  add_test(NAME ${name} COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/tools/compare.py ${ARGN})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT WEFT_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
endfunction()

file(GLOB hazards CONFIGURE_DEPENDS hazards/*.c)
file(GLOB programs CONFIGURE_DEPENDS ../bench/programs/* ../examples/*)
file(GLOB fortran_hazards CONFIGURE_DEPENDS hazards/*.f*)
weft_comparison(hazards ${hazards} --least-modelled 0.9 --least-transformed 0.7)
weft_comparison(fortran-hazards ${fortran_hazards} --least-modelled 0.9 --least-transformed 0.7)
weft_comparison(programs ${programs} --least-transformed 1)
weft_comparison(random-nests --random 0:150 --gcc-flags=-O0 --least-transformed 0.5)
weft_comparison(random-nests-baseline-isa --random 200:240 --flags=-O2 --least-transformed 0.4)
weft_comparison(random-nests-whole-program --random 300:330 --weft-flags=--weft-backend=c
                --gcc-flags=-O0 --least-transformed 0.4)
weft_comparison(random-fortran --fortran 0:80 --gcc-flags=-O0 --least-transformed 0.5)
weft_comparison(random-passes --random 400:440 --gcc-flags=-O0
  --weft-flags=--weft-passes=fuse,interchange,skew,tile,unroll-and-jam,distribute,reverse)
weft_comparison(csmith --csmith 1:20 --flags=-O1 --timeout 1 --weft-flags=--weft-backend=c)
