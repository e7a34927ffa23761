// Runs Flang. It stops at the first phase that finds an error anywhere, so what it rejects is
// taken out of the parse tree and the rest is tried again.
#include <flang/Parser/parsing.h>
#include <flang/Semantics/tools.h>
#include <flang/Support/LangOptions.h>

#include <sstream>

#include "frontend/fortran/flang/reader.h"
#include "support/installation.h"

namespace weft::fortran {
namespace {

using parser::CharBlock;

constexpr int kMostAttempts = 12;
/// The first line of a module's interface, if gfortran agrees with all its constants.
constexpr const char* kExact = "exact\n";

/// A program unit or subprogram in the parse tree.
struct Part {
  std::string name;
  /// All of it, and what comes before CONTAINS.
  CharBlock text;
  CharBlock ownText;
  parser::SpecificationPart* specification;
  /// Null for a module or BLOCK DATA.
  parser::Block* body;
  std::optional<parser::Label> endLabel;
  const parser::Name* identifier;
  std::function<void()> remove;
  std::vector<Part> inner = {};
  bool isEmptied = false;
  Procedure* procedure = nullptr;
};

template <class List>
std::vector<Part> partsOf(List& units, CharBlock file);

const parser::Name* identifierOf(const parser::Statement<parser::ModuleStmt>& x) {
  return &x.statement.v;
}
const parser::Name* identifierOf(const parser::Statement<parser::MpSubprogramStmt>& x) {
  return &x.statement.v;
}
const parser::Name* identifierOf(const parser::Statement<parser::BlockDataStmt>& x) {
  return x.statement.v ? &*x.statement.v : nullptr;
}
template <class T>
const parser::Name* identifierOf(const parser::Statement<T>& x) {
  return &std::get<parser::Name>(x.statement.t);
}

template <class T>
std::optional<Part> partOf(T& unit, CharBlock file) {
  if constexpr (std::is_same_v<T, parser::CompilerDirective> ||
                std::is_same_v<T, parser::OpenACCRoutineConstruct>) {
    return std::nullopt;
  } else {
    constexpr std::size_t kLast = std::tuple_size_v<decltype(unit.t)> - 1;
    auto& end = std::get<kLast>(unit.t);
    Part part{"", spanning(file, end.source), {}, &std::get<1>(unit.t), nullptr, end.label, nullptr,
              {}};
    if constexpr (std::is_same_v<T, parser::MainProgram>) {
      if (const auto& head = std::get<0>(unit.t)) part.identifier = &head->statement.v;
    } else {
      part.identifier = identifierOf(std::get<0>(unit.t));
    }
    part.name = part.identifier ? part.identifier->ToString() : "the main program";
    part.ownText = part.text;
    if constexpr (kLast == 4) part.body = &std::get<2>(unit.t).v;
    if constexpr (kLast > 2) {
      if (auto& contained = std::get<kLast - 1>(unit.t)) {
        const CharBlock keyword = std::get<0>(contained->t).source;
        part.ownText = spanning(file, keyword);
        part.inner = partsOf(std::get<1>(contained->t), {keyword.end(), file.end()});
      }
    }
    return part;
  }
}

/// Each part's text starts where that of the one before ends.
template <class List>
std::vector<Part> partsOf(List& units, CharBlock file) {
  std::vector<Part> parts;
  for (auto unit = units.begin(); unit != units.end(); ++unit) {
    auto part = std::visit([&](auto& chosen) { return partOf(chosen.value(), file); }, unit->u);
    if (!part) continue;
    part->remove = [&units, unit] { units.erase(unit); };
    file = {part->text.end(), file.end()};
    parts.push_back(std::move(*part));
  }
  return parts;
}

/// What has been found unreadable so far, by the offset of its text.
struct Exclusions {
  std::map<std::size_t, std::string> bodies;
  std::map<std::size_t, std::string> wholes;
  Corrections corrections;
};

class Attempt {
 public:
  Attempt(const FortranSource& source, Exclusions& exclusions, Program& program)
      : source_(source), exclusions_(exclusions), program_(program) {}

