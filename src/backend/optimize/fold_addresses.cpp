#include "backend/optimize/optimize.h"

namespace weft::quads {

int foldAddresses(Procedure& procedure, const Traits& traits) {
  std::vector<Quad>& steps = procedure.steps;
  std::vector<int> assignedAt(procedure.registers.size(), -1);
  int start = -1;
  int changes = 0;
  const auto definitionOf = [&](const Operand& operand, Op op) -> const Quad* {
    const int at = operand.isRegister() ? assignedAt[operand.id] : -1;
    bool isIntact = at > start && steps[at].op == op;
    if (isIntact) steps[at].forEachUse([&](Register reg) { isIntact &= assignedAt[reg] < at; });
    return isIntact ? &steps[at] : nullptr;
  };
  for (int at = 0; at < std::ssize(steps); ++at) {
    Quad& quad = steps[at];
    if (quad.isLabel()) start = at;
    const bool mayRotate =
        traits.hasRotations && isInteger(quad.mode) && (quad.op == Op::Or || quad.op == Op::Xor);
    for (const auto& [one, other] : {std::pair(quad.a, quad.b), std::pair(quad.b, quad.a)}) {
      const Quad* up = mayRotate ? definitionOf(one, Op::ShiftLeft) : nullptr;
      const Quad* down = up ? definitionOf(other, Op::ShiftRightUnsigned) : nullptr;
      if (down && up->a == down->a && up->b.isConstant() && down->b.isConstant() &&
          up->b.value + down->b.value == 8 * bytesOf(quad.mode))
        quad.op = Op::RotateRight, quad.a = down->a, quad.b = down->b, ++changes;
    }
    for (int side = 0; side < 2 && quad.op == Op::Add && isInteger(quad.mode) &&
                       traits.hasScaledAdd && !quad.b.isConstant();
         ++side) {
      std::swap(quad.a, quad.b);
      const Quad* shift = definitionOf(quad.b, Op::ShiftLeft);
      if (!shift || !shift->b.isConstant() || shift->b.value > 3 ||
          shift->b.value < (traits.hasRichAddresses ? 1 : 2) || !shift->a.isRegister())
        continue;
      quad.op = Op::ScaledAdd, quad.detail = static_cast<int>(shift->b.value), quad.b = shift->a;
      ++changes;
    }
    if (traits.hasRichAddresses &&
        (quad.op == Op::Load || quad.op == Op::Store || quad.op == Op::Prefetch)) {
      const Quad* sum = definitionOf(quad.a, Op::ScaledAdd);
      if (sum == nullptr) sum = definitionOf(quad.a, Op::Add);
      if (sum && sum->b.isRegister())
        quad.a = sum->a, quad.index = sum->b, quad.scale = sum->detail, ++changes;
    }
    quad.forEachDefinition([&](Register reg) { assignedAt[reg] = at; });
  }
  return changes;
}

}  // namespace weft::quads
