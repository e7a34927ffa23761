// Instruction selection.
#include <fmt/core.h>

#include <map>
#include <utility>

#include "backend/machine/code.h"
#include "backend/optimize/facts.h"
#include "support/error.h"
#include "support/text.h"

namespace weft::quads {
namespace {

using Kind = Operand::Kind;

constexpr int kNoFit = 1000;

bool isAccess(const Quad& quad) {
  return quad.op == Op::Load || quad.op == Op::Store || quad.op == Op::Prefetch;
}

/// The same operation in other words, of which a machine may have only some.
std::vector<Quad> variantsOf(const Quad& quad) {
  std::vector<Quad> variants = {quad};
  const bool isTest = quad.op == Op::Set || quad.op == Op::Branch;
  if (!isInteger(quad.mode) || !(isTest || quad.op == Op::Add || quad.op == Op::Multiply ||
                                 (quad.op >= Op::And && quad.op <= Op::Xor)))
    return variants;
  Quad& swapped = variants.emplace_back(quad);
  std::swap(swapped.a, swapped.b);
  swapped.test = mirrored(quad.test);
  const bool isInclusive =
      quad.test == Test::Greater || quad.test == Test::LessEqual || quad.test >= Test::Above;
  if (isTest && isInclusive && quad.b.isConstant() && quad.b.value < INT32_MAX &&
      quad.b.value != -1) {
    Quad& shifted = variants.emplace_back(quad);
    ++shifted.b.value;
    shifted.test = opposite(mirrored(quad.test));
  }
  return variants;
}

}  // namespace

struct Selector::Expansion {
  Quad quad;
  std::map<char, Register> temporaries = {};
  std::string pooled = {};
};

Selector::Selector(const Procedure& procedure, const Target& target, Code& code)
    : procedure_(procedure),
      target_(target),
      code_(code),
      patterns_(static_cast<int>(Op::Nothing)) {
  for (const Pattern& pattern : target.patterns)
    patterns_[static_cast<int>(pattern.op)].push_back(&pattern);
  for (int location = 0; location < std::ssize(target.registerNames); ++location)
    code.registers.push_back(location < target.firstFloat ? target.traits.word : Mode::F64);
  for (const Procedure::Variable& each : procedure.registers) code.registers.push_back(each.mode);
  code.labels = procedure.labels;
  code.hasFramePointer = std::ranges::any_of(procedure.steps, [](const Quad& quad) {
    return quad.op >= Op::Allocate && quad.op <= Op::RestoreStack;
  });
  code.frameBytes = roundedUp(procedure.outgoingBytes, 16) + procedure.localBytes;
}

Register Selector::newRegister(Mode mode) {
  code_.registers.push_back(mode);
  return static_cast<Register>(code_.registers.size()) - 1;
}

Operand Selector::newSlot(Mode mode) {
  code_.frameBytes = roundedUp(code_.frameBytes, bytesOf(mode)) + bytesOf(mode);
  return {Kind::Frame, Operand::Locals,
          code_.frameBytes - bytesOf(mode) - roundedUp(procedure_.outgoingBytes, 16)};
}

const Quad* Selector::constantIn(Register reg) const {
  return reg < std::ssize(constants_) && constants_[reg].op == Op::Copy ? &constants_[reg]
                                                                        : nullptr;
}

void Selector::selectAll() {
  const int first = static_cast<int>(target_.registerNames.size());
  const std::vector<int> counts = definitionCounts(procedure_);
  constants_.resize(code_.registers.size());
  for (Quad quad : procedure_.steps) {
    const bool isConstant =
        quad.op == Op::Copy && !quad.a.isRegister() && counts[quad.result] == 1 &&
        !(quad.a.kind == Kind::Symbol && procedure_.symbols[quad.a.id].isThreadLocal);
    quad.forEachOperand([&](Operand& operand) { operand.id += operand.isRegister() ? first : 0; });
    for (Transfer& each : quad.results) each.value.id += first;
    if (quad.result != kNone) quad.result += first;
    if (isConstant) constants_[quad.result] = quad;
    quad.op == Op::Entry || quad.op == Op::Call || quad.op == Op::Return
        ? selectTransfer(quad, code_.steps)
        : select(quad, code_.steps);
  }
}

void Selector::selectTransfer(const Quad& quad, std::vector<Instruction>& out) {
  for (const Transfer& argument : quad.arguments)
    select({Op::Copy, argument.mode, argument.location, argument.value}, out);
  const std::size_t start = out.size();
  quad.op == Op::Call ? select(quad, out)
                      : void(out.push_back({quad.op == Op::Entry ? Op::Barrier : Op::Return}));
  Instruction& made = *std::find_if(out.begin() + static_cast<std::ptrdiff_t>(start), out.end(),
                                    [](const Instruction& each) { return each.op >= Op::Barrier; });
  for (const Transfer& argument : quad.arguments)
    made.registers.push_back({argument.location, true, false, 0});
  for (const int location : quad.op == Op::Call ? target_.allocatable : std::vector<int>()) {
    if (procedure_.returnsTwice || !contains(target_.calleeSaved, location))
      made.registers.push_back({location, false, true, 0});
  }
  for (const Transfer& result : quad.results)
    made.registers.push_back({result.location, false, true, 0});
  for (const Transfer& result : quad.results)
    select({Op::Copy, result.mode, result.value.id, Operand::of(result.location)}, out);
}

bool Selector::fits(char kind, const Operand& operand, const Quad& quad) const {
  const auto isIn = [&](std::int64_t least, std::int64_t most) {
    return operand.isConstant() && (isInteger(quad.mode) || operand.value == 0) &&
           operand.value >= least && operand.value <= most;
  };
  const Symbol* symbol = operand.kind == Kind::Symbol ? &procedure_.symbols[operand.id] : nullptr;
  switch (kind) {
    case 'r':
      return operand.isRegister() || (operand.is(0) && target_.zero >= 0 && isInteger(quad.mode));
    case '0': return isIn(0, 0);
    case 'i': return isIn(target_.leastImmediate, target_.mostImmediate);
    case 'n': return isIn(-target_.mostImmediate, -target_.leastImmediate);
    case 'h': return isIn(INT16_MIN, INT16_MAX);
    case 'u': return isIn(0, UINT16_MAX);
    case 'w': return isIn(0, UINT32_MAX);
    case 'c': return operand.isConstant();
    case 'p': return symbol && symbol->isPrivate && !symbol->isThreadLocal;
    case 'l': return symbol && symbol->bindsLocally && !symbol->isThreadLocal;
    case 'g': return symbol && !symbol->isThreadLocal;
    case 't': return symbol != nullptr;
    case 's': return operand.kind == Kind::Frame;
    case 'L': return operand.kind == Kind::Label;
    case 'm':
      return operand.isRegister() || operand.kind == Kind::Frame ||
             (target_.traits.hasRichAddresses && fits('l', operand, quad) &&
              !quad.index.isRegister() && std::abs(quad.offset) < 1 << 20);
    default: return operand.kind == Kind::None;
  }
}

int Selector::costOf(const Pattern& pattern, const Quad& quad) const {
  const int test = static_cast<int>(quad.isNegated ? opposite(quad.test) : quad.test);
  const int detail = quad.op == Op::Convert ? quad.detail + 1 : quad.detail;
  if (!contains(std::string_view(pattern.modes), "ilfdv"[static_cast<int>(quad.mode)]) ||
      (pattern.detail != 0 && pattern.detail != detail) ||
      (pattern.test >= 0 && pattern.test != test))
    return kNoFit;
  int cost = pattern.cost;
  for (const auto& [kind, operand] :
       {std::pair(pattern.operands[0], &quad.a), std::pair(pattern.operands[1], &quad.b)}) {
    if (!fits(kind, *operand, quad))
      cost += (kind == 'r' || kind == 'm') && quad.op != Op::Copy ? 2 : kNoFit;
  }
  return cost;
}

void Selector::select(const Quad& quad, std::vector<Instruction>& out) {
  if (quad.op == Op::Copy && quad.a.isRegister())
    return out.push_back({.op = Op::Copy,
                          .registers = {{quad.result, false, true, bytesOf(quad.mode)},
                                        {quad.a.id, true, false, bytesOf(quad.mode)}}});
  if (quad.isLabel() || (quad.op == Op::Barrier && quad.detail == 0))
    return out.push_back({.op = quad.op, .targets = quad.targets});
  const std::vector<Quad> variants = variantsOf(quad);
  std::tuple<int, const Pattern*, const Quad*> best = {kNoFit, nullptr, nullptr};
  for (const Quad& variant : variants) {
    for (const Pattern* pattern : patterns_[static_cast<int>(quad.op)]) {
      if (const int cost = costOf(*pattern, variant); cost < std::get<0>(best))
        best = {cost, pattern, &variant};
    }
  }
  if (std::get<1>(best) == nullptr)
    internalError(fmt::format("{} has no pattern for operation {} in mode {}", target_.name,
                              static_cast<int>(quad.op), static_cast<int>(quad.mode)));
  expand(*std::get<1>(best), *std::get<2>(best), out);
}

Operand Selector::inRegister(const Operand& operand, Mode mode, std::vector<Instruction>& out) {
  const Quad copy{Op::Copy, mode, newRegister(mode), operand};
  constants_.resize(code_.registers.size());
  constants_[copy.result] = copy;
  select(copy, out);
  return Operand::of(copy.result);
}

void Selector::expand(const Pattern& pattern, Quad quad, std::vector<Instruction>& out) {
  const Mode modeOfA = isAccess(quad) || quad.op >= Op::Allocate
                           ? (quad.op == Op::Branch ? quad.mode : target_.traits.word)
                       : quad.op == Op::Convert  ? static_cast<Mode>(quad.detail)
                       : quad.op == Op::Truncate ? Mode::I64
                       : quad.op == Op::Extend   ? Mode::I32
                       : quad.op == Op::Splat
                           ? (std::abs(quad.detail) == 8 ? (quad.detail < 0 ? Mode::F64 : Mode::I64)
                              : quad.detail < 0          ? Mode::F32
                                                         : Mode::I32)
                           : quad.mode;
  if (!fits(pattern.operands[0], quad.a, quad) ||
      (quad.a.isConstant() && pattern.operands[0] == 'r' && !isInteger(modeOfA)))
    quad.a = inRegister(quad.a, modeOfA, out);
  if (!fits(pattern.operands[1], quad.b, quad))
    quad.b = inRegister(quad.b,
                        quad.mode == Mode::Vector && quad.b.isConstant() &&
                                quad.op >= Op::ShiftLeft && quad.op <= Op::ShiftRightUnsigned
                            ? Mode::I32
                            : quad.mode,
                        out);
  if (isAccess(quad) && std::abs(quad.offset / 2) > INT32_MAX / 4) {
    const Register sum = newRegister(target_.traits.word);
    select({Op::Add, target_.traits.word, sum, quad.a,
            Operand::constant(std::exchange(quad.offset, 0))},
           out);
    quad.a = Operand::of(sum);
  }
  for (const int side : {0, 1}) {
    Operand& operand = side == 0 ? quad.a : quad.b;
    if (pattern.operands[side] == 'r' && operand.isConstant()) operand = Operand::of(target_.zero);
  }

  Expansion expansion{std::move(quad)};
  const Quad& own = expansion.quad;
  const std::vector<std::string> lines = split(pattern.code, ';');
  for (const std::string& line : lines) {
    std::string_view rest = std::string_view(line).substr(line.find_first_not_of(' '));
    Instruction made{.latency = std::max(1, pattern.cost / static_cast<int>(lines.size()))};
    made.isMacro = rest.starts_with('!') || rest.find('\n') != std::string::npos;
    // The instruction with a caret, or else the last, is the one that does the operation.
    const bool isMain = rest.starts_with('^') ||
                        (&line == &lines.back() && !contains(std::string_view(pattern.code), '^'));
    if (isMain && own.op >= Op::Load)
      made.op = own.op >= Op::Prefetch && own.op <= Op::RestoreStack ? Op::Barrier : own.op;
    if (own.op == Op::Allocate || own.op == Op::RestoreStack) made.op = Op::Barrier;
    if (isMain) {
      made.targets = own.targets, made.weights = own.weights, made.likelihood = own.likelihood;
      made.memory = own.memory, made.element = own.element;
    }
    rest.remove_prefix(rest.find_first_not_of("!^"));
    for (std::size_t open = 0; (open = rest.find('{')) != std::string::npos;) {
      made.text += rest.substr(0, open);
      const std::size_t close = rest.find('}', open);
      spell(rest.substr(open + 1, close - open - 1), expansion, made);
      rest.remove_prefix(close + 1);
    }
    made.text += rest;
    if (made.text.starts_with("copy ")) made = {.op = Op::Copy, .registers = made.registers};
    out.push_back(std::move(made));
  }
}

void Selector::spellOperand(const Operand& operand, int bytes, Instruction& made) {
  if (operand.isRegister()) {
    made.text += Instruction::kRegister;
    made.registers.push_back({operand.id, true, false, bytes});
  } else if (operand.isConstant()) {
    made.text += target_.immediatePrefix + std::to_string(operand.value);
  } else if (operand.kind == Kind::Frame) {
    spellAddress(operand, {}, made);
  } else {
    made.text += operand.kind == Kind::Label ? code_.prefix + std::to_string(operand.id)
                                             : procedure_.symbols[operand.id].name;
  }
}

void Selector::spellAddress(const Operand& base, const Quad& quad, Instruction& made) {
  std::int64_t offset = base.value + quad.offset;
  if (base.kind == Kind::Symbol)
    return void(made.text += fmt::format("{}{:+}(%rip)", procedure_.symbols[base.id].name, offset));
  const bool isInFrame = base.kind == Kind::Frame;
  if (isInFrame && base.id == Operand::Locals) offset += roundedUp(procedure_.outgoingBytes, 16);
  const bool isIncoming = isInFrame && base.id == Operand::Incoming;
  made.incomingOffset = offset;
  made.isMacro |= std::abs(offset) > INT16_MAX - 8 || isIncoming;
  made.text += isIncoming ? std::string{Instruction::kIncoming, '('} : fmt::format("{}(", offset);
  const int frame = code_.hasFramePointer && base.id != Operand::Outgoing ? target_.framePointer
                                                                          : target_.stackPointer;
  spellOperand(isInFrame ? Operand::of(frame) : base, target_.wordBytes(), made);
  if (quad.index.isRegister()) {
    made.text += ',';
    spellOperand(quad.index, target_.wordBytes(), made);
    made.text += fmt::format(",{}", 1 << quad.scale);
  }
  made.text += ')';
}

void Selector::spell(std::string_view field, Expansion& expansion, Instruction& made) {
  const Quad& quad = expansion.quad;
  const bool isHidden = field.starts_with('#');
  if (isHidden) field.remove_prefix(1);
  const char role = field[0] == '>' || field[0] == '+' ? field[0] : '\0';
  if (role != '\0') field.remove_prefix(1);
  int bytes = bytesOf(quad.mode);
  if (const std::size_t colon = field.find(':'); colon != std::string::npos) {
    bytes = field[colon + 1] - '0';
    field = field.substr(0, colon);
  }
  const auto plain = [&](const auto& value) { made.text += fmt::format("{}", value); };
  Register reg = quad.result;
  if (field == "m") return spellAddress(quad.a, quad, made);
  // The top word of the frame, but for the return address.
  if (field == "saved")
    return spellAddress({Kind::Frame, Operand::Incoming, -2 * target_.wordBytes()}, {}, made);
  if (field == "a" || field == "b")
    return spellOperand(field == "a" ? quad.a : quad.b, bytes, made);
  if (field == "=a" || field == "=b") return plain(field == "=a" ? quad.a.value : quad.b.value);
  if (field == "-b") return plain(-quad.b.value);
  if (field == "low") return plain(quad.b.value & ((1 << 8 * bytes) - 1));
  if (field == "scale") return plain(1 << quad.detail);
  if (field == "outgoing") return plain(roundedUp(procedure_.outgoingBytes, 16));
  if (field == "c") return plain(target_.conditions[static_cast<int>(quad.test)]);
  if (field == "s") return plain("lqsd?"[static_cast<int>(quad.mode)]);
  if (field == "l") return plain(code_.prefix + std::to_string(quad.targets[0]));
  if (field == "k") {
    if (expansion.pooled.empty()) {
      expansion.pooled = fmt::format("{}k{}", code_.prefix, pooled_++);
      code_.data += fmt::format("\t.balign 8\n{}:\n", expansion.pooled);
      if (quad.op != Op::Table) code_.data += fmt::format("\t.8byte {}\n", quad.a.value);
      for (const int label : quad.targets)
        code_.data += fmt::format(fmt::runtime(target_.tableEntry),
                                  code_.prefix + std::to_string(label), expansion.pooled);
    }
    return plain(expansion.pooled);
  }
  if (field == "t" || field == "u" || field == "x" || field == "y") {
    const auto [entry, isNew] = expansion.temporaries.try_emplace(field[0]);
    if (isNew)
      entry->second = newRegister(field[0] <= 'u'        ? target_.traits.word
                                  : isInteger(quad.mode) ? Mode::F64
                                                         : quad.mode);
    reg = entry->second;
  } else if (field != "d") {
    reg = target_.locationOf(field);
  }
  if (!isHidden) made.text += Instruction::kRegister;
  made.registers.push_back({reg, role != '>', role != '\0', isHidden ? 0 : bytes});
}

}  // namespace weft::quads
