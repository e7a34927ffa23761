// gfortran rounds a constant power or function correctly. Flang multiplies step by step and calls
// libm, so its value can be a bit off. Such constants are found here, and left to the host. Where
// there is no host, they are worked out again.
#include <flang/Evaluate/fold.h>
#include <flang/Evaluate/tools.h>
#include <flang/Parser/parse-tree-visitor.h>
#include <flang/Semantics/tools.h>

#include "frontend/fortran/flang/reader.h"
#include "frontend/fortran/rounding.h"

namespace weft::fortran {
namespace {

using GeneralExpr = evaluate::Expr<evaluate::SomeType>;

bool isInexactType(const GeneralExpr& value) {
  using Fortran::common::TypeCategory;
  const auto type = value.GetType();
  return type &&
         (type->category() == TypeCategory::Real || type->category() == TypeCategory::Complex);
}

/// A result with few significant bits, such as a power of two, was not rounded at all.
bool hasFewBits(const Term& constant) {
  const auto kind = static_cast<std::size_t>(constant.type.kind);
  for (std::size_t at = 0; at < constant.text.size(); ++at) {
    if (at % kind < (kind == 4 ? 2U : 3U) && constant.text[at] != 0) return false;
  }
  return constant.form == Term::Form::Constant;
}

bool isExactFunction(const std::string& call) {
  static const std::set<std::string> names = {"abs",   "aimag",
                                              "aint",  "cmplx",
                                              "conjg", "dabs",
                                              "dble",  "dcmplx",
                                              "dsqrt", "epsilon",
                                              "float", "dfloat",
                                              "huge",  "int",
                                              "kind",  "max",
                                              "min",   "mod",
                                              "real",  "reshape",
                                              "sign",  "size",
                                              "sngl",  "sqrt",
                                              "tiny",  "selected_real_kind"};
  const std::string name = call.substr(0, call.find_first_of(" ("));
  // Both agree on pi.
  const bool isPi =
      call.find("atan(1") != std::string::npos || call.find("acos(-1") != std::string::npos;
  return names.count(name) > 0 || (isPi && call.find_first_of("23456789+*/") == std::string::npos);
}

class Finder {
 public:
  using Found = std::function<void(parser::CharBlock, const GeneralExpr*)>;

  Finder(Reader& reader, const std::set<std::string>& inexactModules, Found found)
      : reader_(reader), inexactModules_(inexactModules), found_(std::move(found)) {}

  bool hasInexactNames() const { return !inexactNames_.empty(); }

  template <class T>
  bool Pre(const T&) {
    return true;
  }
  template <class T>
  void Post(const T&) {}

  bool Pre(const parser::Expr&) {
    suspicions_.push_back(false);
    return true;
  }

  void Post(const parser::Name& name) {
    if (suspicions_.empty() || !name.symbol) return;
    const semantics::Symbol& symbol = name.symbol->GetUltimate();
    if (!semantics::IsNamedConstant(symbol) || !symbol.GetType()) return;
    const auto* details = symbol.detailsIf<semantics::ObjectEntityDetails>();
    // Of another file, it is only known whether it has any such constant.
    const bool isForeign = symbol.owner().IsModuleFile() &&
                           inexactModules_.count(symbol.owner().GetName()->ToString()) > 0 &&
                           details && details->init() && isInexactType(*details->init());
    if (!isForeign && inexactNames_.count(&symbol) == 0) return;
    suspicions_.back() = true;
    // No term will claim a table.
    if (symbol.Rank() > 0 && details && details->init()) found_(name.source, &*details->init());
  }

  void Post(const parser::Expr& expr) {
    const bool isCall =
        std::holds_alternative<Fortran::common::Indirection<parser::FunctionReference>>(expr.u);
    const GeneralExpr* value = expr.typedExpr && expr.typedExpr->v ? &*expr.typedExpr->v : nullptr;
    wasInexact_ = suspicions_.back() || std::holds_alternative<parser::Expr::Power>(expr.u) ||
                  (isCall && !isExactFunction(expr.source.ToString()));
    suspicions_.pop_back();
    wasInexact_ = wasInexact_ && value && isInexactType(*value) &&
                  evaluate::IsActuallyConstant(*value) && !hasFewBits(reader_.term(value));
    if (!wasInexact_) return;
    found_(expr.source, value);
    if (!suspicions_.empty()) suspicions_.back() = true;
  }

  void Post(const parser::NamedConstantDef& definition) {
    if (wasInexact_) inexactNames_.insert(std::get<parser::NamedConstant>(definition.t).v.symbol);
  }

  void Post(const parser::EntityDecl& declaration) {
    if (wasInexact_ && std::get<std::optional<parser::Initialization>>(declaration.t))
      inexactNames_.insert(std::get<parser::ObjectName>(declaration.t).symbol);
  }

 private:
  Reader& reader_;
  const std::set<std::string>& inexactModules_;
  Found found_;
  std::vector<bool> suspicions_;
  bool wasInexact_ = false;
  std::set<const semantics::Symbol*> inexactNames_;
};

struct Walker {
  template <class T>
  bool Pre(const T&) {
    return true;
  }
  template <class T>
  void Post(const T&) {}
  void Post(const parser::Expr& expr) { visit(expr); }

