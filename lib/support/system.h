#pragma once

namespace resize_fix::platform {

#ifdef _WIN32
constexpr bool kIsWindows = true;
#else
constexpr bool kIsWindows = false;
#endif

}  // namespace resize_fix::platform
