cmake_minimum_required(VERSION 3.25)
option(RESIZE_FIX_BOOTSTRAP "Install the pinned compiler and libraries, and build with those" OFF)
if(RESIZE_FIX_BOOTSTRAP)
  include(tools/packaging/bootstrap.cmake)
endif()
project(onnx-resize-fix VERSION 0.1.0 LANGUAGES CXX)

option(RESIZE_FIX_TESTS "Build the C++ tests, which need GoogleTest and ONNX Runtime" OFF)
option(RESIZE_FIX_SANITIZE "Build with ASan and UBSan, and the fuzzer; needs clang" OFF)

set(RESIZE_FIX_BUNDLE_FROM "" CACHE PATH "The conda environment whose libraries are installed with the program")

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

find_package(Protobuf CONFIG REQUIRED)
find_package(ONNX CONFIG REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(tomlplusplus CONFIG REQUIRED)
# Only the header: --verify loads the library at run time.
find_path(onnxruntime_headers onnxruntime_c_api.h PATH_SUFFIXES onnxruntime onnxruntime/core/session REQUIRED)

# We predict how runtimes round float32, so no multiply and add may be fused.
add_compile_options(-Wall -Wextra -Wconversion -ffp-contract=off)
# GCC raises this one for every std::optional of a vector that it inlines.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
if(RESIZE_FIX_SANITIZE)
  # NDEBUG, because Protobuf's and Abseil's headers must match their release builds.
  add_compile_options(-O1 -gline-tables-only -DNDEBUG -D_GLIBCXX_ASSERTIONS
    -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS lib/*.cpp passes/*.cpp)
add_library(resize_fix STATIC ${library_sources})
target_compile_features(resize_fix PUBLIC cxx_std_20)
target_include_directories(resize_fix PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}> $<INSTALL_INTERFACE:include/onnx-resize-fix>)
target_link_libraries(resize_fix PUBLIC ONNX::onnx ONNX::onnx_proto protobuf::libprotobuf fmt::fmt
  PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> Threads::Threads ${CMAKE_DL_LIBS})
set_source_files_properties(lib/report/format.cpp PROPERTIES COMPILE_DEFINITIONS RESIZE_FIX_VERSION="${PROJECT_VERSION}")
set_source_files_properties(lib/verify/runtime_api.cpp PROPERTIES COMPILE_OPTIONS "-isystem;${onnxruntime_headers}")

file(GLOB tool_sources CONFIGURE_DEPENDS tools/onnx-resize-fix/*.cpp)
add_executable(onnx-resize-fix ${tool_sources})

target_link_libraries(onnx-resize-fix PRIVATE resize_fix CLI11::CLI11 spdlog::spdlog)
# Its headers alone: some packages' target would add a shared library to load at start-up.
target_include_directories(onnx-resize-fix SYSTEM PRIVATE
  $<TARGET_PROPERTY:tomlplusplus::tomlplusplus,INTERFACE_INCLUDE_DIRECTORIES>)

include(tools/packaging/install.cmake)

if(RESIZE_FIX_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
