# `cpack` in the build folder makes a .deb and a .tar.gz that works wherever it is unpacked.
set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_NAME weft)
set(CPACK_PACKAGE_CONTACT "The Weft project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Parallelizing compiler and compiler-research kit")
set(CPACK_PACKAGE_DESCRIPTION "Drop-ins for gcc, g++ and gfortran that run unchanged sequential programs
on threads, tiles and vectors, with the same answers.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "gcc, libc6-dev")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "g++, gfortran")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "graphviz, default-jdk-headless, cmake, qemu-user")

# The system's C++ library may be older than the one that Weft is built with.
foreach(library libstdc++.so.6 libgcc_s.so.1)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${library}
                  OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE)
  file(REAL_PATH ${path} path)
  install(FILES ${path} DESTINATION lib/weft RENAME ${library})
endforeach()
include(CPack)
