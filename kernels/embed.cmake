# Writes OUTPUT, a source in which the assembler includes each of FILES. Their names are relative
# to ROOT, or else have no folder, and NAMESPACE::FUNCTION gives their text by those names.
set(blocks "")
set(lookups "")
set(index 0)
foreach(path ${FILES})
  file(RELATIVE_PATH name ${ROOT} ${path})
  if(name MATCHES "^\\.\\.")
    get_filename_component(name ${path} NAME)
  endif()
  file(SIZE ${path} size)
  file(SHA1 ${path} hash) # so that a compiler cache sees the change
  string(APPEND blocks "// ${hash}
asm(R\"(.pushsection .rodata; .balign 16; vbake_${FUNCTION}_${index}: .incbin \"${path}\"; .popsection; # ${hash})\");
extern \"C\" [[gnu::visibility(\"hidden\")]] const char vbake_${FUNCTION}_${index}[];
")
  string(APPEND lookups "  if (name == \"${name}\") return {vbake_${FUNCTION}_${index}, ${size}};\n")
  math(EXPR index "${index} + 1")
endforeach()
file(WRITE ${OUTPUT} "#include <string_view>
${blocks}
namespace ${NAMESPACE} {
std::string_view ${FUNCTION}(std::string_view name) {
${lookups}  return {};
}
}
")
