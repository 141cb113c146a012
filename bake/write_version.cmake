# cmake -DVERSION=... -DCOMPILER=... -DSOURCES=... -DOUTPUT=... -P write_version.cmake
set(METHOD "${COMPILER}")
foreach(source IN LISTS SOURCES)
  file(SHA256 "${source}" hash)
  string(SHA256 METHOD "${METHOD}${hash}")
endforeach()
string(SUBSTRING "${METHOD}" 0 16 METHOD)
configure_file("${CMAKE_CURRENT_LIST_DIR}/version.cpp.in" "${OUTPUT}" @ONLY)
file(TOUCH "${OUTPUT}")
