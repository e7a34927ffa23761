// Ties a profile to the functions that it was made from.
#pragma once

#include "analysis/profile/profile.h"
#include "ir/nodes.h"

namespace weft::profile {

/// Marks the functions and calls that the profile has, and gives their loops Trips. Returns
/// warnings for what does not fit.
std::string attach(const Profile& profile, const std::vector<Unit*>& units);

/// Where the host compiles a Fortran procedure's text, these statements get a counter each.
std::vector<Stmt*> countedStatements(const Function* function);

}  // namespace weft::profile
