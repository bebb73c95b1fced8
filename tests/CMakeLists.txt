find_package(GTest CONFIG REQUIRED)
find_library(onnxruntime_library onnxruntime REQUIRED)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(unit-tests ${test_sources} fuzz/exercise.cpp)
unite_by_folder(unit-tests ${test_sources})
target_include_directories(unit-tests SYSTEM PRIVATE ${onnxruntime_headers})
# Test bodies gain nothing from the optimizer, and take twice as long to build with it.
target_compile_options(unit-tests PRIVATE -O0)
target_link_libraries(unit-tests PRIVATE resize_fix GTest::gmock GTest::gtest_main ${onnxruntime_library})
add_test(NAME unit-tests COMMAND unit-tests)

if(RESIZE_FIX_FUZZ)
  add_executable(fuzz-model fuzz/fuzz_model.cpp fuzz/exercise.cpp)
  target_link_libraries(fuzz-model PRIVATE resize_fix)
  target_link_options(fuzz-model PRIVATE -fsanitize=fuzzer)
else()
  add_library(write-faults MODULE support/write_faults.cpp)
  target_link_libraries(write-faults PRIVATE ${CMAKE_DL_LIBS})
  # Only so that clang-tidy finds the file's flags.
  add_library(fuzz-model OBJECT EXCLUDE_FROM_ALL fuzz/fuzz_model.cpp)
  target_link_libraries(fuzz-model PRIVATE resize_fix)
endif()
