# Runs at install time. Copies the libraries that the program takes from a conda environment, and
# their licences, so that it needs only glibc and can be moved.
cmake_policy(VERSION 3.25...4.4)
set(prefix $ENV{DESTDIR}${CMAKE_INSTALL_PREFIX})
set(private lib/onnx-resize-fix)

file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${built} RESOLVED_DEPENDENCIES_VAR libraries
  DIRECTORIES ${environment}/lib
  PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread)\\.so")
file(MAKE_DIRECTORY ${prefix}/${private})
# Compiled in from their headers.
set(files include/CLI/CLI.hpp include/nlohmann/json.hpp include/toml++/toml.h lib/libonnxruntime.so)
foreach(library ${libraries})
  # Under the name that is asked for, since a wheel cannot hold links.
  cmake_path(GET library FILENAME name)
  set(copy ${prefix}/${private}/${name})
  execute_process(COMMAND ${CMAKE_STRIP} --strip-unneeded ${library} -o ${copy} COMMAND_ERROR_IS_FATAL ANY)
  list(APPEND CMAKE_INSTALL_MANIFEST_FILES ${CMAKE_INSTALL_PREFIX}/${private}/${name})
  list(APPEND files lib/${name})
endforeach()

file(GLOB records ${environment}/conda-meta/*.json)
foreach(record ${records})
  file(READ ${record} json)
  set(bundled FALSE)
  foreach(path ${files})
    string(FIND "${json}" "\"${path}\"" place)
    if(place GREATER -1)
      set(bundled TRUE)
      list(REMOVE_ITEM files ${path})
    endif()
  endforeach()
  if(NOT bundled)
    continue()
  endif()
  string(JSON name GET "${json}" name)
  string(JSON unpacked GET "${json}" extracted_package_dir)
  # GCC's libraries keep theirs among their files.
  file(GLOB licences ${unpacked}/info/licenses/* ${unpacked}/share/licenses/*/*)
  if(licences AND name MATCHES "^lib(gcc|stdcxx)$")
    # That is only the exception; this is what it is an exception to.
    list(APPEND licences ${CMAKE_CURRENT_LIST_DIR}/libstdc++-GPL-3.0.txt)
  endif()
  if(NOT licences)
    message(FATAL_ERROR "No licence of ${name} is left in ${unpacked}; delete ${environment} and build again")
  endif()
  file(INSTALL ${licences} DESTINATION ${CMAKE_INSTALL_PREFIX}/share/licenses/onnx-resize-fix/${name} MESSAGE_NEVER)
endforeach()
if(files)
  message(FATAL_ERROR "No package in ${environment} owns ${files}, so its licence is unknown")
endif()
