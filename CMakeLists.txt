cmake_minimum_required(VERSION 3.25)

project(onnx-resize-fix VERSION 0.2.0 LANGUAGES CXX)

option(RESIZE_FIX_TESTS "Build the C++ tests, which need GoogleTest and ONNX Runtime" OFF)
option(RESIZE_FIX_SANITIZE "Build with ASan and UBSan; needs clang" OFF)
option(RESIZE_FIX_FUZZ "With RESIZE_FIX_SANITIZE, also build the fuzzer and measure coverage for it" OFF)

option(RESIZE_FIX_UNITY "Compile the files of each folder as one, which is several times as fast" ON)
option(RESIZE_FIX_QUICK "Build for a short edit cycle: no optimizer, and each pass compiled alone" OFF)
set(RESIZE_FIX_BUNDLE_FROM "" CACHE PATH "The conda environment whose libraries are installed with the program")
set(RESIZE_FIX_STATIC_DEPENDENCIES "" CACHE PATH "For a released program: where tools/packaging/dependencies is built")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(NOT CMAKE_BUILD_TYPE AND NOT RESIZE_FIX_SANITIZE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
if(EMSCRIPTEN)
  set(CMAKE_CXX_FLAGS_RELEASE "-Os -DNDEBUG")
elseif(RESIZE_FIX_QUICK)
  set(CMAKE_CXX_FLAGS_RELEASE "-O0 -DNDEBUG")
endif()

include(tools/packaging/libraries.cmake)

# We predict how runtimes round float32, so no multiply and add may be fused.
add_compile_options(-Wall -Wextra -Wconversion -ffp-contract=off)
# On Arm it would be unsigned.
add_compile_options(-fsigned-char)
# GCC raises this one for every std::optional of a vector that it inlines.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
if(RESIZE_FIX_SANITIZE)
  # NDEBUG, because Protobuf's and Abseil's headers must match their release builds.
  add_compile_options(-O1 -gline-tables-only -DNDEBUG -D_GLIBCXX_ASSERTIONS
    -fsanitize=address,undefined -fno-sanitize-recover=all $<$<BOOL:${RESIZE_FIX_FUZZ}>:-fsanitize=fuzzer-no-link>)
  add_link_options(-fsanitize=address,undefined)
endif()

# So the files of one folder must not give the same name to two helpers.
function(unite_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${RESIZE_FIX_UNITY} UNITY_BUILD_MODE GROUP)
  foreach(source ${ARGN})
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# For lib/analysis/schemas.cpp: each operator of the standard domain, with each opset that revises it.
file(STRINGS ${onnx_headers}/onnx/defs/operator_sets.h schemas REGEX "GetOpSchema<")
string(REGEX MATCHALL "Onnx, [0-9]+, [A-Za-z0-9]+" schemas "${schemas}")
list(TRANSFORM schemas REPLACE "Onnx, ([0-9]+), (.+)" "SCHEMA(\\2, \\1)")
list(SORT schemas COMPARE NATURAL)
list(JOIN schemas "\n" schemas)
file(CONFIGURE OUTPUT generated/schema_list.inc CONTENT "${schemas}\n")

# Writes the name and the text of each file that matches, as the entries of a C++ map.
function(embed pattern output)
  file(GLOB paths CONFIGURE_DEPENDS ${pattern})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${paths})
  set(entries "")
  foreach(path ${paths})
    cmake_path(GET path STEM name)
    file(READ ${path} text)
    string(LENGTH "${text}" length)
    string(APPEND entries "{\"${name}\", {R\"embedded(${text})embedded\", ${length}}},\n")
  endforeach()
  file(CONFIGURE OUTPUT generated/${output} CONTENT "@entries@" @ONLY)
endfunction()
# The Python runners and the profiles ship inside the program.
embed(lib/execute/runners/*.py script_list.inc)
embed(profiles/*.json profile_list.inc)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS lib/*.cpp passes/*.cpp)
list(FILTER library_sources EXCLUDE REGEX "/lib/os/(posix|linux|macos|web|windows)\\.cpp$")
if(WIN32)
  set(system_sources lib/os/windows.cpp)
elseif(APPLE)
  set(system_sources lib/os/posix.cpp lib/os/macos.cpp)
elseif(EMSCRIPTEN)
  set(system_sources lib/os/posix.cpp lib/os/web.cpp)
else()
  set(system_sources lib/os/posix.cpp lib/os/linux.cpp)
endif()
add_library(resize_fix STATIC ${library_sources} ${system_sources})
unite_by_folder(resize_fix ${library_sources})
if(RESIZE_FIX_QUICK)
  file(GLOB_RECURSE pass_sources passes/*.cpp)
  set_source_files_properties(${pass_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  # Parsing these headers takes most of the time that one pass needs to compile.
  target_precompile_headers(resize_fix PRIVATE <algorithm> <cmath> <filesystem> <functional> <map> <optional>
    <ranges> <set> <fmt/format.h> <fmt/ranges.h> <onnx/onnx_pb.h>)
endif()
target_compile_features(resize_fix PUBLIC cxx_std_20)
target_include_directories(resize_fix PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}> $<INSTALL_INTERFACE:include/onnx-resize-fix>)
target_include_directories(resize_fix SYSTEM PRIVATE ${onnxruntime_headers} ${PROJECT_BINARY_DIR}/generated)
target_compile_definitions(resize_fix PRIVATE RESIZE_FIX_VERSION="${PROJECT_VERSION}")
target_link_libraries(resize_fix PUBLIC ${public_libraries} PRIVATE ${private_libraries} ${CMAKE_DL_LIBS})

file(GLOB tool_sources CONFIGURE_DEPENDS tools/onnx-resize-fix/*.cpp)
add_executable(onnx-resize-fix ${tool_sources})
unite_by_folder(onnx-resize-fix ${tool_sources})
target_link_libraries(onnx-resize-fix PRIVATE resize_fix ${program_libraries})
if(RESIZE_FIX_STATIC_DEPENDENCIES)
  include(tools/packaging/link.cmake)
endif()

include(tools/packaging/install.cmake)

if(RESIZE_FIX_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
