// Names, components, elements, sections and substrings.
#include "analysis/polynomial.h"
#include "frontend/fortran/lowering.h"

namespace weft::fortran {
namespace {

using Form = Term::Form;

/// The positions that one subscript selects.
struct Selection {
  /// Null for a single one.
  Expr* count;
  std::function<Expr*(Expr*, Statements&)> at;
};

}  // namespace

Places Lowering::places(const Term& term, Statements& out, bool isPartOfArray) {
  const bool isSection = isPartOfArray || term.rank > 0;
  if (term.form == Form::Element)
    return subscripted(term.operands[0], std::span(term.operands).subspan(1), isSection, out);
  if (term.form != Form::Substring) return subscripted(term, {}, isSection, out);

  const Places whole = places(term.operands[0], out, isSection);
  const Value first = settled(index(term.operands[1], out), out);
  const Value last = term.operands[2].isAbsent() ? whole.length : index(term.operands[2], out);
  return {whole.shape,
          [=, this](const Indices& at, Statements& steps) -> Expr* {
            return convert(pointerTo(byte_), whole.at(at, steps)) + (first - 1);
          },
          settled(maximum(last - first + 1, 0), out), whole.shape.empty(), whole.shape.empty()};
}

/// Without subscripts, the whole of `array`.
Places Lowering::subscripted(const Term& array, std::span<const Term> subscripts, bool isSection,
                             Statements& out) {
  // A component with a layout lies within its parent, which may itself be a section.
  Places parent;
  Object whole;
  if (array.form == Form::Component && hasLayout(array.operands[0].type)) {
    parent = places(array.operands[0], out, isSection);
    const std::vector<const Entity*>& members = array.operands[0].type.derived->members;
    const std::size_t position = std::ranges::find(members, array.entity) - members.begin();
    parent.at = [=, this, record = parent.at](const Indices& at, Statements& steps) {
      return member(record(at, steps), position);
    };
    for (const auto& [lower, upper] : array.entity->bounds) {
      whole.lowers.push_back(index(lower, out));
      whole.extents.push_back(maximum(Value(index(upper, out)) - whole.lowers.back() + 1, 0));
    }
    if (!array.entity->length.isAbsent()) whole.length = index(array.entity->length, out);
  } else {
    whole = object(array);
    if (whole.base == nullptr) throw Unsupported{"a whole object with allocatable parts"};
    parent.at = [base = whole.base](const Indices&, Statements&) { return clone(base); };
  }

  Places result{parent.shape, nullptr, whole.length, parent.shape.empty(),
                parent.shape.empty() && whole.isContiguous};
  const auto once = [&](const Term& term) {
    return isSection ? settled(index(term, out), out) : index(term, out);
  };
  const Term everything{Form::Triplet, {}, 1, "", nullptr, {{}, {}, {}}};
  std::vector<Selection> selections;
  bool isWholeSoFar = true;
  for (std::size_t at = 0; at < whole.lowers.size(); ++at) {
    const Term& subscript = subscripts.empty() ? everything : subscripts[at];
    const Value lower = whole.lowers[at];
    if (subscript.rank == 0) {
      selections.push_back({nullptr, [position = once(subscript) - lower](Expr*, Statements&) {
                              return clone(position.get());
                            }});
      isWholeSoFar = false;
      continue;
    }
    result.isBlock &= result.shape.size() == at;
    result.isContiguous &= isWholeSoFar;
    if (subscript.form == Form::Triplet) {
      const auto& parts = subscript.operands;
      if (parts[1].isAbsent() && whole.extents[at] == nullptr)
        throw Unsupported{"the whole of an assumed-size array"};
      const Value first = parts[0].isAbsent() ? b_.integer(0) : once(parts[0]) - lower;
      const Value last =
          parts[1].isAbsent() ? Value(whole.extents[at]) - 1 : once(parts[1]) - lower;
      const Value stride = parts[2].isAbsent() ? b_.integer(1).get() : once(parts[2]);
      const Value span = last - first;
      const Value count = isConstant(stride, -1) ? 1 - span : (span + stride) / stride;
      selections.push_back({normalized(count), [=](Expr* position, Statements&) -> Expr* {
                              return first + stride * position;
                            }});
      result.isBlock &= isConstant(stride, 1);
      isWholeSoFar &= parts[0].isAbsent() && parts[1].isAbsent();
    } else {
      const Elements vector = elements(subscript, out);
      selections.push_back({vector.shape[0], [=](Expr* position, Statements& steps) -> Expr* {
                              return toIndex(vector.at({position}, steps).value) - lower;
                            }});
      result.isBlock = false;
    }
    result.shape.push_back(selections.back().count);
  }
  result.isContiguous = result.isBlock && (result.isContiguous || result.shape.size() <= 1);
  const SourceRange where = here_.position;
  result.at = [=](const Indices& at, Statements& steps) {
    Expr* base = parent.at(at, steps);
    auto next = at.begin();
    Indices positions;
    for (const Selection& selection : selections)
      positions.push_back(selection.at(selection.count ? *next++ : nullptr, steps));
    Expr* place = elementAt(base, positions);
    place->setSource(where);
    return place;
  };
  return result;
}

Operand Lowering::load(Expr* place, const TypeSpec& type, Expr* length) {
  if (type.category == Category::Character) return {convert(pointerTo(byte_), place), length};
  if (type.category == Category::Complex) return {member(place, 0), member(place, 1)};
  return {place};
}

void Lowering::store(Expr* place, const TypeSpec& type, Expr* length, const Operand& value,
                     Statements& out) {
  if (type.category == Category::Character)
    return copyString(load(place, type, length), value, out);
  if (type.category != Category::Complex)
    return out.push_back(b_.assign(place, convert(place->type(), value.value)));
  // The imaginary part may use the old real part.
  const Value real =
      is<FloatConstant>(value.second) ? value.value : Value(b_.let(out, "re", value.value)).get();
  if (holds<Call>(place)) place = Value(b_.let(out, "target", addressOf(place)))[0];
  out.push_back(b_.assign(member(place, 1), value.second));
  out.insert(out.end() - (is<FloatConstant>(value.second) ? 1 : 0),
             b_.assign(member(place, 0), real));
}

}  // namespace weft::fortran
