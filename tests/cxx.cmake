file(GLOB cxx_hazards CONFIGURE_DEPENDS hazards/*.cpp)
weft_comparison(cxx-hazards ${cxx_hazards} --flags=-O2 --least-transformed 0.9)
