# The component "program" is all that an archive or a wheel holds; "library" is for C++ callers.
include(CMakePackageConfigHelpers)

if(EMSCRIPTEN)
  set(licence_folder licenses)
  install(FILES $<TARGET_FILE:onnx-resize-fix> $<TARGET_FILE_DIR:onnx-resize-fix>/program.wasm DESTINATION .
    COMPONENT program)
  install(DIRECTORY tools/web/ DESTINATION . COMPONENT program FILES_MATCHING REGEX "\\.(html|css|js|onnx)$")
else()
  set(licence_folder share/licenses/onnx-resize-fix)
  install(TARGETS onnx-resize-fix DESTINATION bin COMPONENT program)
  install(DIRECTORY models/ docs/tutorial/ DESTINATION share/onnx-resize-fix/models COMPONENT program
    FILES_MATCHING PATTERN "*.onnx")
endif()
install(FILES LICENSE DESTINATION ${licence_folder} COMPONENT program)
install(CODE "set(licence_folder ${licence_folder})" COMPONENT program)

# The program writes these from the options that it has.
if(NOT RESIZE_FIX_MANUAL_WRITER)
  set(RESIZE_FIX_MANUAL_WRITER $<TARGET_FILE:onnx-resize-fix>)
endif()
set(shared_files
  "--man" man/man1/onnx-resize-fix.1
  "--completions=bash" bash-completion/completions/onnx-resize-fix
  "--completions=zsh" zsh/site-functions/_onnx-resize-fix
  "--completions=fish" fish/vendor_completions.d/onnx-resize-fix.fish)
while(shared_files AND NOT EMSCRIPTEN AND NOT WIN32)
  list(POP_FRONT shared_files option path)
  cmake_path(GET path PARENT_PATH folder)
  set(written ${PROJECT_BINARY_DIR}/share/${path})
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/${folder})
  install(CODE "execute_process(COMMAND [[${RESIZE_FIX_MANUAL_WRITER}]] ${option}
    OUTPUT_FILE [[${written}]] COMMAND_ERROR_IS_FATAL ANY)" COMPONENT program)
  install(FILES ${written} DESTINATION share/${folder} COMPONENT program)
endwhile()

if(RESIZE_FIX_STATIC_DEPENDENCIES)
  set(packaged lib/libprotobuf-lite.so lib/libabsl_base.so include/fmt/format.h include/spdlog/spdlog.h)
  set(others onnx ${RESIZE_FIX_SOURCES}/onnx/LICENSE
    utf8_range ${RESIZE_FIX_SOURCES}/grpc/third_party/protobuf/third_party/utf8_range/LICENSE)
  if(EMSCRIPTEN)
    list(APPEND others emscripten $ENV{EMSCRIPTEN}/LICENSE musl $ENV{EMSCRIPTEN}/system/lib/libc/musl/COPYRIGHT)
    foreach(library libcxx libcxxabi libunwind compiler-rt)
      list(APPEND others ${library} $ENV{EMSCRIPTEN}/system/lib/${library}/LICENSE.TXT)
    endforeach()
  else()
    list(APPEND packaged bin/zig)
    foreach(library libcxx libcxxabi libunwind)
      list(APPEND others ${library} ${RESIZE_FIX_HEADERS_FROM}/lib/zig/${library}/LICENSE.TXT)
    endforeach()
  endif()
  if(WIN32)
    list(APPEND others mingw-w64 ${RESIZE_FIX_HEADERS_FROM}/lib/zig/libc/mingw/COPYING)
  endif()
  while(others)
    list(POP_FRONT others name licence)
    install(FILES ${licence} DESTINATION ${licence_folder}/${name} COMPONENT program)
  endwhile()
  install(CODE "
    set(environment [[${RESIZE_FIX_HEADERS_FROM}]])
    set(files ${packaged})
    include([[${CMAKE_CURRENT_LIST_DIR}/licences.cmake]])" COMPONENT program)
  return()
endif()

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
write_basic_package_version_file(onnx-resize-fix-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/onnx-resize-fix-config.cmake
  ${PROJECT_BINARY_DIR}/onnx-resize-fix-config-version.cmake
  DESTINATION ${package_folder} COMPONENT library)
