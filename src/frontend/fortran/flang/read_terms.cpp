// Flang's typed expressions, which have a class for each operator, type and kind, as Terms.
#include <flang/Evaluate/tools.h>
#include <flang/Semantics/tools.h>

#include "frontend/fortran/flang/reader.h"

namespace weft::fortran {
namespace {

using Form = Term::Form;
using Fortran::common::TypeCategory;
using namespace evaluate;

Term unknown(const std::string& what) { return {Form::Unknown, {}, 0, what}; }

Term operation(const std::string& name, std::vector<Term> operands) {
  return {Form::Operation, {}, 0, name, nullptr, std::move(operands)};
}

void appendBytes(std::string& out, std::uint64_t bits, int count) {
  for (int at = 0; at < count; ++at) out += static_cast<char>(bits >> (8 * at));
}

class TermReader {
 public:
  explicit TermReader(Reader& reader) : reader_(reader) {}

  template <class T>
  Term read(const Expr<T>& expr) {
    Term made = readOneOf(expr.u);
    if (made.type.category == Category::None) made.type = reader_.typeOf(expr.GetType());
    made.rank = expr.Rank();
    return made;
  }

  Term read(const semantics::Symbol& symbol) { return reader_.term(&symbol); }

  Term read(const ProcedureRef& call) {
    Term made{Form::Call};
    if (const SpecificIntrinsic* intrinsic = call.proc().GetSpecificIntrinsic()) {
      made = operation(intrinsic->name, {});
    } else if (call.proc().UnwrapSymbolRef() &&
               !call.proc().GetSymbol()->has<semantics::ProcBindingDetails>()) {
      made.entity = reader_.entity(*call.proc().GetSymbol());
    } else {
      return unknown("a call of the type-bound procedure '" + call.proc().GetName() + "'");
    }
    for (const std::optional<ActualArgument>& argument : call.arguments()) {
      made.operands.push_back(argument ? read(*argument) : Term());
    }
    return made;
  }

 private:
  template <class Variant>
  Term readOneOf(const Variant& choice) {
    return std::visit([&](const auto& chosen) { return this->read(chosen); }, choice);
  }

  template <class T>
  Term readOptional(const T* expr) {
    return expr ? read(*expr) : Term();
  }

  Term read(const ActualArgument& argument) {
    if (argument.isAlternateReturn())
      return {Form::Label, {}, 0, std::to_string(argument.GetLabel())};
    const bool isUsual =
        argument.UnwrapExpr() && !argument.isPercentVal() && !argument.isPercentRef();
    return isUsual ? read(*argument.UnwrapExpr()) : unknown("an argument of no particular type");
  }

  Term read(const ProcedureDesignator& procedure) {
    if (const SpecificIntrinsic* intrinsic = procedure.GetSpecificIntrinsic()) {
      Term made{Form::Name, reader_.typeOf(procedure.GetType()), 0, intrinsic->name};
      return made;
    }
    return procedure.UnwrapSymbolRef() ? read(*procedure.GetSymbol())
                                       : unknown("a procedure pointer");
  }

  template <class T>
  Term read(const Constant<T>& constant) {
    if constexpr (T::category == TypeCategory::Derived) {
      return unknown("a constant of a derived type");
    } else if constexpr (T::kind > (T::category == TypeCategory::Character ? 1 : 8)) {
      return unknown("a number of more than 8 bytes, or a wide string");
    } else {
      Term made{Form::Constant, reader_.typeOf(T::GetType())};
      made.shape = constant.shape();
      if constexpr (T::category == TypeCategory::Character) {
        made.text = constant.values();
        made.shape.push_back(constant.LEN());
      } else {
        for (const auto& value : constant.values()) append<T>(made.text, value);
        made.spelling = reader_.inexactSpellingOf(made);
      }
      return made;
    }
  }

