# The component "program" is all that an archive or a wheel holds; "library" is for C++ callers.
include(CMakePackageConfigHelpers)

install(TARGETS onnx-resize-fix DESTINATION bin COMPONENT program)
install(FILES LICENSE DESTINATION share/licenses/onnx-resize-fix COMPONENT program)
# The program writes these from the options that it has.
set(shared_files
  "--man" man/man1/onnx-resize-fix.1
  "--completions=bash" bash-completion/completions/onnx-resize-fix
  "--completions=zsh" zsh/site-functions/_onnx-resize-fix
  "--completions=fish" fish/vendor_completions.d/onnx-resize-fix.fish)
while(shared_files)
  list(POP_FRONT shared_files option path)
  cmake_path(GET path PARENT_PATH folder)
  set(written ${PROJECT_BINARY_DIR}/share/${path})
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/${folder})
  install(CODE "execute_process(COMMAND [[$<TARGET_FILE:onnx-resize-fix>]] ${option}
    OUTPUT_FILE [[${written}]] COMMAND_ERROR_IS_FATAL ANY)" COMPONENT program)
  install(FILES ${written} DESTINATION share/${folder} COMPONENT program)
endwhile()
if(RESIZE_FIX_BUNDLE_FROM)
  set_target_properties(onnx-resize-fix PROPERTIES INSTALL_RPATH $ORIGIN/../lib/onnx-resize-fix)
  install(CODE "
    set(environment [[${RESIZE_FIX_BUNDLE_FROM}]])
    set(built [[$<TARGET_FILE:onnx-resize-fix>]])
    set(CMAKE_OBJDUMP [[${CMAKE_OBJDUMP}]])
    set(CMAKE_STRIP [[${CMAKE_STRIP}]])
    include([[${CMAKE_CURRENT_LIST_DIR}/bundle.cmake]])" COMPONENT program)
else()
  set_target_properties(onnx-resize-fix PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
endif()

set(package_folder lib/cmake/onnx-resize-fix)
install(TARGETS resize_fix EXPORT targets DESTINATION lib COMPONENT library)
install(DIRECTORY lib passes DESTINATION include/onnx-resize-fix COMPONENT library
  FILES_MATCHING PATTERN "*.h")
install(EXPORT targets NAMESPACE onnx-resize-fix:: DESTINATION ${package_folder} COMPONENT library)
write_basic_package_version_file(onnx-resize-fix-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/onnx-resize-fix-config.cmake
  ${PROJECT_BINARY_DIR}/onnx-resize-fix-config-version.cmake
  DESTINATION ${package_folder} COMPONENT library)
