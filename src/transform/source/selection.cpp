// Which statements a source transformation is offered, and what happens when it declines.
#include <fmt/core.h>

#include "ir/queries.h"
#include "ir/walk.h"
#include "pass/registry.h"
#include "support/text.h"
#include "transform/source/leftovers.h"
#include "transform/source/workshop.h"

namespace weft {
namespace {

using Order = SourceTransformation::Order;

/// The words after "weft NAME" in the pragma of `stmt` that names `pass`.
std::optional<std::vector<std::string>> pragmaFor(const Stmt* stmt, const Pass& pass) {
  for (const std::string& pragma : notesOn(stmt, kPragmaNote)) {
    const std::vector<std::string> words =
        split(replaceAll(replaceAll(pragma, "\r", ""), "\t", " "), ' ');
    if (words.size() >= 2 && words[0] == "weft" && words[1] == pass.name)
      return {{words.begin() + 2, words.end()}};
  }
  return std::nullopt;
}

/// Has the pragma removed from the text, now that it has had its effect.
void spendPragma(Stmt* stmt, const SourceRange& range, Function* function, const Pass& pass) {
  const bool wasChanged = stmt->isChanged();
  for (Annotation* note : stmt->annotations()) {
    if (is<Note>(note) && as<Note>(note)->value().starts_with("weft " + pass.name)) note->detach();
  }
  stmt->setChanged(wasChanged);
  const std::string& text = function->home()->contents();
  const std::size_t at = text.rfind("weft " + pass.name, range.begin);
  if (at == std::string::npos || at > text.size() || isFortran(function->home())) return;
  const std::size_t start = startOfLine(text, at);
  if (text[text.find_first_not_of(" \t", start)] != '#') return;
  Note* spent = Note::make(stmt->arena(), kSpentPragmaNote, "");
  spent->setSource({range.file, range.line, range.column, static_cast<unsigned>(start - 1),
                    static_cast<unsigned>(text.find('\n', at))});
  annotate(function, spent);
}

/// What the options and pragmas pick in all of the program.
class Picks {
 public:
  explicit Picks(const Unit* /*unit*/) {}

  /// Throws InputError if the options pick nothing.
  void find(const Pass& pass, const SourceTransformation& transformation, const FileSet* files) {
    if (std::exchange(pass_, &pass) == &pass) return;
    const std::string& name = pass.text("function");
    const std::string& label = pass.text("label");
    const std::int64_t line = pass.number("line");
    isFound_ = false;
    statements_.clear();
    for (const Unit* unit : files->units()) {
      for (const Function* function : definedFunctions(unit)) {
        if (!name.empty() && function->name() != (isFortran(unit) ? lowerCase(name) : name))
          continue;
        isFound_ = true;
        std::string previous;
        walk(function->body(), [&](Node* node) {
          auto* stmt = as<Stmt>(node);
          if (stmt == nullptr || !is<Block>(node->parent()) || findNote(stmt, kJoinedNote))
            return !is<Expr>(node);
          const bool isLabelled =
              !label.empty() &&
              (previous == label || previous == "label_" + label || isNamed(stmt, label, unit));
          previous = is<Label>(stmt) ? as<Label>(stmt)->name() : "";
          const bool isOnLine =
              stmt->source().line == line && (stmt->source().hasText() || is<Loop>(stmt)) &&
              !is<Label, Case>(stmt) && !(is<Block>(stmt) && as<Block>(stmt)->statements().empty());
          const bool isPicked = line > 0         ? isOnLine
                                : !label.empty() ? isLabelled
                                                 : pragmaFor(stmt, pass).has_value();
          if (!isPicked || !(is<Loop>(stmt) || transformation.takesAnyStatement)) return true;
          statements_.push_back(stmt);
          return line == 0;
        });
      }
    }
    if (!name.empty() && !isFound_)
      throw InputError(fmt::format("{}: no function named '{}' is defined", pass.name, name));
    if (statements_.empty() && (line > 0 || !label.empty()))
      throw InputError(fmt::format("{}: no {} {}", pass.name,
                                   transformation.takesAnyStatement ? "statement" : "loop",
                                   line > 0 ? fmt::format("starts on line {}", line)
                                            : fmt::format("has the label '{}'", label)));
  }

