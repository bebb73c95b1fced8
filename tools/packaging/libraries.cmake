# Finds the libraries: prebuilt shared ones, or static ones for a released program.
if(RESIZE_FIX_STATIC_DEPENDENCIES)
  include(${RESIZE_FIX_STATIC_DEPENDENCIES}/dependencies.cmake)
  set(onnx_headers ${RESIZE_FIX_SOURCES}/onnx)
  # The rest are only headers. Their environment also holds those of this machine's own system.
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include)
  foreach(library CLI fmt nlohmann onnxruntime spdlog toml++)
    file(CREATE_LINK ${RESIZE_FIX_HEADERS_FROM}/include/${library} ${PROJECT_BINARY_DIR}/include/${library} SYMBOLIC)
  endforeach()
  target_include_directories(dependencies INTERFACE ${PROJECT_BINARY_DIR}/include)
  target_compile_definitions(dependencies INTERFACE FMT_HEADER_ONLY)
  set(onnxruntime_headers ${PROJECT_BINARY_DIR}/include/onnxruntime/core/session)
  set(public_libraries dependencies)
  return()
endif()

find_package(Protobuf CONFIG REQUIRED)
find_package(ONNX CONFIG REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(tomlplusplus CONFIG REQUIRED)
find_path(onnx_headers onnx/defs/operator_sets.h REQUIRED)
# Only the header: --verify loads the library at run time.
find_path(onnxruntime_headers onnxruntime_c_api.h PATH_SUFFIXES onnxruntime onnxruntime/core/session REQUIRED)

# Its headers alone: some packages' target would add a shared library to load at start-up.
add_library(toml_headers INTERFACE IMPORTED)
target_include_directories(toml_headers INTERFACE
  $<TARGET_PROPERTY:tomlplusplus::tomlplusplus,INTERFACE_INCLUDE_DIRECTORIES>)

set(public_libraries ONNX::onnx ONNX::onnx_proto protobuf::libprotobuf fmt::fmt)
set(private_libraries $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> Threads::Threads)
set(program_libraries CLI11::CLI11 spdlog::spdlog toml_headers)