  std::function<void(const parser::Expr&)> visit;
};

const GeneralExpr* constantOf(const parser::Expr& expr) {
  if (const auto* group = std::get_if<parser::Expr::Parentheses>(&expr.u))
    return constantOf(group->v.value());
  const GeneralExpr* value = expr.typedExpr && expr.typedExpr->v ? &*expr.typedExpr->v : nullptr;
  return value && evaluate::IsActuallyConstant(*value) ? value : nullptr;
}

/// The name of the function, or "**", and its operands.
std::pair<std::string, std::vector<const parser::Expr*>> operationOf(const parser::Expr& expr) {
  using Fortran::common::Indirection;
  if (const auto* power = std::get_if<parser::Expr::Power>(&expr.u))
    return {"**", {&std::get<0>(power->t).value(), &std::get<1>(power->t).value()}};
  const auto* call = std::get_if<Indirection<parser::FunctionReference>>(&expr.u);
  const auto* name = call ? std::get_if<parser::Name>(&std::get<0>(call->value().v.t).u) : nullptr;
  if (name == nullptr) return {};
  std::vector<const parser::Expr*> operands;
  for (const parser::ActualArgSpec& argument : std::get<1>(call->value().v.t)) {
    const auto* given = std::get_if<Indirection<parser::Expr>>(&std::get<1>(argument.t).u);
    if (given != nullptr && !std::get<0>(argument.t)) operands.push_back(&given->value());
  }
  return {name->ToString(), operands};
}

template <int kKind>
GeneralExpr constantFrom(const Term& term) {
  using Real = evaluate::Type<Fortran::common::TypeCategory::Real, kKind>;
  using Complex = evaluate::Type<Fortran::common::TypeCategory::Complex, kKind>;
  const auto part = [&](std::size_t at) {
    std::uint64_t bits = 0;
    term.text.copy(reinterpret_cast<char*>(&bits), kKind, at * kKind);
    return evaluate::Scalar<Real>(typename evaluate::Scalar<Real>::Word(bits));
  };
  if (term.type.category == Category::Real)
    return evaluate::AsGenericExpr(evaluate::Constant<Real>(part(0)));
  return evaluate::AsGenericExpr(
      evaluate::Constant<Complex>(evaluate::Scalar<Complex>(part(0), part(1))));
}

}  // namespace

bool findCorrections(const parser::Program& tree, const char* text, Reader& reader,
                     Corrections& corrections,
                     const std::function<void(parser::CharBlock)>& refuse) {
  const char* latest = nullptr;
  Walker walker{[&](const parser::Expr& expr) {
    const GeneralExpr* value = constantOf(expr);
    const auto [name, operands] = operationOf(expr);
    // One that may depend on a new correction gets its turn once that has been applied.
    const auto isLiteral = [](const parser::Expr* operand) {
      return operand->source.ToString().find_first_not_of("0123456789.()-_") == std::string::npos;
    };
    if (!value || !isInexactType(*value) || !isRoundedOnce(name) ||
        (latest && !std::all_of(operands.begin(), operands.end(), isLiteral)))
      return;
    const Term folded = reader.term(value);
    std::vector<Term> terms;
    for (const parser::Expr* operand : operands) {
      if (constantOf(*operand)) terms.push_back(reader.term(constantOf(*operand)));
    }
    if (terms.size() < operands.size() || terms.empty()) return;
    if (folded.rank > 0) return hasFewBits(folded) ? void() : refuse(expr.source);
    const std::optional<Term> exact = roundedOnce(name, terms, folded);
    if (!exact || exact->text == folded.text) return;
    latest = expr.source.begin();
    corrections.insert_or_assign(
        {latest - text, expr.source.end() - text},
        exact->type.kind == 4 ? constantFrom<4>(*exact) : constantFrom<8>(*exact));
  }};
  parser::Walk(tree, walker);
  return latest != nullptr;
}

void applyCorrections(const parser::Program& tree, const char* text,
                      const Corrections& corrections) {
  Walker walker{[&](const parser::Expr& expr) {
    const auto found = corrections.find({expr.source.begin() - text, expr.source.end() - text});
    if (found == corrections.end()) return;
    expr.typedExpr.Reset(new evaluate::GenericExprWrapper(GeneralExpr(found->second)),
                         evaluate::GenericExprWrapper::Deleter);
  }};
  if (!corrections.empty()) parser::Walk(tree, walker);
}

bool Reader::findInexactConstants(const parser::Program& tree,
                                  const std::set<std::string>& inexactModules) {
  if (source_.isWholeProgram) return false;
  Finder finder(*this, inexactModules, [&](parser::CharBlock text, const GeneralExpr* value) {
    // It takes the place of its own parts.
    inexact_.erase(inexact_.lower_bound(text.begin()), inexact_.lower_bound(text.end()));
    inexact_[text.begin()] = {text, value};
  });
  parser::Walk(tree, finder);
  return finder.hasInexactNames();
}

void Reader::startStatement(parser::CharBlock text) {
  inexactHere_.clear();
  for (auto at = inexact_.lower_bound(text.begin()); at != inexact_.lower_bound(text.end()); ++at)
    inexactHere_.push_back(at->second);
}

std::string Reader::inexactSpellingOf(const Term& constant) {
  if (constant.type.category != Category::Real || !constant.shape.empty()) return "";
  std::vector<InexactConstant> candidates = std::exchange(inexactHere_, {});
  std::string spelling;
  for (InexactConstant& candidate : candidates) {
    const evaluate::DynamicType type(Fortran::common::TypeCategory::Real, constant.type.kind);
    auto converted = evaluate::ConvertToType(type, GeneralExpr(*candidate.value));
    const auto folded = evaluate::Fold(context_.foldingContext(), std::move(converted));
    if (!folded || term(&*folded).text != constant.text) continue;
    candidate.isClaimed = true;
    spelling = candidate.text.ToString();
  }
  inexactHere_ = std::move(candidates);
  return spelling;
}

bool Reader::hasLostConstant() const {
  return std::any_of(inexactHere_.begin(), inexactHere_.end(),
                     [](const InexactConstant& constant) { return !constant.isClaimed; });
}

}  // namespace weft::fortran
