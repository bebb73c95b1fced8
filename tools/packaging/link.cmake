# How each released program is linked. Subgraphs nest, so each gets the 8 MiB of stack that Linux gives.
set(stack 8388608)
if(EMSCRIPTEN)
  # tools/web/worker.js makes an instance for each run, and gives it the user's files.
  set_target_properties(onnx-resize-fix PROPERTIES OUTPUT_NAME program)
  target_link_options(onnx-resize-fix PRIVATE -Os -sSTACK_SIZE=${stack} -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=2GB
    -sMODULARIZE -sEXPORT_ES6 -sENVIRONMENT=worker -sDYNAMIC_EXECUTION=0 -sINVOKE_RUN=0
    -sEXPORTED_RUNTIME_METHODS=callMain,FS,WORKERFS -lworkerfs.js)
elseif(WIN32)
  target_link_options(onnx-resize-fix PRIVATE -Wl,--gc-sections -Wl,--stack,${stack}
    ${CMAKE_CURRENT_LIST_DIR}/windows.manifest)
elseif(APPLE)
  # Here -s leaves the names of local symbols, which would be 3.7 MB.
  target_link_options(onnx-resize-fix PRIVATE -Wl,-dead_strip -Wl,-x)
else()
  target_link_options(onnx-resize-fix PRIVATE -Wl,--gc-sections)
endif()
