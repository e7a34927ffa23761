// Value numbering, from each label to the next. Registers are assigned many times, so each fact is
// kept with the place where it was established, and holds until something in it is assigned later.
#include "backend/optimize/facts.h"
#include "backend/optimize/optimize.h"

namespace weft::quads {
namespace {

constexpr int kLongestLookBack = 60;

class ValueNumberer {
 public:
  ValueNumberer(Procedure& procedure, const Traits& traits)
      : steps_(procedure.steps),
        procedure_(procedure),
        traits_(traits),
        assignedAt_(procedure.registers.size(), -1),
        constants_(procedure.registers.size()) {
    const std::vector<int> counts = definitionCounts(procedure);
    for (const Quad& quad : steps_) {
      if (quad.op == Op::Copy && counts[quad.result] == 1 && !quad.a.isRegister())
        constants_[quad.result] = quad;
    }
  }

  int run() {
    const std::function<const Quad*(const Operand&)> definitions = [&](const Operand& operand) {
      return definitionOf(operand);
    };
    for (int at = 0; at < std::ssize(steps_); ++at) {
      Quad& quad = steps_[at];
      if (quad.isLabel()) start_ = at, computed_.clear();
      quad.forEachOperand([&](Operand& operand) { propagate(operand, quad); });
      while (simplify(quad, traits_, definitions)) ++changes_;
      if (quad.op == Op::Load && quad.isPure()) reuseMemory(at);
      if (quad.isPure() && quad.op != Op::Load && (quad.op != Op::Copy || !isCheap(quad)))
        reuseResult(at);
      if (quad.op == Op::Copy && quad.a == Operand::of(quad.result)) quad = {}, ++changes_;
      // Floating-point results depend on the rounding mode, and addresses are cheaper to make than
      // to keep.
      if (quad.op == Op::Call)
        std::erase_if(computed_, [&](const auto& entry) {
          return !isInteger(steps_[entry.second].mode) || steps_[entry.second].op == Op::Convert ||
                 steps_[entry.second].op == Op::Copy;
        });
      quad.forEachDefinition([&](Register reg) { assignedAt_[reg] = at; });
    }
    procedure_.compact();
    return changes_;
  }

 private:
  static bool isCheap(const Quad& copy) {
    return copy.a.isRegister() ||
           (isInteger(copy.mode) && (copy.a.isConstant() || copy.a.kind == Operand::Kind::Frame));
  }

  bool areOperandsIntact(int at) const {
    bool areIntact = true;
    steps_[at].forEachUse([&](Register reg) { areIntact &= assignedAt_[reg] < at; });
    return areIntact;
  }

  const Quad* definitionOf(const Operand& operand) const {
    if (!operand.isRegister()) return nullptr;
    if (constants_[operand.id].op == Op::Copy) return &constants_[operand.id];
    const int at = assignedAt_[operand.id];
    return at > start_ && steps_[at].op <= Op::Load && areOperandsIntact(at) ? &steps_[at]
                                                                             : nullptr;
  }

  void propagate(Operand& operand, const Quad& user) {
    const Quad* copy = definitionOf(operand);
    if (copy == nullptr || copy->op != Op::Copy) return;
    const bool isSymbol = copy->a.kind == Operand::Kind::Symbol && &operand == &user.a &&
                          !procedure_.symbols[copy->a.id].isThreadLocal;
    const bool takesSymbol =
        isSymbol && (user.op == Op::Call ? copy->a.value == 0
                                         : (user.op == Op::Load || user.op == Op::Store) &&
                                               traits_.hasRichAddresses &&
                                               procedure_.symbols[copy->a.id].bindsLocally);
    if (isCheap(*copy) || takesSymbol) operand = copy->a, ++changes_;
  }

  void becomeCopy(Quad& quad, const Operand& value) {
    quad = {.op = Op::Copy,
            .mode = procedure_.registers[quad.result].mode,
            .result = quad.result,
            .a = value,
            .line = quad.line};
    ++changes_;
  }

  void reuseResult(int at) {
    const auto [entry, isNew] = computed_.try_emplace(keyOf(steps_[at]), at);
    const int earlier = entry->second;
    const Register holder = steps_[earlier].result;
    if (!isNew && holder != kNone && assignedAt_[holder] == earlier && areOperandsIntact(earlier))
      return becomeCopy(steps_[at], Operand::of(holder));
    entry->second = at;
  }

  /// Looks for an earlier load or store of the same bytes.
  void reuseMemory(int at) {
    Quad& load = steps_[at];
    const auto startOf = [](const Quad& access) { return access.offset + access.a.value; };
    for (int earlier = at - 1; earlier > std::max(start_, at - kLongestLookBack); --earlier) {
      const Quad& other = steps_[earlier];
      const bool hasSameBase = (other.op == Op::Load || other.op == Op::Store) &&
                               other.a.kind == load.a.kind && other.a.id == load.a.id &&
                               (!load.a.isRegister() || assignedAt_[load.a.id] < earlier);
      const bool isSame = hasSameBase && startOf(other) == startOf(load) &&
                          other.mode == load.mode && !other.memory.isVolatile;
      if (isSame && other.op == Op::Load && other.detail == load.detail &&
          assignedAt_[other.result] == earlier)
        return becomeCopy(load, Operand::of(other.result));
      if (isSame && other.op == Op::Store && other.detail == std::abs(load.detail) &&
          areOperandsIntact(earlier)) {
        const int detail = load.detail;
        becomeCopy(load, other.b);
        if (other.detail < bytesOf(other.mode)) load.op = Op::Extend, load.detail = detail;
        return;
      }
      const bool isApart =
          hasSameBase && (startOf(other) + std::abs(other.detail) <= startOf(load) ||
                          startOf(load) + std::abs(load.detail) <= startOf(other));
      if (!isApart && (mayChange(other, load.memory) || (hasSameBase && other.op == Op::Store)))
        return;
    }
  }

  std::vector<Quad>& steps_;
  Procedure& procedure_;
  const Traits& traits_;
  std::vector<int> assignedAt_;
  /// For the registers that only ever hold one constant or address.
  std::vector<Quad> constants_;
  std::map<decltype(keyOf({})), int> computed_;
  int start_ = -1;
  int changes_ = 0;
};

}  // namespace

int numberValues(Procedure& procedure, const Traits& traits) {
  return ValueNumberer(procedure, traits).run();
}

}  // namespace weft::quads
