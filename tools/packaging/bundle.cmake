# Runs at install time. Copies the libraries that the program takes from a conda environment, and
# their licences, so that it needs only glibc and can be moved.
cmake_policy(VERSION 3.25...4.4)
set(prefix $ENV{DESTDIR}${CMAKE_INSTALL_PREFIX})
set(private lib/onnx-resize-fix)

file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${built} RESOLVED_DEPENDENCIES_VAR libraries
  DIRECTORIES ${environment}/lib
  PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread)\\.so")
file(MAKE_DIRECTORY ${prefix}/${private})
set(files "")
foreach(library ${libraries})
  # Under the name that is asked for, since a wheel cannot hold links.
  cmake_path(GET library FILENAME name)
  set(copy ${prefix}/${private}/${name})
  execute_process(COMMAND ${CMAKE_STRIP} --strip-unneeded ${library} -o ${copy} COMMAND_ERROR_IS_FATAL ANY)
  list(APPEND CMAKE_INSTALL_MANIFEST_FILES ${CMAKE_INSTALL_PREFIX}/${private}/${name})
  list(APPEND files lib/${name})
endforeach()

include(${CMAKE_CURRENT_LIST_DIR}/licences.cmake)
