// Symbols, and which of them are written out.
#include "backend/lower/module.h"

#include <fmt/core.h>

#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "support/text.h"

namespace weft {

void refuseConstruct(const Node* where, std::string_view what) {
  throw InputError(positionOf(where), fmt::format("Weft's own back end cannot compile {}", what));
}

std::optional<std::string> attributeOf(const Symbol* symbol, std::string_view name) {
  const std::string& text = symbol->attributes();
  if (text.empty() || !identifiersIn(text).contains(std::string(name))) return std::nullopt;
  const std::size_t start = text.find(fmt::format("{}(", name));
  const std::size_t begin = start + name.size() + 1;
  return start == std::string::npos
             ? ""
             : replaceAll(text.substr(begin, text.find(')', begin) - begin), "\"", "");
}

Module::Module(const Unit* unit, const quads::Target& target, const NativeOptions& options)
    : unit(unit), target(target), options(options) {
  if (!unit->omission().empty())
    throw InputError({unit->path()}, "Weft's own back end cannot compile " + unit->omission());
  std::set<std::string> aliased;
  for (const Symbol* symbol : unit->symbols()) {
    aliased.insert(attributeOf(symbol, "alias").value_or(""));
    for (const FunctionRef* use : collect<FunctionRef>(symbol)) {
      int& count = calls_[use->function()];
      count = count >= 0 && is<Call>(use->parent()) && as<Call>(use->parent())->callee() == use
                  ? count + 1
                  : -1;
    }
  }
  for (const Symbol* symbol : unit->symbols()) {
    const bool isOnlyInline = is<Function>(symbol) && as<Function>(symbol)->isInline();
    const bool isKept =
        aliased.contains(symbol->name()) ||
        std::ranges::any_of(
            std::array{"used", "constructor", "destructor", "alias"},
            [&](const char* name) { return attributeOf(symbol, name).has_value(); });
    if (isKept ||
        (symbol->home() == unit && symbol->linkage() == Linkage::External && !isOnlyInline))
      use(symbol);
  }
}

std::string Module::labelPrefixOf(int number) { return fmt::format(".L{}_", number); }

quads::Symbol Module::use(const Symbol* symbol) {
  const auto [entry, isNew] = symbols_.try_emplace(symbol);
  if (!isNew) return entry->second;
  const auto* function = as<Function>(symbol);
  const auto* variable = as<Variable>(symbol);
  const bool isPrivate = symbol->linkage() != Linkage::External && !findNote(symbol, "runtime");
  const auto alias = attributeOf(symbol, "alias");
  const bool isDefined = !alias && (function ? function->body() && function->home() == unit &&
                                                   (isPrivate || !function->isInline())
                                             : isPrivate || symbol->home() == unit);
  for (const char* name : {"ifunc", "weakref", "naked", "ms_struct"}) {
    if (attributeOf(symbol, name)) refuseConstruct(symbol, fmt::format("the attribute '{}'", name));
  }
  std::string name = linkNameOf(symbol);
  if (name.starts_with("__builtin_")) name.erase(0, 10);
  if (symbol->linkage() == Linkage::None)
    name += fmt::format(".{}", origins_.size()), locals_.push_back(symbol);
  origins_[name] = symbol;
  const bool isWeak = attributeOf(symbol, "weak").has_value();
  const bool isHidden = attributeOf(symbol, "visibility").value_or("default") != "default";
  entry->second = {
      name,
      (isDefined || alias) && (isPrivate || isHidden ||
                               (!options.isShared && !isWeak && !attributeOf(symbol, "common"))),
      variable && variable->isThreadLocal(), isPrivate && (isDefined || alias)};
  if (alias)
    trailer_ += fmt::format("{}\t{} = {}\n", isPrivate ? "" : fmt::format("\t.globl {}\n", name),
                            name, *alias);
  if (isWeak && !isDefined) trailer_ += fmt::format("\t.weak {}\n", name);
  if (isDefined) function ? pending_.push_back(symbol) : variables_.push_back(variable);
  for (const auto& [attribute, section] :
       {std::pair("constructor", "init"), std::pair("destructor", "fini")}) {
    const auto priority = isDefined ? attributeOf(symbol, attribute) : std::nullopt;
    if (!priority) continue;
    trailer_ += fmt::format(
        "\t.section .{}_array{},\"aw\"\n\t.balign {}\n\t.{}byte {}\n", section,
        priority->empty() || *priority == "65535" ? "" : fmt::format(".{:0>5}", *priority),
        target.wordBytes(), target.wordBytes(), name);
  }
  return entry->second;
}

quads::Symbol Module::useLongHelper(const std::string& operation, const Node* user) {
  if (target.longHelper(operation).empty()) refuseConstruct(user, "'long double' for this target");
  helpers_.insert(operation);
  return {"weft.long." + operation, true};
}

quads::Symbol Module::useObject(const Expr* value, bool isWritable) {
  bool hasAddresses = false;
  const std::string image =
      fmt::format("\t.balign {}\n@:\n{}",
                  std::max<std::int64_t>(alignmentOf(value->type()),
                                         is<StringConstant>(value) ? 1 : target.wordBytes()),
                  imageOf(value->type(), value, hasAddresses));
  const std::string key = fmt::format("{}\n{}",
                                      isWritable     ? fmt::format("\t.data # {}", objects_.size())
                                      : hasAddresses ? "\t.section .data.rel.ro,\"aw\""
                                                     : "\t.section .rodata",
                                      image);
  const std::string& name =
      objects_.try_emplace(key, fmt::format(".LC{}", objects_.size())).first->second;
  origins_[name] = value;
  return {name, true, false, true};
}

const Node* Module::originOf(const std::string& name) const {
  return origins_.contains(name) ? origins_.at(name) : nullptr;
}

void Module::addNextVariable() {
  const Variable* next = variables_.front();
  variables_.pop_front();
  const std::string data = dataFor(next);
  trailer_ += data;
}

void Module::forgetLocals() {
  while (!variables_.empty()) addNextVariable();
  for (const Symbol* local : std::exchange(locals_, {})) symbols_.erase(local);
}

const Function* Module::nextFunction() {
  // A variable's value can name more functions.
  while (pending_.empty() && !variables_.empty()) addNextVariable();
  if (pending_.empty()) return nullptr;
  const Symbol* next = pending_.front();
  pending_.pop_front();
  return cast<Function>(next);
}

int Module::callsOf(const Function* function) const {
  return calls_.contains(function) ? std::max(calls_.at(function), 0) : 0;
}

std::string Module::headerOf(const Symbol* symbol) {
  const quads::Symbol own = use(symbol);
  std::string text;
  if (const auto section = attributeOf(symbol, "section"))
    text += fmt::format("\t.section {},\"{}\",@progbits\n", *section,
                        is<Function>(symbol) ? "ax" : "aw");
  if (!own.isPrivate)
    text += fmt::format("\t.{} {}\n", attributeOf(symbol, "weak") ? "weak" : "globl", own.name);
  if (const auto visibility = attributeOf(symbol, "visibility");
      visibility && *visibility != "default")
    text += fmt::format("\t.{} {}\n", *visibility, own.name);
  if (const auto alignment = attributeOf(symbol, "aligned"))
    text += fmt::format("\t.balign {}\n", *alignment);
  return text +
         fmt::format("\t.type {}, @{}\n", own.name, is<Function>(symbol) ? "function" : "object");
}

std::string Module::dataFor(const Variable* variable) {
  const Type* type = variable->type();
  const std::string name = use(variable).name;
  if (attributeOf(variable, "common") && !variable->initializer())
    return fmt::format("\t.comm {},{},{}\n", name, std::max<std::int64_t>(bytesOf(type), 1),
                       alignmentOf(variable));
  bool hasAddresses = false;
  const std::string image = imageOf(type, variable->initializer(), hasAddresses);
  const bool isZero = image.starts_with("\t.skip") && std::ranges::count(image, '\n') == 1;
  while (is<ArrayType>(type)) type = elementOf(type);
  const char* section =
      variable->isThreadLocal() ? (isZero ? ".tbss,\"awT\",@nobits" : ".tdata,\"awT\",@progbits")
      : type->isConst() && !type->isVolatile() ? (hasAddresses ? ".data.rel.ro,\"aw\"" : ".rodata")
      : isZero                                 ? ".bss"
                                               : ".data";
  return fmt::format("\t.section {0}\n{1}\t.balign {2}\n{3}:\n{4}\t.size {3}, .-{3}\n", section,
                     headerOf(variable), alignmentOf(variable), name, image);
}

std::string Module::finish() {
  for (const auto& [image, name] : objects_) {
    const std::size_t label = image.find("@:");
    trailer_ += image.substr(0, label) + name + image.substr(label + 1);
  }
  for (const std::string& operation : helpers_)
    trailer_ += fmt::format("\t.text\n\t.balign 16\nweft.long.{}:\n\t{}\n", operation,
                            replaceAll(target.longHelper(operation), "; ", "\n\t"));
  return trailer_ + "\t.section .note.GNU-stack,\"\",@progbits\n";
}

}  // namespace weft
