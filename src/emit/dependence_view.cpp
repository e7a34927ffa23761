#include "emit/dependence_view.h"
namespace weft { std::string viewDependences(const FileSet*) { return ""; } }
