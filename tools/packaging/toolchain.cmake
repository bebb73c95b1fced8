# The compiler for the platform in RESIZE_FIX_PLATFORM. tools/packaging/package.sh sets the other variables.
set(platform $ENV{RESIZE_FIX_PLATFORM})
# Each function in a section of its own, so that the linker drops those that nothing calls.
set(flags "-g0 -ffunction-sections -fdata-sections -fvisibility=hidden")

if(platform STREQUAL "web")
  # With 64-bit lengths, as everywhere else. The linker lowers them to what every browser runs.
  set(CMAKE_C_FLAGS "${flags} -sMEMORY64=2 -fwasm-exceptions" CACHE STRING "")
  set(CMAKE_CXX_FLAGS ${CMAKE_C_FLAGS} CACHE STRING "")
  include($ENV{EMSCRIPTEN}/cmake/Modules/Platform/Emscripten.cmake)
  return()
endif()

set(linux-x86_64 Linux x86_64-linux-gnu.2.28)
set(linux-aarch64 Linux aarch64-linux-gnu.2.28)
set(windows-x86_64 Windows x86_64-windows-gnu)
set(macos-arm64 Darwin aarch64-macos.13.0)
list(GET ${platform} 0 CMAKE_SYSTEM_NAME)
list(GET ${platform} 1 triple)

set(CMAKE_C_COMPILER $ENV{ZIG} cc -target ${triple})
set(CMAKE_CXX_COMPILER $ENV{ZIG} c++ -target ${triple})
# Zig compiles its standard library anew for each choice of these two, also for CMake's own trials.
set(CMAKE_C_FLAGS_INIT "${flags} -O2 -s")
set(CMAKE_CXX_FLAGS_INIT ${CMAKE_C_FLAGS_INIT})
set(CMAKE_AR $ENV{ZIG} CACHE FILEPATH "")
foreach(language C CXX)
  set(CMAKE_${language}_CREATE_STATIC_LIBRARY "<CMAKE_AR> ar rcs <TARGET> <OBJECTS>")
endforeach()
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
# Zig's linker writes no list of its inputs, and nothing here is a shared library.
set(CMAKE_LINK_DEPENDS_USE_LINKER OFF)
set(CMAKE_INSTALL_NAME_TOOL true CACHE FILEPATH "")
