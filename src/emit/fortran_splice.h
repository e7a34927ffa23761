#pragma once

#include "emit/splice.h"

namespace weft {

/// Puts each fast version before its original in the unit's text, with a jump past the original.
/// With `keepsLineNumbers`, line markers put the user's text back in its place.
Spliced spliceFortran(const Unit* unit, bool keepsLineNumbers);

/// Tells gfortran that the next line is this one of `file`.
std::string lineMarker(std::int64_t line, const std::string& file);

/// Whether a statement of a fast version can be printed in its Fortran procedure.
bool canSayInFortran(const Stmt* stmt);

/// The procedures of the unit, from the IR, in free form.
std::string printUnitAsFortran(const Unit* unit);

}  // namespace weft
