#include "emit/views/comments.h"

#include <fmt/core.h>

#include "analysis/effects/names.h"
#include "analysis/preconditions/preconditions.h"
#include "analysis/summary/regions.h"
#include "emit/rewrite/gaps.h"
#include "ir/queries.h"
#include "ir/source_text.h"
#include "ir/walk.h"
#include "support/text.h"

namespace weft {
namespace {

using Lines = std::vector<std::string>;

void addOnce(Lines& list, const std::string& item) {
  if (!contains(list, item)) list.push_back(item);
}

void addLine(Lines& out, std::string_view kind, const Lines& reads, const Lines& writes) {
  Lines parts;
  if (!reads.empty()) parts.push_back("reads " + join(reads, ", "));
  if (!writes.empty()) parts.push_back("writes " + join(writes, ", "));
  if (!parts.empty()) out.push_back(fmt::format("{} {}", kind, join(parts, "; ")));
}

/// What can be seen of `stmt` from outside it.
Lines effectsOf(const Stmt* stmt, const Store& store) {
  const auto isInner = [&](const Node* node) {
    return node != stmt && isWithin(node, stmt) && !is<Declare>(stmt);
  };
  std::array<Lines, 2> places;
  for (Touch touch : store.touchesOf(stmt)) {
    const bool isDeclared = is<Declare>(touch.site) && !as<Declare>(touch.site)->value();
    if (touch.reach == Touch::Reach::Rounding || isDeclared ||
        (touch.reach == Touch::Reach::Variable &&
         (isInner(touch.variable) || touch.variable->isHidden())))
      continue;
    touch.isDirect &= stmt->blocks().empty();
    addOnce(places[touch.isWrite ? 1 : 0], touch.spelling());
  }
  std::array<Lines, 2> names;
  for (const NameUse& use : namesUsedIn(stmt)) {
    const Variable* variable =
        is<Declare>(use.declaration) ? as<Declare>(use.declaration)->variable() : nullptr;
    if (isInner(use.declaration) || (variable && variable->isHidden()) || use.declaration == stmt)
      continue;
    addOnce(names[use.isOfType() || (!use.declaration && is<Mention>(use.site)) ? 1 : 0],
            replaceAll(use.name, "tag ", ""));
    // A dependent type reads its extent.
    if (!is<Expr, Mention>(use.site) && !use.isOfType()) addOnce(places[0], use.name);
  }
  const Lines declared = split(replaceAll(join(namesDeclaredBy(stmt), "\n"), "tag ", ""), '\n');
  Lines out;
  addLine(out, "store", places[0], places[1]);
  addLine(out, "environment", names[0], is<Declare>(stmt) ? declared : Lines());
  addLine(out, "type", names[1], is<Declare>(stmt) ? Lines() : declared);
  return out;
}

Lines regionsOf(const Stmt* stmt, const Store& store, const Facts& facts,
                DependenceSolver& solver) try {
  Model model(stmt, store, facts, solver);
  Lines out;
  for (const Region& region : regionsOf(model, true))
    out.push_back(fmt::format("{} {}",
                              region.isWritten ? (region.isFull ? "writes" : "may write")
                                               : (region.isFull ? "reads" : "may read"),
                              region.toString()));
  return out;
} catch (const WorkLimit&) {
  return {"too large for its regions to be found"};
}

}  // namespace

std::string commented(const Unit* unit, const Functions& functions, Commentary commentary) {
  const std::string& text = unit->contents();
  Preconditions preconditions(unit);
  CallEffects calls;
  DependenceSolver solver;
  std::map<std::size_t, Lines> comments;
  for (const Function* function : functions) {
    const Store store(function, calls);
    for (const Stmt* stmt :
         function->home() == unit ? collect<Stmt>(function->body()) : Statements()) {
      const bool isListed = is<Block>(stmt->parent()) && !is<Block>(stmt) && !enclosing<Expr>(stmt);
      if (textOf(stmt, unit).empty() ||
          !(isListed || (isFortran(unit) && is<Block>(stmt->parent()))))
        continue;
      const std::size_t start = startOfLine(text, stmt->source().begin);
      // A comment cannot go within a line that a backslash continues.
      if (start > 1 && withoutTrailing(std::string_view(text).substr(0, start)).ends_with('\\'))
        continue;
      Lines& lines = comments[start];
      const Facts facts = commentary == Commentary::Effects
                              ? Facts()
                              : preconditions.before(startOfPhrase(const_cast<Stmt*>(stmt)));
      if (commentary == Commentary::Preconditions && lines.empty())
        lines.push_back(facts.toString());
      if (commentary == Commentary::Effects)
        std::ranges::move(effectsOf(stmt, store), std::back_inserter(lines));
      if (commentary == Commentary::Regions)
        std::ranges::move(regionsOf(stmt, store, facts, solver), std::back_inserter(lines));
    }
  }
  std::string out;
  std::size_t copied = 0;
  for (const auto& [start, lines] : comments) {
    out += text.substr(copied, start - copied);
    copied = start;
    const std::string indentation =
        text.substr(start, text.find_first_not_of(" \t", start) - start);
    const std::string mark = unit->language() == Language::FixedFortran
                                 ? "! "
                                 : indentation + (isFortran(unit) ? "! " : "// ");
    for (const std::string& line : lines) out += mark + line + "\n";
  }
  return out + text.substr(copied);
}

}  // namespace weft