  template <class T>
  static void append(std::string& out, const Scalar<T>& value) {
    if constexpr (T::category == TypeCategory::Complex) {
      append<typename T::Part>(out, value.REAL());
      append<typename T::Part>(out, value.AIMAG());
    } else if constexpr (T::category == TypeCategory::Real) {
      appendBytes(out, value.RawBits().ToUInt64(), T::kind);
    } else if constexpr (T::category == TypeCategory::Logical) {
      appendBytes(out, value.IsTrue() ? 1 : 0, T::kind);
    } else {
      appendBytes(out, value.ToUInt64(), T::kind);
    }
  }

  template <class T>
  Term read(const ArrayConstructor<T>& constructor) {
    Term made{Form::List};
    for (const ArrayConstructorValue<T>& value : constructor) {
      const auto* item = std::get_if<Expr<T>>(&value.u);
      if (item == nullptr || item->Rank() > 0) return unknown("an array constructor");
      made.operands.push_back(read(*item));
    }
    return made;
  }

  template <class T>
  Term read(const Designator<T>& designator) {
    return readOneOf(designator.u);
  }
  Term read(const DataRef& reference) { return readOneOf(reference.u); }
  Term read(const SymbolRef& symbol) { return read(*symbol); }
  Term read(const NamedEntity& named) {
    return named.IsSymbol() ? read(named.GetLastSymbol()) : read(named.GetComponent());
  }

  Term read(const Component& component) {
    const Entity* entity = reader_.entity(component.GetLastSymbol());
    return {Form::Component, entity->type, component.Rank(), "", entity, {read(component.base())}};
  }

  Term read(const ArrayRef& reference) {
    Term made{Form::Element, {}, reference.Rank(), "", nullptr, {read(reference.base())}};
    made.type = made.operands[0].type;
    for (const Subscript& subscript : reference.subscript()) {
      const auto* triplet = std::get_if<Triplet>(&subscript.u);
      made.operands.push_back(
          triplet == nullptr
              ? read(std::get<IndirectSubscriptIntegerExpr>(subscript.u).value())
              : Term{Form::Triplet,
                     {},
                     1,
                     "",
                     nullptr,
                     {readOptional(triplet->GetLower()), readOptional(triplet->GetUpper()),
                      read(triplet->GetStride())}});
    }
    return made;
  }

  Term read(const Substring& substring) {
    const auto* parent = substring.GetParentIf<DataRef>();
    if (parent == nullptr) return unknown("a part of a literal");
    const auto upper = substring.upper();
    return {Form::Substring,
            {},
            0,
            "",
            nullptr,
            {read(*parent), read(substring.lower()), upper ? read(*upper) : Term()}};
  }

  Term read(const ComplexPart& part) {
    return operation(part.part() == ComplexPart::Part::RE ? "%re" : "%im", {read(part.complex())});
  }

  Term read(const DescriptorInquiry& inquiry) {
    using Field = DescriptorInquiry::Field;
    if (inquiry.field() == Field::Len) return operation("len", {read(inquiry.base())});
    if (inquiry.field() == Field::Rank || inquiry.field() == Field::Stride)
      return unknown("a question about a descriptor");
    return operation(inquiry.field() == Field::Extent ? "size" : "lbound",
                     {read(inquiry.base()),
                      reader_.integerTerm(Expr<SubscriptInteger>(inquiry.dimension() + 1))});
  }

  template <class Unary>
  Term unary(const char* name, const Unary& x) {
    return operation(name, {read(x.left())});
  }
  template <class Binary>
  Term binary(const char* name, const Binary& x) {
    return operation(name, {read(x.left()), read(x.right())});
  }