  /// Returns false if there are new exclusions to try with.
  bool run() {
    if (!parse()) return true;
    std::vector<Part> parts = partsOf(parsing_.parseTree()->v, text_);
    prune(parts, {}, true);
    applyCorrections(*parsing_.parseTree(), text_.begin(), exclusions_.corrections);

    Fortran::common::IntrinsicTypeDefaultKinds kinds;
    kinds.set_defaultIntegerKind(source_.integerBytes)
        .set_defaultLogicalKind(source_.integerBytes)
        .set_sizeIntegerKind(source_.integerBytes)
        .set_defaultRealKind(source_.realBytes)
        .set_doublePrecisionKind(source_.doubleBytes);
    const Fortran::common::LangOptions language;
    semantics::SemanticsContext context(kinds, options_.features, language, cooked_);
    context.set_moduleDirectory(source_.workplace)
        .set_searchDirectories({source_.workplace})
        .set_intrinsicModuleDirectories({bundledFolder("flang")});
    {
      // Flang looks for modules in the current directory first, where gfortran's are.
      const WorkingDirectory there(source_.workplace);
      semantics::Semantics(context, *parsing_.parseTree()).Perform();
    }
    if (context.AnyFatalError()) return !exclude(parts, context.messages());

    Reader reader(context, source_, copy_, program_);
    const auto refuse = [&](CharBlock text) {
      program_.omissions.push_back(
          {locate(text), "this file", "Weft cannot round this constant array as gfortran does"});
    };
    if (source_.isWholeProgram && findCorrections(*parsing_.parseTree(), text_.begin(), reader,
                                                  exclusions_.corrections, refuse))
      return false;
    hasInexactNames_ = reader.findInexactConstants(*parsing_.parseTree(), inexactModules_);
    declare(parts, reader);
    for (const Part& part : parts) read(part, reader);
    return true;
  }

 private:
  bool parse() {
    using Fortran::common::LanguageFeature;
    options_.isFixedForm = source_.isFixedForm;
    options_.needProvenanceRangeToCharBlockMappings = true;
    options_.fixedFormColumns = source_.columns;
    options_.searchDirectories = source_.includeFolders;
    options_.intrinsicModuleDirectories = {bundledFolder("flang")};
    options_.encoding = parser::Encoding::LATIN_1;
    options_.features.Enable(LanguageFeature::BackslashEscapes, source_.hasBackslashEscapes);
    options_.features.Enable(LanguageFeature::XOROperator);
    options_.features.Enable(LanguageFeature::SaveMainProgram, false);
    options_.features.Enable(LanguageFeature::DefaultSave, source_.savesLocals);
    const std::string path = source_.workplace + "/source";
    writeFile(path, source_.text);
    sources_.set_encoding(options_.encoding);
    copy_ = parsing_.Prescan(path, options_);
    if (!parsing_.messages().AnyFatalError()) parsing_.Parse(llvm::nulls());
    for (const parser::Message& message : parsing_.messages().messages()) {
      if (!message.IsFatal()) continue;
      program_.omissions.push_back(
          {locate(textOf(message)), "this file", "Flang says: " + message.ToString()});
      return false;
    }
    text_ = parsing_.cooked().AsCharBlock();
    return parsing_.parseTree().has_value();
  }

  Location locate(CharBlock text) const { return fortran::locate(cooked_, text, source_, copy_); }

  CharBlock textOf(const parser::Message& message) {
    const auto range = message.GetProvenanceRange(cooked_);
    return range ? parsing_.cooked().GetCharBlock(*range).value_or(CharBlock()) : CharBlock();
  }

  std::size_t keyOf(const Part& part) const { return part.text.end() - text_.begin(); }

