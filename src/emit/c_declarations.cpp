// Names, types and declarations.
#include <fmt/core.h>

#include "emit/c_printer.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "support/text.h"

namespace weft {
namespace {

std::string qualifiersOf(const Type* type) {
  return fmt::format("{}{}{}", type->isConst() ? "const " : "",
                     type->isVolatile() ? "volatile " : "", type->isAtomic() ? "_Atomic " : "");
}

std::string suffixOf(const Symbol* symbol) {
  std::string text;
  if (!symbol->assemblerName().empty()) text += " __asm__(" + quote(symbol->assemblerName()) + ")";
  return symbol->attributes().empty() ? text : text + " " + symbol->attributes();
}

/// Whether the parameters are narrower than callers pass them, as old-style definitions allow.
bool narrowsArguments(const Function* function) {
  const std::vector<Type*> passed = function->type()->parameters();
  return !std::ranges::equal(function->parameters(), passed, [](Variable* parameter, Type* type) {
    return bitsOf(parameter->type()) == bitsOf(type);
  });
}

}  // namespace

std::string identifierFor(std::string name) {
  std::ranges::replace_if(
      name, [](char c) { return c > 0 && c != '$' && !isIdentifierCharacter(c); }, '_');
  const bool isKeyword =
      isOneOf(name, {"",        "asm",      "auto",    "break",        "case",         "char",
                     "const",   "continue", "default", "do",           "double",       "else",
                     "enum",    "extern",   "float",   "for",          "goto",         "if",
                     "inline",  "int",      "long",    "register",     "restrict",     "return",
                     "short",   "signed",   "sizeof",  "static",       "struct",       "switch",
                     "typedef", "typeof",   "union",   "unsigned",     "void",         "volatile",
                     "while",   "this",     "alignas", "alignof",      "bool",         "constexpr",
                     "false",   "nullptr",  "true",    "thread_local", "static_assert"});
  return isKeyword ? name + "_" : name;
}

CPrinter::Scope::~Scope() {
  for (; printer_.declared_.size() > outer_; printer_.declared_.pop_back()) {
    printer_.taken_.erase(printer_.declared_.back());
  }
}

std::string CPrinter::freshName(const std::string& wish) {
  const std::string stem = identifierFor(wish);
  std::string name = stem;
  for (int number = 2; !taken_.insert(name).second; ++number) {
    name = fmt::format("{}_{}", stem, number);
  }
  declared_.push_back(name);
  return name;
}

const std::string& CPrinter::declare(const Node* node, const std::string& wish) {
  const auto* variable = as<Variable>(node);
  // Text that is kept may refer to the user's variables.
  const bool keepsName = setting_ == Setting::InUserText && variable && !variable->isHidden();
  return names_[node] = keepsName ? wish : freshName(wish);
}

std::string CPrinter::nameOf(const Variable* variable) {
  const auto found = names_.find(variable);
  if (found != names_.end()) return found->second;
  if (!variable->isHidden() || variable->linkage() != Linkage::None) return variable->name();
  if (!inSignature_) throw InputError(positionOf(variable), "an array's length has no name here");
  return expression(cast<Declare>(variable->parent())->value());
}

std::string CPrinter::recordName(const Record* record) {
  if (setting_ == Setting::InUserText) {
    if (record->spelling().empty()) throw InputError(positionOf(record), "the type has no name");
    return record->spelling();
  }
  const auto [entry, isNew] = names_.try_emplace(record);
  if (isNew) {
    const std::string stem = recordPrefix_ + (record->name().empty() ? "unnamed" : record->name());
    std::string tag = stem;
    for (int number = 2; !tags_.insert(tag).second; ++number)
      tag = fmt::format("{}_{}", stem, number);
    entry->second = (record->isUnion() ? "union " : "struct ") + tag;
    records_.push_back(record);
  }
  return entry->second;
}

std::string CPrinter::baseType(Type* type) {
  if (setting_ == Setting::InCxx && isBoolean(type)) return "bool";
  if (const auto* integer = as<IntegerType>(type)) return integer->name();
  if (const auto* real = as<FloatType>(type)) return real->name();
  if (const auto* complex = as<ComplexType>(type))
    return "_Complex " + baseType(complex->element());
  if (const auto* record = as<RecordType>(type)) return recordName(record->record());
  if (const auto* opaque = as<OpaqueType>(type)) return opaque->spelling();
  return is<VectorType>(type) ? vectorName(type) : "void";
}

std::string CPrinter::declarator(Type* type, const std::string& name) {
  const std::string bound = name.starts_with('*') ? "(" + name + ")" : name;
  if (const auto* pointer = as<PointerType>(type)) {
    return declarator(pointer->pointee(), "*" + qualifiersOf(type) + name);
  }
  if (const auto* array = as<ArrayType>(type)) {
    const std::string length = array->length() >= 0  ? std::to_string(array->length())
                               : array->extent()     ? nameOf(array->extent())
                               : prototypeDepth_ > 0 ? "*"
                                                     : "";
    return declarator(array->element(), fmt::format("{}[{}]", bound, length));
  }
  if (const auto* function = as<FunctionType>(type)) {
    return declarator(function->result(), fmt::format("{}({})", bound, parameterList(function)));
  }
  return qualifiersOf(type) + baseType(type) + (name.empty() ? "" : " " + name);
}

std::string CPrinter::parameterList(const FunctionType* type) {
  if (!type->hasPrototype()) return "";
  std::vector<std::string> parameters;
  ++prototypeDepth_;
  for (Type* parameter : type->parameters()) parameters.push_back(declarator(parameter, ""));
  --prototypeDepth_;
  if (type->isVariadic()) parameters.emplace_back("...");
  return parameters.empty() ? "void" : join(parameters, ", ");
}

std::string CPrinter::declaration(const Variable* variable, const Expr* value) {
  const bool isGlobal = variable->linkage() != Linkage::None;
  std::string text;
  if (variable->isStatic() && variable->linkage() != Linkage::External) text += "static ";
  if (!variable->isStatic() && !variable->assemblerName().empty()) text += "register ";
  if (variable->isThreadLocal()) text += "__thread ";
  const std::string name = isGlobal ? variable->name() : declare(variable, variable->name());
  const bool isRestrict = variable->isRestrict() && is<PointerType>(variable->type());
  text += declarator(variable->type(), isRestrict ? "__restrict " + name : name);
  text += suffixOf(variable);
  return value ? text + " = " + assigned(value) : text;
}

std::string CPrinter::linkageOf(const Function* function) {
  if (function->linkage() == Linkage::Internal) {
    return function->isInline() ? "static inline " : "static ";
  }
  return function->isInline() ? "extern inline __attribute__((gnu_inline)) " : "";
}

std::string CPrinter::prototype(const Function* function) {
  return linkageOf(function) + declarator(function->type(), function->name()) + suffixOf(function) +
         ";\n";
}

std::string CPrinter::definition(const Function* function) {
  const Scope scope(*this);
  std::vector<std::string> names;
  std::vector<std::string> declarations;
  inSignature_ = true;
  for (const Variable* parameter : function->parameters()) {
    declarations.push_back(declaration(parameter, nullptr));
    names.push_back(nameOf(parameter));
  }
  inSignature_ = false;
  const bool isOldStyle = !function->type()->hasPrototype() || narrowsArguments(function);
  if (function->type()->isVariadic()) declarations.emplace_back("...");
  const std::string list = isOldStyle             ? join(names, ", ")
                           : declarations.empty() ? "void"
                                                  : join(declarations, ", ");
  std::string head =
      linkageOf(function) +
      declarator(function->type()->result(), fmt::format("{}({})", function->name(), list));
  if (isOldStyle && !names.empty()) head += " " + join(declarations, "; ") + ";";

  // Labels have a name space of their own, as wide as the function.
  std::set<std::string> labels;
  for (const Label* label : collect<Label>(function->body())) {
    std::string& name = names_[label] = label->name();
    while (!labels.insert(name).second) name += '_';
  }
  return head + " " + statement(function->body());
}

void CPrinter::defineRecord(const Record* record, std::set<const Record*>& done, std::string& out) {
  if (record->bytes() < 0 || !done.insert(record).second) return;
  std::string fields;
  for (const Field* field : record->fields()) {
    // An array needs its element to be complete, even behind a pointer.
    bool isNeededWhole = true;
    for (const Type* type = field->type(); type != nullptr; type = elementOf(type)) {
      if (is<RecordType>(type) && isNeededWhole)
        defineRecord(as<RecordType>(type)->record(), done, out);
      isNeededWhole = is<ArrayType>(type);
    }
    const std::string width = field->bitWidth() < 0 ? "" : fmt::format(" : {}", field->bitWidth());
    fields += fmt::format(
        "  {}{}{};\n",
        declarator(field->type(), field->name().empty() ? "" : identifierFor(field->name())), width,
        suffixOf(field));
  }
  if (record->packing() > 0) out += fmt::format("#pragma pack(push, {})\n", record->packing());
  out += fmt::format("{} {{\n{}}}{};\n", recordName(record), fields,
                     setting_ == Setting::InCxx ? " __attribute__((may_alias))" : suffixOf(record));
  if (record->packing() > 0) out += "#pragma pack(pop)\n";
  out += fmt::format("{}(sizeof({}) == {}, \"layout\");\n\n",
                     setting_ == Setting::InCxx ? "static_assert" : "_Static_assert",
                     recordName(record), record->bytes());
}

std::string CPrinter::supportingDefinitions() {
  std::set<const Record*> done;
  std::string definitions;
  std::string tags;
  // Defining one record can discover more.
  for (std::size_t next = 0; next < records_.size();) {
    const Record* record = records_[next++];
    tags += recordName(record) + ";\n";
    defineRecord(record, done, definitions);
  }
  return vectorDefinitions_ + tags + definitions;
}

}  // namespace weft
