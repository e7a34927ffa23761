#pragma once

#include "schema/schema.h"

namespace weft::schema {

std::string generateHeader(const Schema& schema);
std::string generateSource(const Schema& schema, const std::string& header);

}  // namespace weft::schema
