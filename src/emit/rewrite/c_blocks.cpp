// Blocks whose list of statements has changed. A comment goes with the statement that it stands
// above or beside. One above a statement that is gone stays where it was.
#include <fmt/core.h>

#include "emit/rewrite/c_rewriter.h"
#include "ir/queries.h"
#include "ir/source_text.h"
#include "ir/walk.h"
#include "support/text.h"

namespace weft {

class CRewriter::BlockWriter {
 public:
  BlockWriter(CRewriter& rewriter, const Block* block, const std::string& indentation)
      : r_(rewriter),
        layout_(rewriter.layout_),
        block_(block),
        own_(layout_.inside(block)),
        outer_(indentation),
        inner_(indentation + rewriter.step_) {
    const SourceRange& range = block->source();
    if (own_ && layout_.isBraced(block)) oldOuter_ = layout_.indentationAt(range.end - 1);
    if (!own_ && hasDirectives(textOf(block, r_.function_->home())))
      throw InputError(positionOf(block), "a directive lies among the changed statements");
  }

  std::string run() {
    const auto statements = r_.written(block_->statements());
    for (const auto& [stmt, company] : statements) {
      if (is<Case>(stmt)) cases_.push_back(stmt->source().begin);
    }
    out_ = "{";
    if (own_ != nullptr) next_ = {own_, 0};
    for (std::size_t at = 0; at < statements.size(); ++at) {
      const auto& [stmt, company] = statements[at];
      const auto home =
          std::find_if(statements.begin() + at, statements.end(), [&](const auto& each) {
            return each.first->source().hasText() &&
                   layout_.before(each.first->source().begin).gaps == own_;
          });
      add(stmt, company, home == statements.end() || !own_ ? nullptr : home->first);
      // C99 wants a statement after a label.
      const bool isFollowed =
          at + 1 < statements.size() && !is<Declare, DeclareType>(statements[at + 1].first);
      if (is<Label, Case>(stmt) && !isFollowed && !out_.ends_with(';') &&
          !tailOf(next_).starts_with(';'))
        out_ += ';';
    }
    const Gap* last = own_ && oldOuter_ ? &own_->back() : nullptr;
    if (last && next_.gaps == own_ && next_.index + 1 == own_->size() && isUnwritten(*last) &&
        (last->middle < last->end || out_.find('\n') == std::string::npos)) {
      return out_ + whole(*last) + "}";
    }
    addTail();
    addOrphans(own_, UINT32_MAX);
    if (last != nullptr) out_ += withoutTrailing(leadOf(*last, *oldOuter_, outer_));
    return out_ + "\n" + outer_ + "}";
  }

 private:
  bool isUnwritten(const Gap& gap) const {
    return (!r_.writtenLeads_.contains(&gap) && !r_.writtenTails_.contains(&gap)) ||
           withoutTrailing(r_.copy(gap.begin, gap.end)).empty();
  }

  std::string whole(const Gap& gap) {
    r_.writtenLeads_.insert(&gap);
    r_.writtenTails_.insert(&gap);
    // A mark keeps the last line from counting as blank.
    std::string text =
        reindented(r_.copy(gap.begin, gap.end) + "x", oldOuter_.value_or(""), outer_);
    text.pop_back();
    return text;
  }

  std::string tailOf(const Layout::Place& place) const {
    const Gap* gap = place.gaps ? &(*place.gaps)[place.index] : nullptr;
    return !gap || r_.writtenTails_.contains(gap)
               ? ""
               : std::string(withoutTrailing(r_.copy(gap->begin, gap->middle)));
  }

  void addTail() {
    // A remark that a case falls through has to stay directly before the next.
    if (next_.gaps != nullptr && contains(cases_, (*next_.gaps)[next_.index].end)) return;
    out_ += tailOf(next_);
    if (next_.gaps != nullptr) r_.writtenTails_.insert(&(*next_.gaps)[next_.index]);
  }

  std::string leadOf(const Gap& gap, const std::string& from, const std::string& to) {
    if (!r_.writtenLeads_.insert(&gap).second) return "";
    return reindented(withoutTrailing(r_.copy(gap.middle, gap.end), " \t"), from, to);
  }

  void addOrphans(const Gaps* gaps, unsigned before) {
    for (const Gap& gap :
         gaps ? std::span(*gaps).first(gaps->size() - 1) : std::span<const Gap>()) {
      if (gap.end <= before && !r_.survivors_.contains(gap.end))
        out_ += withoutTrailing(leadOf(gap, layout_.indentationAt(gap.end), inner_));
    }
  }

