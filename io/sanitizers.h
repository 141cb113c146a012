#pragma once

// GCC and Clang each have their own way to say that AddressSanitizer is on.
#ifdef __SANITIZE_ADDRESS__
#define VBAKE_SANITIZED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define VBAKE_SANITIZED
#endif
#endif