  const std::vector<Stmt*>& statements() const { return statements_; }

 private:
  /// Fortran writes `outer: do`, `do 10` or `10 do`.
  static bool isNamed(const Stmt* stmt, const std::string& label, const Unit* unit) {
    if (!isFortran(unit) || !is<Loop>(stmt) || stmt->source().file == nullptr) return false;
    const std::string_view text = unit->contents();
    const std::size_t start = startOfLine(text, stmt->source().begin);
    const std::string head = lowerCase(text.substr(start, text.find('=', start) - start));
    const std::vector<std::string> words =
        split(replaceAll(replaceAll(head, ":", " "), ",", " "), ' ');
    return stmt->source().hasText() && !words.empty() &&
           contains(std::span(words).first(words.size() - 1), lowerCase(label));
  }

  const Pass* pass_ = nullptr;
  bool isFound_ = false;
  std::vector<Stmt*> statements_;
};

class Applier {
 public:
  Applier(Function* function, PassContext& context, const SourceTransformation& transformation)
      : function_(function), context_(context), transformation_(transformation) {}

  int run() {
    const Pass& pass = context_.pass;
    auto& picks = context_.analyses.get<Picks>(context_.unit);
    picks.find(pass, transformation_, cast<FileSet>(context_.unit->parent()));
    const std::string& name = pass.text("function");
    if (!name.empty() && lowerCase(function_->name()) != lowerCase(name)) return 0;
    walk(function_, [&](const Node* node) {
      if (is<Loop, Variable>(node)) originals_.insert(node);
    });
    Leftovers leftovers(function_, context_);
    for (Stmt* stmt : picks.statements()) {
      if (isWithin(stmt, function_)) applyToPicked(stmt);
    }
    if (picks.statements().empty()) {
      transformation_.order == Order::WholeBody ? void(offer(function_->body(), pass, false))
                                                : visit(function_->body());
      if (!name.empty() && changes_ == 0 && firstRefusal_ &&
          transformation_.order != Order::WholeBody)
        throw InputError(*firstRefusal_);
    }
    if (changes_ > 0) leftovers.clearAway();
    if (changes_ > 0) context_.analyses.get<Preconditions>(context_.unit).forget(function_);
    return changes_;
  }

 private:
  void applyToPicked(Stmt* stmt) {
    Pass pass = context_.pass;
    const auto settings = pragmaFor(stmt, pass);
    try {
      for (const std::string& setting : settings.value_or(std::vector<std::string>()))
        setOption(pass, setting);
    } catch (const InputError& error) {
      throw error.at(positionOf(stmt));
    }
    if (settings) spendPragma(stmt, stmt->source(), function_, pass);
    firstRefusal_.reset();
    if (!offer(stmt, pass, true)) throw InputError(*firstRefusal_);
    // The line of the pragma lies in the text of the body.
    if (settings && !isFortran(context_.unit)) function_->body()->setChanged(true);
  }

  void visit(const Node* node) {
    const Order order = transformation_.order;
    for (Stmt* stmt : outermost<Stmt>(node)) {
      if (!isWithin(stmt, function_) || contains(notesOn(stmt, kPragmaNote), "weft serial"))
        continue;
      if (is<Versioned>(stmt)) {
        if (transformation_.guarded)
          changes_ += versionNest(stmt, context_, transformation_.guarded) ? 1 : 0;
        continue;
      }
      const bool isCandidate =
          is<Loop>(stmt) && !findNote(stmt, kImpliedNote) &&
          (order != Order::InnermostOnly || !holds<Loop>(as<Loop>(stmt)->body()));
      if (order == Order::InnerFirst || !isCandidate) visit(stmt);
      if (!isCandidate) continue;
      const std::vector<Loop*> inside = outermost<Loop>(stmt);
      const bool isDone = offer(stmt, context_.pass, false);
      if (order == Order::InnerFirst ||
          (isDone && (order != Order::OuterFirst || enclosing<Versioned>(stmt))))
        continue;
      if (!isDone) visit(stmt);
      for (Loop* loop : isDone ? inside : std::vector<Loop*>()) {
        if (isWithin(loop, function_) && !offer(loop, context_.pass, false)) visit(loop);
      }
    }
  }