  /// Gives Flang the module's interface if there is one. Otherwise says what the module exports.
  std::optional<KnownModule> unreadableModule(const std::string& name) {
    if (const auto own = ownModules_.find(name); own != ownModules_.end()) return own->second;
    std::optional<KnownModule> known = source_.findModule(name);
    if (!known || known->interface.empty()) return known;
    const std::string path = source_.workplace + "/" + name + ".mod";
    if (fs::exists(path)) return std::nullopt;
    const std::size_t start = known->interface.find('\n') + 1;
    if (known->interface.substr(0, start) != kExact) inexactModules_.insert(name);
    writeFile(path, known->interface.substr(start));
    std::istringstream lines(known->interface);
    for (std::string line; std::getline(lines, line);) {
      if (line.rfind("!need$ ", 0) == 0) unreadableModule(line.substr(line.rfind(' ') + 1));
    }
    return std::nullopt;
  }

  /// Drops the USE of each unreadable module, and adds the names that it would have brought.
  void dropUses(Part& part, std::map<std::string, std::string>& missing) {
    std::get<3>(part.specification->t).remove_if([&](const auto& line) {
      const parser::UseStmt& use = line.statement.value();
      const std::string name = use.moduleName.ToString();
      const auto module = unreadableModule(name);
      if (!module) return false;
      const std::string reason =
          "it depends on the module '" + name + "', which only gfortran can read";
      const bool hasOnly = std::holds_alternative<std::list<parser::Only>>(use.u);
      for (const std::string& word : hasOnly ? std::set<std::string>() : module->names)
        missing.emplace(word, reason);
      const CharBlock list(use.moduleName.source.end(), line.source.end());
      for (const std::string& word : wordsIn(list)) {
        if (!word.empty() && word != "only") missing.emplace(word, reason);
      }
      return true;
    });
  }

  /// `missing` has the names that Flang would misread, and why.
  void prune(std::vector<Part>& parts, std::map<std::string, std::string> missing,
             bool isOutermost) {
    for (const Part& part : parts) {
      const auto whole = exclusions_.wholes.find(keyOf(part));
      if (whole != exclusions_.wholes.end() && !isOutermost)
        missing.emplace(part.name, "it calls '" + part.name + "', and " + whole->second);
    }

    std::vector<Part> kept;
    for (Part& part : parts) {
      std::map<std::string, std::string> unseen = missing;
      dropUses(part, unseen);
      const std::size_t omitted = removals_;
      if (const auto whole = exclusions_.wholes.find(keyOf(part));
          whole != exclusions_.wholes.end()) {
        omit(part, whole->second);
        ++removals_;
        part.remove();
      } else {
        pruneBody(part, unseen);
        prune(part.inner, unseen, false);
        kept.push_back(part);
      }
      if (!isOutermost || part.body != nullptr) continue;
      std::optional<KnownModule>& module = ownModules_[part.name];
      if (unseen.empty() && removals_ == omitted) continue;
      const std::vector<std::string> words = wordsIn(part.text);
      module = KnownModule{"", {words.begin(), words.end()}};
      for (const auto& [name, reason] : unseen) module->names.insert(name);
    }
    parts = std::move(kept);
  }

  void pruneBody(Part& part, const std::map<std::string, std::string>& unseen) {
    if (part.body == nullptr) return;
    const auto known = exclusions_.bodies.find(keyOf(part));
    std::string reason = known == exclusions_.bodies.end() ? "" : known->second;
    for (const std::string& word :
         unseen.empty() ? std::vector<std::string>() : wordsIn(part.ownText)) {
      for (std::size_t start = 0; reason.empty() && start < (source_.isFixedForm ? word.size() : 1);
           ++start) {
        if (const auto found = unseen.find(word.substr(start)); found != unseen.end())
          reason = found->second;
      }
    }
    if (reason.empty()) return;
    omit(part, reason);
    part.body->clear();
    part.isEmptied = true;
  }

  void omit(const Part& part, const std::string& reason) {
    const CharBlock where =
        part.identifier ? part.identifier->source : CharBlock(part.text.end() - 1, 1);
    program_.omissions.push_back(
        {locate(where), part.identifier ? "'" + part.name + "'" : part.name, reason});
  }

