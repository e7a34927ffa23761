find_library(WEFT_LIBZIP zip REQUIRED)

weft_layer(frontend_java frontend/java weft_pass)
weft_extension(frontend_java frontend/java/java)
target_link_libraries(weft_frontend_java PRIVATE ${WEFT_LIBZIP})

weft_layer(java java weft_frontend_java weft_driver)
embed(${PROJECT_SOURCE_DIR}/runtime/java.h runtime/java.inc)
embed(${CMAKE_CURRENT_SOURCE_DIR}/java/Kernels.java runtime/java_kernels.inc)

target_link_libraries(weft_commands PUBLIC weft_java)