  /// `resident` is the next statement, from this one on, that the block had before.
  void add(const Stmt* stmt, Company company, const Stmt* resident) {
    const unsigned begin = stmt->source().begin;
    Layout::Place place = stmt->source().hasText() ? layout_.before(begin) : Layout::Place();
    // A declaration that has left its value behind leaves its comments too.
    if (is<Declare>(stmt) && stmt->isChanged() && annotationOf<Declarator>(stmt) &&
        place.gaps != own_)
      place = {};
    const Gap* gap = place.gaps ? &(*place.gaps)[place.index] : nullptr;
    const bool isAtHome = gap && place.gaps == own_ && oldOuter_;
    std::string indentation = inner_;
    if (isAtHome && layout_.startsLine(begin)) {
      indentation =
          reindented("\n" + layout_.indentationAt(begin) + "x", *oldOuter_, outer_).substr(1);
      indentation.pop_back();
      if (!is<Label, Case>(stmt)) inner_ = indentation;
    }
    const std::string text = r_.statement(stmt, indentation, company);
    const bool followsAsBefore =
        gap && next_.gaps == place.gaps && next_.index == place.index && isUnwritten(*gap);
    const bool staysOnLine =
        followsAsBefore && gap->middle == gap->end && !text.starts_with('#') &&
        (company.isContinuation || (!wasNew_ && !(stmt->isChanged() && !stmt->blocks().empty()))) &&
        (place.index > 0 || (isAtHome && text.find('\n') == std::string::npos &&
                             r_.written(block_->statements()).size() < own_->size()));
    if (staysOnLine || (followsAsBefore && isAtHome && gap->middle < gap->end)) {
      out_ += whole(*gap);
    } else if (company.isContinuation) {
      out_ += ' ';
    } else {
      addTail();
      addOrphans(own_, resident ? resident->source().begin : gap ? UINT32_MAX : 0);
      addOrphans(place.gaps, begin);
      // What is declared for the sake of a statement belongs on its side of a directive.
      const Gap* ahead = resident && is<Declare>(stmt) && resident != stmt
                             ? &(*own_)[layout_.before(resident->source().begin).index]
                             : nullptr;
      if (ahead && hasDirectives(r_.copy(ahead->begin, ahead->end)))
        out_ += withoutTrailing(leadOf(*ahead, "", ""));
      if (is<Case>(stmt)) out_ += tailOf(place);
      const std::string lead = gap ? leadOf(*gap, layout_.indentationAt(begin), indentation) : "";
      out_ += lead.empty() ? "\n" + indentation : lead + (lead.ends_with('\n') ? indentation : " ");
    }
    if (r_.keepsLines_ && gap != nullptr) out_ += r_.lineMarkerFor(stmt, false) + indentation;
    out_ += text;
    next_ = {place.gaps, place.index + 1};
    wasNew_ = !stmt->blocks().empty() &&
              (stmt->isChanged() || !gap || (!staysOnLine && !layout_.startsLine(begin)));
  }

  CRewriter& r_;
  const Layout& layout_;
  const Block* block_;
  const Gaps* own_;
  /// The indentation of its braces, as it was and as it is to be, and of its statements.
  std::optional<std::string> oldOuter_;
  std::string outer_;
  std::string inner_;
  /// The gap after what was last written.
  Layout::Place next_;
  /// Whether that was a loop or a branch that is new on its line, after which a new line is due.
  bool wasNew_ = false;
  std::vector<unsigned> cases_;
  std::string out_;
};

std::string CRewriter::braced(const Block* block, const std::string& indentation) {
  if (!block->isChanged() && layout_.isBraced(block)) {
    if (const auto text = patched(block))
      return reindented(*text, layout_.indentationAt(block->source().end - 1), indentation);
  }
  return BlockWriter(*this, block, indentation).run();
}

bool CRewriter::canGoWithoutBraces(const Block* block) const {
  const Statements statements = block->statements();
  if (statements.size() != 1 || layout_.isBraced(block) || !is<Evaluate, Loop>(statements[0]))
    return false;
  // An `else` further on must not find a new `if`.
  return is<Evaluate>(statements[0]) ? !findNote(statements[0], kPhraseNote)
                                     : !enclosing<If>(block);
}

std::string CRewriter::bodyOf(const Block* block, const std::string& indentation) {
  if (!canGoWithoutBraces(block)) return " " + braced(block, indentation);
  return "\n" + indentation + step_ + statement(block->statements()[0], indentation + step_);
}

std::vector<std::pair<const Stmt*, CRewriter::Company>> CRewriter::written(
    const Statements& statements) const {
  std::vector<std::pair<const Stmt*, Company>> result;
  for (const Statements& phrase : phrasesOf(statements)) {
    const Stmt* stmt = phrase.back();
    const Note* size = findNote(stmt, kPhraseNote);
    const bool isExtent = is<Declare>(stmt) && as<Declare>(stmt)->variable()->isHidden();
    const bool isWhole = findNote(stmt, kJoinedNote)
                             ? isExtent
                             : !size || size->value() == std::to_string(phrase.size() - 1);
    if (!isWhole)
      throw InputError(positionOf(stmt), "statements that share their text have parted");
    if (findNote(stmt, kJoinedNote)) continue;
    const Stmt* previous = result.empty() ? nullptr : result.back().first;
    const Declarator* shape = annotationOf<Declarator>(stmt);
    const Declarator* earlier = previous ? annotationOf<Declarator>(previous) : nullptr;
    const bool continues = shape && earlier && shape->specifiers() == earlier->specifiers() &&
                           previous->source().hasText() &&
                           previous->source().end <= stmt->source().begin;
    if (continues) result.back().second.isContinued = true;
    result.emplace_back(stmt, Company{continues, false});
  }
  return result;
}

std::string CRewriter::lineMarkerFor(const Stmt* stmt, bool isAtEnd) const {
  const auto lines = isAtEnd ? std::ranges::count(textOf(stmt, function_->home()), '\n') : 0;
  return fmt::format("\n#line {}\n", stmt->source().line + lines);
}

}  // namespace weft
