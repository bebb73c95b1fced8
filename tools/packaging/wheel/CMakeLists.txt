# What pip builds: a wheel of the program in STAGED, or else of the one for this machine.
cmake_minimum_required(VERSION 3.25)
project(wheel LANGUAGES NONE)

if(NOT STAGED)
  execute_process(
    COMMAND ${CMAKE_COMMAND} -E env "RESIZE_FIX_PYTHON=${Python_EXECUTABLE}" bash ${PROJECT_SOURCE_DIR}/../package.sh stage
    OUTPUT_VARIABLE STAGED OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endif()

# The command is the program itself: a launcher in Python would take longer to start than a run does.
install(DIRECTORY ${STAGED}/bin/ DESTINATION ${SKBUILD_SCRIPTS_DIR} USE_SOURCE_PERMISSIONS)
install(DIRECTORY ${STAGED}/share/licenses/onnx-resize-fix/ DESTINATION ${SKBUILD_METADATA_DIR}/licenses)
install(DIRECTORY ${STAGED}/share/onnx-resize-fix/models DESTINATION onnx_resize_fix)
install(DIRECTORY ${STAGED}/share DESTINATION ${SKBUILD_DATA_DIR}
  PATTERN licenses EXCLUDE REGEX "share/onnx-resize-fix$" EXCLUDE)
