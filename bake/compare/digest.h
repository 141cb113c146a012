// A digest is a bake's summary as a file: a baseline small enough to commit. docs/formats.md is the
// specification.
#pragma once

#include "bake/compare/summary.h"

namespace vbake {

inline constexpr int kDigestFormatVersion = 1;

bool is_digest_file(const Path& path);

// Throws BadInput if `output` is an existing digest file.
void refuse_to_overwrite_digest(const Path& output);

// Both throw BadInput: encoding for a value that is not finite, and decoding for invalid text.
std::string encode_digest(const Baseline& bake);
Summary decode_digest(std::string_view text);

}  // namespace vbake
