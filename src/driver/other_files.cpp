#include "driver/other_files.h"

#include <set>

#include "analysis/effects/library.h"
#include "driver/host.h"
#include "ir/link.h"
#include "ir/queries.h"
#include "ir/walk.h"
#include "support/text.h"

namespace weft {
namespace {

constexpr int kMostImports = 12;

/// Whether something outside the branches of `code` would keep it from being moved anyway.
bool isHopeless(const Node* code) {
  return findNode(code, [&](Node* node) {
    const Function* callee = is<Call>(node) ? calleeOf(as<Call>(node)) : nullptr;
    const bool isOpaque = is<OpaqueStmt, OpaqueExpr, Assembly, ComputedGoto, NextArgument>(node) ||
                          (is<Call>(node) && (!callee || callee->type()->isVariadic() ||
                                              callee->assemblerName().starts_with("_gfortran_st")));
    return isOpaque && (!enclosing<If>(node) || !isWithin(enclosing<If>(node), code));
  });
}

/// A look at the text, to save parsing every file: `name(...)`, and then a body or a declaration.
bool seemsToDefine(std::string_view text, const std::string& name) {
  for (std::size_t at = text.find(name); at != std::string::npos; at = text.find(name, at + 1)) {
    std::size_t next = text.find_first_not_of(" \t\r\n", at + name.size());
    if ((at > 0 && isIdentifierCharacter(text[at - 1])) || next == std::string::npos ||
        text[next] != '(')
      continue;
    for (int depth = 1; depth > 0 && ++next < text.size();)
      depth += text[next] == '(' ? 1 : text[next] == ')' ? -1 : 0;
    next = text.find_first_not_of(" \t\r\n", next + 1);
    if (next != std::string::npos &&
        (contains(std::string_view("{/"), text[next]) || isIdentifierCharacter(text[next])))
      return true;
  }
  return false;
}

/// The same for Fortran, in lower case and without blanks. `symbol` is `name_` or
/// `__module_MOD_name`.
bool seemsToDefineProcedure(std::string_view text, const std::string& symbol) {
  const std::size_t divider = symbol.find("_MOD_");
  const std::string name = divider == std::string::npos ? symbol.substr(0, symbol.size() - 1)
                                                        : symbol.substr(divider + 5);
  return text.find("subroutine" + name) != std::string::npos ||
         text.find("function" + name + "(") != std::string::npos;
}

/// The external functions without a body that the loops of `unit` lead to.
std::set<std::string> missingCallees(const Unit* unit) {
  std::set<std::string> missing;
  std::set<const Function*> seen;
  const std::function<void(const Node*)> follow = [&](const Node* code) {
    if (isHopeless(code)) return;
    for (const Call* call : collect<Call>(code)) {
      const Function* callee = calleeOf(call);
      if (callee == nullptr || callee->isLibrary() || !seen.insert(callee).second) continue;
      callee->body() ? follow(callee->body()) : void(missing.insert(linkNameOf(callee)));
    }
  };
  for (const Function* function : definedFunctions(unit)) {
    for (const Loop* loop : collect<Loop>(function)) {
      if (loop->condition() != nullptr) follow(loop);
    }
  }
  return missing;
}

}  // namespace

void importCallees(Unit* unit, const SourceFile& own, const std::vector<SourceFile>& program) {
  if (own.language == "c++") return;
  auto* files = cast<FileSet>(unit->parent());
  std::vector<std::pair<const SourceFile*, std::string>> unread;
  for (const SourceFile& other : program) {
    const fs::path path = other.directory / other.path;
    if (path != own.directory / own.path && other.language != "c++" &&
        other.command.wordsFor({Purpose::Code}) == own.command.wordsFor({Purpose::Code}))
      unread.emplace_back(&other, isFortran(other.language)
                                      ? lowerCase(replaceAll(readFile(path), " ", ""))
                                      : readFile(path));
  }
  for (int imports = 0; imports < kMostImports && !unread.empty(); ++imports) {
    const std::set<std::string> missing = missingCallees(unit);
    const auto next = std::ranges::find_if(unread, [&](const auto& file) {
      return std::ranges::any_of(missing, [&](const std::string& name) {
        return isFortran(file.first->language) ? seemsToDefineProcedure(file.second, name)
                                               : seemsToDefine(file.second, name);
      });
    });
    if (next == unread.end()) break;
    try {
      const WorkingDirectory there(next->first->directory);
      auto* added = FileSet::make(unit->arena(), clone(files->machine()));
      const TemporaryFolder workplace;
      Host(*next->first).import(added, false, workplace.path());
      link(files, added);
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): its own compilation reports it
    }
    unread.erase(next);
  }
}

bool usesOtherFiles(const Unit* unit) {
  std::set<const std::string*> own;
  std::vector<const Block*> fastVersions;
  for (const Function* function : definedFunctions(unit)) {
    walk(function, [&](Node* node) {
      const auto* versioned = as<Versioned>(node->parent());
      if (versioned && versioned->fast() == node)
        return fastVersions.push_back(as<Block>(node)), false;
      return own.insert(node->source().file), true;
    });
  }
  own.insert(nullptr);
  return std::ranges::any_of(fastVersions, [&](const Block* fast) {
    return findNode(fast, [&](Node* node) { return !own.contains(node->source().file); });
  });
}

}  // namespace weft
