# What the released programs need of onnx, Protobuf and Abseil, as one static library.
#   SOURCES   what tools/environments/sources.sh unpacks
#   PREFIX    the environment of tools/environments/package.yml
cmake_minimum_required(VERSION 3.25)
project(dependencies LANGUAGES C CXX)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

set(onnx ${SOURCES}/onnx)
set(abseil ${SOURCES}/grpc/third_party/abseil-cpp)
set(protobuf ${SOURCES}/grpc/third_party/protobuf)

# These ask for Protobuf's lite runtime, which has no descriptors to load at start-up.
set(messages onnx/onnx-ml onnx/onnx-operators-ml onnx/onnx-data)
list(TRANSFORM messages APPEND .proto OUTPUT_VARIABLE descriptions)
execute_process(COMMAND ${PREFIX}/bin/protoc --cpp_out=${PROJECT_BINARY_DIR} ${descriptions}
  WORKING_DIRECTORY ${onnx} COMMAND_ERROR_IS_FATAL ANY)

# The schemas of the standard domain. We use neither the checker nor the version converter.
file(GLOB onnx_sources ${onnx}/onnx/defs/*.cc ${onnx}/onnx/defs/*/*.cc)
list(FILTER onnx_sources EXCLUDE REGEX "/defs/(traditionalml/|training/|preview/|printer)")
list(APPEND onnx_sources ${PROJECT_BINARY_DIR}/onnx/onnx-ml.pb.cc
  ${onnx}/onnx/common/assertions.cc ${onnx}/onnx/common/status.cc)

set(protobuf_sources any_lite arena arena_align arenastring extension_set generated_enum_util
  generated_message_tctable_lite generated_message_util implicit_weak_message inlined_string_field
  io/coded_stream io/io_win32 io/zero_copy_stream io/zero_copy_stream_impl io/zero_copy_stream_impl_lite map
  message_lite micro_string parse_context port raw_ptr repeated_field repeated_ptr_field stubs/common
  wire_format_lite)
list(TRANSFORM protobuf_sources REPLACE ".+" "${protobuf}/src/google/protobuf/\\0.cc")

set(abseil_sources "")
foreach(part base container crc debugging hash log numeric profiling strings synchronization time)
  file(GLOB_RECURSE found ${abseil}/absl/${part}/*.cc)
  list(APPEND abseil_sources ${found})
endforeach()
list(FILTER abseil_sources EXCLUDE REGEX "/absl/.*(test|benchmark|fuzz|mock|print_hash_of|flags|_win\\.cc|hashtable\\.cc|profile_builder|poison|vlog_config)")

add_library(dependencies STATIC ${onnx_sources} ${protobuf_sources} ${abseil_sources}
  ${protobuf}/third_party/utf8_range/utf8_range.c)
# Each library is compiled as one file, which takes a third of the time, but for those whose names would clash.
set_target_properties(dependencies PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
foreach(library onnx protobuf abseil)
  list(FILTER ${library}_sources EXCLUDE REGEX
    "/(schema|tensor_proto_util|tensor_util|onnx-ml.pb|io_win32|log_entry|symbolize|utf8_for_code_point|numbers|time_zone_posix|time)\\.cc$")
  set_source_files_properties(${${library}_sources} PROPERTIES UNITY_GROUP ${library})
endforeach()
target_include_directories(dependencies SYSTEM PUBLIC ${PROJECT_BINARY_DIR} ${onnx} ${abseil}
  ${protobuf}/src ${protobuf}/third_party/utf8_range)
target_compile_definitions(dependencies PUBLIC NDEBUG ONNX_NAMESPACE=onnx ONNX_ML=1 ONNX_USE_LITE_PROTO
  __ONNX_NO_DOC_STRINGS __ONNX_DISABLE_STATIC_REGISTRATION)
target_compile_options(dependencies PRIVATE -Os -w -ffp-contract=off)

# Compiles an edited copy in place of `source`.
function(edit source pattern replacement)
  file(READ ${source} text)
  string(REGEX REPLACE "${pattern}" "${replacement}" text "${text}")
  cmake_path(GET source FILENAME name)
  file(CONFIGURE OUTPUT ${name} CONTENT "${text}" @ONLY)
  set_source_files_properties(${source} PROPERTIES HEADER_FILE_ONLY ON)
  target_sources(dependencies PRIVATE ${PROJECT_BINARY_DIR}/${name})
  cmake_path(GET source PARENT_PATH folder)
  set_source_files_properties(${PROJECT_BINARY_DIR}/${name} PROPERTIES INCLUDE_DIRECTORIES ${folder})
endfunction()

if(APPLE)
  # Only Apple's SDK has CoreFoundation, and we never ask for the time zone.
  edit(${abseil}/absl/time/internal/cctz/src/time_zone_lookup.cc "defined\\(__APPLE__\\)" 0)
elseif(WIN32)
  target_sources(dependencies PRIVATE ${abseil}/absl/time/internal/cctz/src/time_zone_name_win.cc)
  # onnx asks for this spelling, and MinGW's file is in lower case.
  file(WRITE ${PROJECT_BINARY_DIR}/Windows.h "#include <windows.h>\n")
  target_link_libraries(dependencies PUBLIC dbghelp bcrypt)

  # This linker wants a definition even of what only dead code calls. For the inliner, that would be the rest of onnx.
  edit(${onnx}/onnx/defs/function.cc "FunctionBuilder& FunctionBuilder::AddInlinedCall.*(} // namespace)" "\\1")
  target_sources(dependencies PRIVATE ${abseil}/absl/status/status.cc
    ${abseil}/absl/status/status_payload_printer.cc ${abseil}/absl/status/internal/status_internal.cc)
endif()
export(TARGETS dependencies FILE dependencies.cmake)
