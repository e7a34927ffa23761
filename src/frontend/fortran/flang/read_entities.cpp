// Variables, procedures and types, with the names that gfortran gives them in object files.
#include <flang/Evaluate/tools.h>
#include <flang/Semantics/tools.h>

#include "frontend/fortran/flang/reader.h"

namespace weft::fortran {
namespace {

using semantics::Attr;
using semantics::Scope;
using semantics::Symbol;

/// Intrinsics of gfortran that Flang takes for the user's own procedures.
bool isHostIntrinsic(const std::string& name) {
  static const std::set<std::string> names = {
      "access", "besj0",  "besj1",  "besjn", "besy0",  "besy1",  "besyn", "cotan",  "ctime",
      "dtime",  "etime",  "fdate",  "fget",  "fgetc",  "flush",  "fnum",  "fput",   "fputc",
      "free",   "fstat",  "ftell",  "iargc", "idate",  "ierrno", "irand", "itime",  "kill",
      "link",   "lnblnk", "long",   "ltime", "mclock", "ran",    "rand",  "rename", "secnds",
      "second", "short",  "signal", "sleep", "srand",  "stat",   "time",  "time8",  "umask"};
  return names.count(name) > 0;
}

std::string qualifiedName(const Symbol& symbol) {
  const Scope& owner = symbol.owner();
  const std::string name = symbol.name().ToString();
  if (owner.IsTopLevel()) return name;
  const std::string outer = owner.symbol() ? qualifiedName(*owner.symbol()) : "main";
  return owner.kind() == Scope::Kind::Module ? "__" + outer + "_MOD_" + name : outer + "." + name;
}

}  // namespace

std::vector<std::string> wordsIn(parser::CharBlock text) {
  std::vector<std::string> words(1);
  char quote = 0;
  for (const char c : text) {
    if (c == quote || (quote == 0 && (c == '"' || c == '\''))) quote = quote == 0 ? c : '\0';
    if (quote == 0 && (std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '$')) {
      words.back() += c;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  return words;
}

Location locate(const parser::AllCookedSources& sources, parser::CharBlock text,
                const FortranSource& source, const parser::SourceFile* copy) {
  while (text.size() > 1 && *text.begin() == ' ') text = {text.begin() + 1, text.end()};
  const auto first = text.empty() ? std::nullopt : sources.GetProvenanceRange({text.begin(), 1});
  const auto position =
      first ? sources.allSources().GetSourcePosition(first->start()) : std::nullopt;
  if (!position) return {source.path};
  const std::string& file = *position->path;
  Location location{file == copy->path() ? source.path : file, position->line, position->column};
  const auto last = sources.GetProvenanceRange({text.end() - 1, 1});
  const auto end = last ? sources.allSources().GetSourcePosition(last->start()) : std::nullopt;
  // Flang's own offsets leave out carriage returns.
  if (end && &*position->sourceFile == copy && &*end->sourceFile == copy) {
    location.begin = source.lineStarts.at(position->trueLineNumber - 1) + position->column - 1;
    location.end = source.lineStarts.at(end->trueLineNumber - 1) + end->column;
  }
  return location;
}

Procedure* Reader::declareProcedure(const Scope& scope) {
  Procedure& procedure = program_.procedures.emplace_back();
  procedure.isMain = scope.kind() == Scope::Kind::MainProgram;
  const auto host = procedures_.find(&scope.parent());
  if (host != procedures_.end()) procedure.host = host->second;
  return procedures_[&scope] = &procedure;
}

void Reader::addEntities(const Scope& scope) {
  for (const Symbol& symbol : scope.GetSymbols()) {
    if (symbol.has<semantics::ObjectEntityDetails>()) entity(symbol);
  }
}

void Reader::addNames(const Scope& scope, Procedure& procedure) {
  std::set<std::string> shadowed;
  const std::function<void(const Scope&)> findShadows = [&](const Scope& outer) {
    for (const Scope& inner : outer.children()) {
      if (inner.kind() == Scope::Kind::Subprogram || inner.IsDerivedType()) continue;
      for (const auto& [name, symbol] : inner) {
        if (!symbol->has<semantics::HostAssocDetails>()) shadowed.insert(name.ToString());
      }
      findShadows(inner);
    }
  };
  findShadows(scope);
  for (const Scope* level = &scope; !level->IsTopLevel(); level = &level->parent()) {
    for (const auto& [name, symbol] : *level) {
      const Symbol& ultimate = symbol->GetUltimate();
      const Symbol* visible = scope.FindSymbol(name);
      if (ultimate.has<semantics::ObjectEntityDetails>() && !semantics::IsNamedConstant(ultimate) &&
          visible && &visible->GetUltimate() == &ultimate && shadowed.count(name.ToString()) == 0)
        procedure.names.emplace(entity(ultimate), name.ToString());
    }
  }
}

std::vector<const Entity*> Reader::mentionedIn(parser::CharBlock text) {
  const Scope& scope = context_.FindScope({text.begin(), 1});
  std::vector<const Entity*> found;
  for (const std::string& word : wordsIn(text)) {
    for (std::size_t start = 0; start < (source_.isFixedForm ? word.size() : 1); ++start) {
      const Symbol* symbol = scope.FindSymbol({word.data() + start, word.size() - start});
      if (symbol == nullptr) continue;
      const Symbol& root = semantics::GetAssociationRoot(*symbol);
      if (root.has<semantics::ObjectEntityDetails>()) found.push_back(entity(root));
    }
  }
  return found;
}

TypeSpec Reader::typeOf(const std::optional<evaluate::DynamicType>& type) {
  using Fortran::common::TypeCategory;
  if (!type || type->IsTypelessIntrinsicArgument() || type->IsUnlimitedPolymorphic()) return {};
  switch (type->category()) {
    case TypeCategory::Integer: return {Category::Integer, type->kind()};
    case TypeCategory::Real: return {Category::Real, type->kind()};
    case TypeCategory::Complex: return {Category::Complex, type->kind()};
    case TypeCategory::Logical: return {Category::Logical, type->kind()};
    case TypeCategory::Character: return {Category::Character, type->kind()};
    default:
      return {Category::Derived, type->IsPolymorphic() ? 1 : 0,
              entity(type->GetDerivedTypeSpec().typeSymbol())};
  }
}

const Entity* Reader::entity(const Symbol& given) {
  const Symbol* symbol = &given.GetUltimate();
  // The locals of DO CONCURRENT are variables of their own.
  if (given.test(Symbol::Flag::LocalityLocal) || given.test(Symbol::Flag::LocalityLocalInit))
    return &program_.entities.emplace_back();
  Entity*& known = entities_[symbol];
  if (known != nullptr) return known;
  Entity& made = *(known = &program_.entities.emplace_back());
  made.name = symbol->name().ToString();
  made.location = locate(symbol->name());
  made.isDummy = semantics::IsDummy(*symbol);
  made.isOptional = semantics::IsOptional(*symbol);
  made.isPointer = semantics::IsPointer(*symbol);
  const Scope* owner = &symbol->owner();
  while (!owner->IsTopLevel() && procedures_.count(owner) == 0) owner = &owner->parent();
  if (!owner->IsTopLevel()) made.owner = procedures_[owner];

  if (symbol->has<semantics::ObjectEntityDetails>()) {
    describeVariable(*symbol, made);
  } else if (symbol->has<semantics::DerivedTypeDetails>()) {
    describeType(*symbol, made);
  } else if (symbol->has<semantics::SubprogramDetails>() ||
             symbol->has<semantics::ProcEntityDetails>()) {
    describeProcedure(*symbol, made);
  }
  return &made;
}

void Reader::describeVariable(const Symbol& symbol, Entity& made) {
  const auto& details = symbol.get<semantics::ObjectEntityDetails>();
  if (symbol.Corank() > 0 || details.IsAssumedRank() || !symbol.GetType()) return;
  made.kind =
      semantics::IsNamedConstant(symbol) ? Entity::Kind::NamedConstant : Entity::Kind::Variable;
  made.type = typeOf(evaluate::DynamicType::From(symbol));
  made.isValue = symbol.attrs().test(Attr::VALUE);
  made.isTarget = symbol.attrs().test(Attr::TARGET);
  made.isAllocatable = semantics::IsAllocatable(symbol);
  made.isContiguous = symbol.attrs().test(Attr::CONTIGUOUS);
  made.isVolatile = symbol.attrs().HasAny({Attr::VOLATILE, Attr::ASYNCHRONOUS});
  made.hasOtherNames = symbol.test(Symbol::Flag::InNamelist);
  made.offset = symbol.offset();
  made.bytes = symbol.size();
  const bool isInMain = symbol.owner().kind() == Scope::Kind::MainProgram;
  made.isSaved = details.init() || symbol.test(Symbol::Flag::InDataStmt) ||
                 (!isInMain && semantics::IsSaved(symbol));
  made.shape = made.isPointer || made.isAllocatable ? Entity::Shape::Deferred
               : details.IsAssumedShape()           ? Entity::Shape::Assumed
                                                    : Entity::Shape::Explicit;
  for (const semantics::ShapeSpec& each : details.shape()) {
    made.bounds.push_back(
        {integerTerm(each.lbound().GetExplicit()), integerTerm(each.ubound().GetExplicit())});
  }
  if (made.type.category == Category::Character) {
    if (const auto& length = symbol.GetType()->characterTypeSpec().length().GetExplicit()) {
      const evaluate::Expr<evaluate::SomeType> general{*length};
      made.length = term(&general);
    }
  }
  if (details.init() && (made.kind == Entity::Kind::NamedConstant || source_.isWholeProgram))
    made.initial = term(&*details.init());
  if (symbol.owner().kind() == Scope::Kind::Module) {
    made.linkName = symbol.GetBindName() ? *symbol.GetBindName() : qualifiedName(symbol);
    made.hasSymbol = !symbol.attrs().test(Attr::PRIVATE) && !symbol.owner().IsSubmodule();
  }
  if (!symbol.owner().IsDerivedType()) findStorage(symbol, made);
}

void Reader::findStorage(const Symbol& symbol, Entity& made) {
  const auto storageFor = [&](const std::string& key, const std::string& name) {
    Entity*& storage = storage_[key];
    if (storage == nullptr) storage = &program_.entities.emplace_back();
    storage->name = name;
    storage->linkName = key;
    storage->bytes = std::max(storage->bytes, made.offset + made.bytes);
    made.storage = storage;
    return storage;
  };
  if (const Symbol* block = semantics::FindCommonBlockContaining(symbol)) {
    const std::string name = block->name().ToString();
    const std::string key = block->GetBindName() ? *block->GetBindName()
                            : name.empty()       ? "__BLNK__"
                                                 : name + "_";
    storageFor(key, name.empty() ? "blank" : name)->hasSymbol = true;
    return;
  }
  if (symbol.owner().equivalenceSets().empty()) return;
  for (const auto& group : semantics::GetStorageAssociations(symbol.owner())) {
    const auto isThis = [&](const Symbol& member) { return &member == &symbol; };
    if (std::none_of(group.begin(), group.end(), isThis)) continue;
    std::size_t start = symbol.offset();
    for (const Symbol& member : group) start = std::min(start, member.offset());
    made.offset -= start;
    const Symbol* owner = symbol.owner().symbol();
    storageFor((owner ? qualifiedName(*owner) : "") + ".equivalence" + std::to_string(start),
               "shared");
  }
}

void Reader::describeType(const Symbol& symbol, Entity& made) {
  const auto& details = symbol.get<semantics::DerivedTypeDetails>();
  made.kind = Entity::Kind::Type;
  made.isPlain = symbol.scope() && details.paramDeclOrder().empty() && details.finals().empty() &&
                 !symbol.scope()->GetDerivedTypeParent();
  if (!made.isPlain) return;
  made.bytes = symbol.scope()->size();
  for (const parser::CharBlock& name : details.componentNames()) {
    const Entity* member = entity(*symbol.scope()->find(name)->second);
    made.members.push_back(member);
    made.isPlain &= member->kind == Entity::Kind::Variable &&
                    member->shape == Entity::Shape::Explicit &&
                    (!member->type.derived || member->type.derived->isPlain);
  }
}

void Reader::describeProcedure(const Symbol& symbol, Entity& made) {
  const auto* details = symbol.detailsIf<semantics::SubprogramDetails>();
  made.type = typeOf(evaluate::DynamicType::From(symbol));
  if (made.type.category == Category::Character) {
    if (const auto length = evaluate::DynamicType::From(symbol)->knownLength())
      made.length = integerTerm(evaluate::Expr<evaluate::SubscriptInteger>(*length));
  }
  const bool isExternal =
      symbol.owner().IsGlobal() || semantics::IsExternal(symbol) || (!details && !made.isDummy);
  const bool isImplied = !details && (!symbol.attrs().test(Attr::EXTERNAL) ||
                                      symbol.implicitAttrs().test(Attr::EXTERNAL));
  if (made.isPointer || (isImplied && isHostIntrinsic(made.name))) return;
  made.kind = Entity::Kind::Procedure;
  made.isPure = semantics::IsPureProcedure(symbol);
  made.isElemental = semantics::IsElementalProcedure(symbol);
  made.isPlain = !symbol.attrs().test(Attr::BIND_C) || made.type.category != Category::Character;
  made.hasSymbol = isExternal || symbol.owner().kind() == Scope::Kind::Module;
  made.linkName = symbol.GetBindName() ? *symbol.GetBindName()
                  : isExternal         ? made.name + "_"
                                       : qualifiedName(symbol);
  if (const auto* declared = symbol.detailsIf<semantics::ProcEntityDetails>()) {
    if (declared->procInterface())
      details = declared->procInterface()->GetUltimate().detailsIf<semantics::SubprogramDetails>();
  }
  if (details == nullptr) return;
  for (const Symbol* dummy : details->dummyArgs())
    made.members.push_back(dummy ? entity(*dummy) : nullptr);
  if (details->isFunction()) made.result = entity(details->result());
  if (details->stmtFunction()) {
    made.kind = Entity::Kind::StatementFunction;
    made.initial = term(&*details->stmtFunction());
  }
}

}  // namespace weft::fortran
