#pragma once

#include "json.hpp"

// Returns one of turn["legal_moves"]. The keys are the fields of Turn and Catalogue in proto/.
// A general game has an empty catalogue.
std::int64_t choose(const Json& turn, const Json& catalogue);