  /// Returns whether any error is in a part that can still be left out.
  bool exclude(const std::vector<Part>& parts, parser::Messages& messages) {
    bool isNew = false;
    std::string first;
    for (const parser::Message& message : messages.messages()) {
      if (!message.IsFatal()) continue;
      const std::string reason = "Flang says: " + message.ToString();
      if (first.empty()) first = reason;
      const CharBlock where = textOf(message);
      const Part* part = nullptr;
      for (const std::vector<Part>* level = &parts; level != nullptr;) {
        const auto found = std::find_if(level->begin(), level->end(), [&](const Part& each) {
          return each.text.Contains(where);
        });
        if (found != level->end()) part = &*found;
        level = found == level->end() ? nullptr : &found->inner;
      }
      if (part == nullptr || where.empty()) continue;
      auto& excluded = part->body && !part->isEmptied ? exclusions_.bodies : exclusions_.wholes;
      isNew |= excluded.emplace(keyOf(*part), reason).second;
    }
    program_.omissions = {{{source_.path}, "this file", first}};
    return isNew;
  }

  static const semantics::Scope* scopeOf(const Part& part, const Reader& reader) {
    const semantics::Symbol* symbol = part.identifier ? part.identifier->symbol : nullptr;
    const bool isNamed = symbol && symbol->scope() &&
                         symbol->scope()->sourceRange().Contains(part.identifier->source);
    return isNamed ? symbol->scope() : &reader.context().FindScope({part.text.end() - 1, 1});
  }

  /// A call can lead to the dummies of a procedure further down.
  static void declare(std::vector<Part>& parts, Reader& reader) {
    for (Part& part : parts) {
      if (part.isEmptied) continue;
      if (part.body != nullptr) part.procedure = reader.declareProcedure(*scopeOf(part, reader));
      declare(part.inner, reader);
    }
  }

  void read(const Part& part, Reader& reader) {
    if (part.isEmptied) return;
    const semantics::Scope* scope = scopeOf(part, reader);
    Procedure* procedure = part.procedure;
    if (procedure != nullptr) {
      if (!procedure->isMain) procedure->entity = reader.entity(*scope->symbol());
      procedure->hasUnreadParts =
          removals_ > 0 || std::any_of(part.inner.begin(), part.inner.end(),
                                       [](const Part& each) { return each.isEmptied; });
      reader.addNames(*scope, *procedure);
      reader.readBody(*part.specification, *part.body, *procedure);
      if (part.endLabel)
        procedure->body.push_back({Statement::Kind::Nothing, {}, std::to_string(*part.endLabel)});
    }
    reader.addEntities(*scope);
    if (scope->IsModule() && !ownModules_[part.name])
      program_.modules[part.name] = (hasInexactNames_ ? "inexact\n" : kExact) +
                                    readFile(source_.workplace + "/" + part.name + ".mod");
    for (const Part& inner : part.inner) read(inner, reader);
  }

  const FortranSource& source_;
  Exclusions& exclusions_;
  Program& program_;
  parser::Options options_;
  parser::AllSources sources_;
  parser::AllCookedSources cooked_{sources_};
  parser::Parsing parsing_{cooked_};
  const parser::SourceFile* copy_ = nullptr;
  CharBlock text_;
  /// Those of this file. They have a value if they are incomplete.
  std::map<std::string, std::optional<KnownModule>> ownModules_;
  std::set<std::string> inexactModules_;
  bool hasInexactNames_ = false;
  std::size_t removals_ = 0;
};

}  // namespace

void readProgram(const FortranSource& source, Program& program) {
  Exclusions exclusions;
  for (int attempts = 0; attempts < kMostAttempts + static_cast<int>(exclusions.corrections.size());
       ++attempts) {
    program = {};
    if (Attempt(source, exclusions, program).run()) return;
  }
}

}  // namespace weft::fortran
