#include "backend/quads.h"

#include <fmt/core.h>

#include <bit>

#include "support/text.h"

#include <array>

namespace weft::quads {
namespace {

std::string nameOf(const Operand& operand, Mode mode, const Procedure& procedure) {
  const std::string offset = operand.value == 0 ? "" : fmt::format("{:+}", operand.value);
  switch (operand.kind) {
    case Operand::Kind::Register: {
      const std::string& name = procedure.registers[operand.id].name;
      return name.empty() ? fmt::format("T{}", operand.id) : name;
    }
    case Operand::Kind::Constant:
      return mode == Mode::F64 ? fmt::format("{:#}", std::bit_cast<double>(operand.value))
             : mode == Mode::F32
                 ? fmt::format("{:#}",
                               std::bit_cast<float>(static_cast<std::int32_t>(operand.value)))
                 : std::to_string(operand.value);
    case Operand::Kind::Symbol: return "&" + procedure.symbols[operand.id].name + offset;
    case Operand::Kind::Frame:
      return std::array{"locals", "incoming", "outgoing"}[operand.id] + offset;
    case Operand::Kind::Label: return fmt::format("&L{}", operand.id);
    default: return "";
  }
}

}  // namespace

Test mirrored(Test test) {
  using enum Test;
  constexpr Test kMirrors[] = {Equal,        NotEqual, Greater,    LessEqual, Less,
                               GreaterEqual, Above,    BelowEqual, Below,     AboveEqual};
  return kMirrors[static_cast<int>(test)];
}

void Procedure::compact() {
  std::erase_if(steps, [](const Quad& quad) { return quad.op == Op::Nothing; });
}

std::string toString(const Quad& quad, const Procedure& procedure) {
  constexpr const char* kOperators[] = {
      "",  "+",    "-",     "*",  "*high",     "/",   "/u",     "%",    "%u",    "&",
      "|", "^",    "<<",    ">>", ">>u",       "min", "max",    "",     "",      "-",
      "~", "abs ", "sqrt ", "",   "truncate ", "",    "splat ", "any ", "rotate"};
  constexpr const char* kTests[] = {"==", "!=", "<", ">=", ">", "<=", "<u", ">=u", ">u", "<=u"};
  constexpr const char* kModes[] = {"int32", "int64", "float", "double", "vector"};
  const auto name = [&](const Operand& operand) { return nameOf(operand, quad.mode, procedure); };
  const auto list = [&](const std::vector<Transfer>& transfers) {
    std::vector<std::string> names;
    for (const Transfer& each : transfers)
      names.push_back(nameOf(each.value, each.mode, procedure));
    return join(names, ", ");
  };
  std::vector<std::string> labels;
  for (const int label : quad.targets) labels.push_back(fmt::format("L{}", label));
  const std::string a = name(quad.a);
  const std::string b = name(quad.b);
  const std::string set = quad.result == kNone ? "" : name(Operand::of(quad.result)) + " := ";
  const std::string test = fmt::format("{} {} {}", a, kTests[static_cast<int>(quad.test)], b);
  const std::string place = fmt::format(
      "[{}{}{}]", nameOf(quad.a, Mode::I64, procedure),
      quad.index.isRegister() ? fmt::format("+{}*{}", name(quad.index), 1 << quad.scale) : "",
      quad.offset == 0 ? "" : fmt::format("{:+}", quad.offset));
  const std::string width =
      (quad.element.array == 0
           ? ""
           : fmt::format(" (array {}, part {})", quad.element.array, quad.element.part)) +
      (std::abs(quad.detail) < 4 ? fmt::format(" ({} bits)", 8 * std::abs(quad.detail)) : "");
  switch (quad.op) {
    case Op::ScaledAdd: return fmt::format("{}{} + {}*{}", set, a, b, 1 << quad.detail);
    case Op::Set: return set + test;
    case Op::Extend:
      return fmt::format("{}{}int{} {}", set, quad.detail < 0 ? "" : "u", 8 * std::abs(quad.detail),
                         a);
    case Op::Convert:
      return fmt::format("{}{} {}", set, kModes[static_cast<int>(quad.mode)],
                         nameOf(quad.a, static_cast<Mode>(quad.detail), procedure));
    case Op::Load: return set + place + width;
    case Op::Store: return fmt::format("{} := {}{}", place, b, width);
    case Op::Prefetch: return "prefetch " + place;
    case Op::Barrier: return "barrier";
    case Op::Allocate: return fmt::format("{}allocate {}", set, a);
    case Op::SaveStack: return set + "stack";
    case Op::RestoreStack: return "stack := " + a;
    case Op::Entry: return "entry " + list(quad.results);
    case Op::Call:
      return fmt::format("{}call {}({})", quad.results.empty() ? "" : list(quad.results) + " := ",
                         a.substr(a[0] == '&' ? 1 : 0), list(quad.arguments));
    case Op::Label: return labels[0] + ":";
    case Op::Branch:
      return fmt::format("if {}{} goto {}", quad.isNegated ? "not " : "", test, labels[0]);
    case Op::Jump: return "goto " + labels[0];
    case Op::Table: return fmt::format("goto ({})[{}]", join(labels, ", "), a);
    case Op::JumpTo: return "goto *" + a;
    case Op::Return: return "return " + list(quad.arguments);
    case Op::Nothing: return "nothing";
    default: break;
  }
  const char* spelling = kOperators[static_cast<int>(quad.op)];
  return b.empty() ? set + spelling + a : fmt::format("{}{} {} {}", set, a, spelling, b);
}

std::string toString(const Procedure& procedure) {
  std::string text = procedure.name + ":\n";
  for (const Quad& quad : procedure.steps) {
    const std::string line = toString(quad, procedure);
    text += (quad.isLabel() ? "" : "  ") + line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

}  // namespace weft::quads