  void checkText(const Stmt* stmt) const {
    const Unit* unit = context_.unit;
    if (!isFortran(unit) && (unit->gaps().empty() || findNote(function_->body(), kSealedNote) ||
                             !function_->body()->source().hasText()))
      throw Obstacle{"its function lies in a macro or a header, or was stored without its layout"};
    if (findNote(function_, kIrregularNote) || returnsTwice(function_) ||
        (!isFortran(unit) && holds<OpaqueStmt>(function_)))
      throw Obstacle{"its function has scopes or jumps that Weft does not follow"};
    if (stmt == function_->body()) return;
    if (!isEditable(stmt) || findNote(stmt, kOnceNote) || findNote(stmt, kPureNote))
      throw Obstacle{"it shares its text with other code, or lies in transformed code"};
    if (isPinned(stmt)) throw Obstacle{"it has directives in or before it"};
  }

  bool canVersion(const Stmt* loop) const {
    const auto isTaken = [](const Node* node) {
      return is<Versioned>(node) || (is<Stmt>(node) && findNote(as<Stmt>(node), kOpenMpNote));
    };
    for (const Node* above = loop; above != nullptr; above = above->parent()) {
      if (isTaken(above)) return false;
    }
    // A fast version is for one configuration, and the text may serve others.
    if (context_.settings.isPortable && !isFortran(context_.unit) &&
        hasDirectives(textOf(function_->body(), context_.unit)))
      return false;
    return originals_.contains(loop) && !findNode(loop, isTaken) &&
           std::ranges::all_of(freeVariables(loop), [&](const Variable* each) {
             return originals_.contains(each) || !isWithin(each, function_);
           });
  }

  bool offer(Stmt* stmt, const Pass& pass, bool isPicked) {
    const Position position = positionOf(stmt);
    std::optional<Obstacle> obstacle;
    bool isFinal = false;
    try {
      checkText(stmt);
      if (!workshop_ || isPicked) workshop_.emplace(function_, context_, pass, isPicked);
      transformation_.apply(stmt, *workshop_);
      workshop_.reset();
      context_.analyses.invalidate(function_);
    } catch (const Refusal& refusal) {
      obstacle = refusal;
      isFinal = true;
    } catch (const Obstacle& found) {
      obstacle = found;
    } catch (const WorkLimit& limit) {
      obstacle = {fmt::format("Weft gave up: {}", limit.what())};
    }
    if (obstacle && !isFinal && transformation_.guarded && canVersion(stmt)) {
      PassContext own{context_.unit,     context_.machine, context_.settings,
                      context_.analyses, context_.report,  pass};
      if (versionNest(stmt, own, transformation_.guarded))
        return workshop_.reset(), ++changes_, true;
    }
    if (is<Loop>(stmt)) {
      Verdict& verdict = context_.report.verdicts[stmt];
      verdict.position = position;
      verdict.obstacle = verdict.actions.empty() ? obstacle.value_or(Obstacle()) : Obstacle();
      if (!obstacle) verdict.actions.push_back(transformation_.action);
      verdict.isParallel |= !obstacle && findNote(stmt, kOpenMpNote);
    }
    if (obstacle && !firstRefusal_)
      firstRefusal_.emplace(position,
                            fmt::format("'{}' is refused here: {}", pass.name, obstacle->reason));
    changes_ += obstacle ? 0 : 1;
    return !obstacle;
  }

  Function* function_;
  PassContext& context_;
  const SourceTransformation& transformation_;
  /// The analyses of the whole unit know nothing of later copies.
  std::unordered_set<const Node*> originals_;
  std::optional<Workshop> workshop_;
  std::optional<InputError> firstRefusal_;
  int changes_ = 0;
};

}  // namespace

Pass sourcePass(std::string name, std::string summary, const SourceTransformation& transformation,
                std::vector<PassOption> options) {
  options.insert(options.end(), {{"function", "Only in this function", ""},
                                 {"line", "Only what starts on this line", "0", 0, INT32_MAX},
                                 {"label", "Only what has this label", ""}});
  return {std::move(name), std::move(summary),
          [transformation](Function* function, PassContext& context) {
            return Applier(function, context, transformation).run();
          },
          std::move(options), true};
}

}  // namespace weft