  template <class T, TypeCategory From>
  Term read(const Convert<T, From>& x) {
    return unary("convert", x);
  }
  template <class T>
  Term read(const Parentheses<T>& x) {
    return unary("()", x);
  }
  template <class T>
  Term read(const Negate<T>& x) {
    return unary("negate", x);
  }
  template <int Kind>
  Term read(const Not<Kind>& x) {
    return unary(".not.", x);
  }
  template <int Kind>
  Term read(const ComplexComponent<Kind>& x) {
    return unary(x.isImaginaryPart ? "%im" : "%re", x);
  }
  template <class T>
  Term read(const Add<T>& x) {
    return binary("+", x);
  }
  template <class T>
  Term read(const Subtract<T>& x) {
    return binary("-", x);
  }
  template <class T>
  Term read(const Multiply<T>& x) {
    return binary("*", x);
  }
  template <class T>
  Term read(const Divide<T>& x) {
    return binary("/", x);
  }
  template <class T>
  Term read(const Power<T>& x) {
    return binary("**", x);
  }
  template <class T>
  Term read(const RealToIntPower<T>& x) {
    return binary("**", x);
  }
  template <int Kind>
  Term read(const Concat<Kind>& x) {
    return binary("//", x);
  }
  template <int Kind>
  Term read(const SetLength<Kind>& x) {
    return binary("set length", x);
  }
  template <int Kind>
  Term read(const ComplexConstructor<Kind>& x) {
    return binary("cmplx", x);
  }
  template <class T>
  Term read(const Extremum<T>& x) {
    return binary(x.ordering == Ordering::Greater ? "max" : "min", x);
  }
  template <int Kind>
  Term read(const LogicalOperation<Kind>& x) {
    constexpr const char* kNames[] = {".and.", ".or.", "==", "/="};
    return binary(kNames[static_cast<int>(x.logicalOperator)], x);
  }
  Term read(const Relational<SomeType>& x) { return readOneOf(x.u); }
  template <class T>
  Term read(const Relational<T>& x) {
    constexpr const char* kNames[] = {"<", "<=", "==", "/=", ">=", ">"};
    return binary(kNames[static_cast<int>(x.opr)], x);
  }

  static Term read(const CoarrayRef&) { return unknown("a coarray"); }
  static Term read(const StructureConstructor&) { return unknown("a structure constructor"); }
  static Term read(const TypeParamInquiry&) { return unknown("a type parameter"); }
  static Term read(const ImpliedDoIndex&) { return unknown("an array constructor"); }
  static Term read(const BOZLiteralConstant&) { return unknown("a constant without a type"); }
  static Term read(const NullPointer&) { return unknown("a null pointer"); }

  Reader& reader_;
};

}  // namespace

Term Reader::term(const Expr<SomeType>* expr) {
  return expr ? TermReader(*this).read(*expr) : unknown("an expression that Flang could not type");
}

Term Reader::term(const ProcedureRef& call) { return TermReader(*this).read(call); }

Term Reader::integerTerm(const std::optional<Expr<SubscriptInteger>>& expr) {
  return expr ? TermReader(*this).read(*expr) : Term();
}

Term Reader::term(const semantics::Symbol* symbol) {
  if (symbol == nullptr) return unknown("a name that Flang could not resolve");
  if (const auto* association = symbol->GetUltimate().detailsIf<semantics::AssocEntityDetails>()) {
    const Term selector = term(association->expr() ? &*association->expr() : nullptr);
    const Term* root = &selector;
    while (root->form == Form::Component && root->operands[0].rank == 0)
      root = root->operands.data();
    // The construct may hide the very name that it stands for.
    const semantics::Symbol* visible = symbol->owner().FindSymbol(root->text);
    const bool isRenaming = root->form == Form::Name && visible &&
                            entity(*visible) == root->entity &&
                            selector.type.kind == typeOf(DynamicType::From(*symbol)).kind;
    return isRenaming ? selector
                      : unknown("the associate name '" + symbol->name().ToString() + "'");
  }
  const Entity* named = entity(*symbol);
  return {Form::Name, named->type, symbol->Rank(), symbol->name().ToString(), named};
}

}  // namespace weft::fortran
