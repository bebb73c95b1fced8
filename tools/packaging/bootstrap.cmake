# For pip: installs the pinned compiler and libraries as tools/dev does, and builds with them.
execute_process(
  COMMAND ${CMAKE_COMMAND} -E env "RESIZE_FIX_PYTHON=${Python_EXECUTABLE}"
    bash ${CMAKE_CURRENT_LIST_DIR}/../dev environment
  OUTPUT_VARIABLE toolchain OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
cmake_path(GET toolchain PARENT_PATH cache)

# The flags of an active conda environment belong to another compiler.
foreach(variable CXXFLAGS CPPFLAGS LDFLAGS)
  unset(ENV{${variable}})
endforeach()
set(CMAKE_CXX_COMPILER ${toolchain}/bin/x86_64-conda-linux-gnu-g++)
set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_DIR=${cache}/ccache
  CCACHE_BASEDIR=${CMAKE_SOURCE_DIR} CCACHE_NOHASHDIR=1 ${toolchain}/bin/ccache)
# As tools/dev has it, so that the two share compiled files.
set(CMAKE_COMPILE_WARNING_AS_ERROR ON)
set(CMAKE_PREFIX_PATH ${toolchain})
set(CMAKE_BUILD_RPATH ${toolchain}/lib)
set(RESIZE_FIX_BUNDLE_FROM ${toolchain} CACHE PATH "" FORCE)
