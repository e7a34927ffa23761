// The user's source, with what the analyses know in a comment above each statement.
#pragma once

#include "emit/views/views.h"

namespace weft {

enum class Commentary : std::uint8_t { Preconditions, Effects, Regions };

/// `functions` are those of `unit` to comment on.
std::string commented(const Unit* unit, const Functions& functions, Commentary commentary);

}  // namespace weft
